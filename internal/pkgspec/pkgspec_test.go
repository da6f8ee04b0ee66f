package pkgspec

import (
	"slices"
	"testing"

	"pinch/internal/value"
	"pinch/pkgmgr"
)

func TestConditions(t *testing.T) {
	for _, c := range []struct {
		installed, spec string
		matcher         Matcher
		want            bool
	}{
		{"1.0-1", "", Matcher{}, true},
		{"1.0-1", "1.0-1", Matcher{}, true},
		{"1.0-1", "=1.0-2", Matcher{}, false},
		{"1.0-1", "1.*", Matcher{}, true},
		{"2:1.0-1", "1.0-1", Matcher{}, true},
		{"2:1.0-1", "1.0-1", Matcher{IgnoreEpoch: new(false)}, false},
		{"2:1.0-1", "<1.5", Matcher{}, false},
		{"2:1.0-1", "<1.5", Matcher{IgnoreEpoch: new(true)}, true},
		{"1.5", ">=1, <2", Matcher{}, true},
		{"2.0", ">=1,<2", Matcher{}, false},
		{"1.5", ">=1,!=1.5", Matcher{}, false},
		{"1.5", "1.0", Matcher{AllowUpdates: true}, true},
		{"0.5", "1.0", Matcher{AllowUpdates: true}, false},
		{"1.5", "<=>1.5", Matcher{}, false},
	} {
		c.matcher.Compare = pkgmgr.CompareDeb
		if got := c.matcher.Any([]string{c.installed}, c.spec); got != c.want {
			t.Errorf("%s against %q: %v, want %v", c.installed, c.spec, got, c.want)
		}
	}
}

func TestLists(t *testing.T) {
	got, err := FromPkgs(value.Str("[a, {b: 1.5}, {c: null}]"), nil)
	if want := (Targets{{Name: "a"}, {Name: "b", Version: "1.5"}, {Name: "c"}}); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
	if _, err := FromPkgs(value.ListOf("a", value.DictOf("a", "1")), nil); err == nil {
		t.Error("a name that comes twice was accepted")
	}
	if got := FromSources(value.ListOf("salt://a.deb"), nil); got != nil {
		t.Errorf("a source without a name gave %v", got)
	}
}
