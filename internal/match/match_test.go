package match

import (
	"fmt"
	"strings"
	"testing"

	"pinch/internal/value"
)

// The comparison with Salt covers what matches. These are the cases that salt-call cannot reach, and the errors.

func web1() Minion {
	return Minion{
		ID:         "wéb-1",
		Grains:     value.DictOf("os", "Debian", "ipv4", []string{"10.0.0.1"}),
		Pillar:     value.DictOf("role", "w*b"),
		Nodegroups: value.DictOf("webs", "wéb-*", "either", "wéb-1 or db", "loop", "N@loop", "number", 5),
	}
}

func TestMatches(t *testing.T) {
	for _, test := range []struct {
		tgtType string
		tgt     any
		want    bool
		problem string
	}{
		{"", "w?b-1", true, ""},
		{"list", []string{"a", "wéb-1"}, true, ""},
		{"pillar_exact", "role:w*b", true, ""},
		{"pillar_exact", "role:w*", false, ""},
		{"nodegroup", "webs", true, ""},
		{"nodegroup", "unknown", false, ""},
		{"compound", "N@either and G@os:RedHat", false, ""},

		{"glob", 1, false, "must be text, not int"},
		{"range", "%all", false, "'range' is not supported"},
		{"pcre", "(", false, "invalid regex"},
		{"ipcidr", "10.0.0.1/8", false, "Invalid IP/CIDR target"},
		{"compound", "not E@(", false, "invalid regex"},
		{"compound", "* N@unknown", false, "unknown nodegroup 'unknown'"},
		{"compound", "N@loop", false, "includes itself"},
		{"compound", "N@number", false, "must be text or a list"},
		{"compound", "( * or a)", false, "brackets need spaces"},
		{"compound", strings.Repeat("( ", 1e5), false, "nested more than 200 deep"},
	} {
		got, err := web1().Matches(value.Of(test.tgt), test.tgtType, "")
		if got != test.want || (err == nil) != (test.problem == "") || !strings.Contains(fmt.Sprint(err), test.problem) {
			t.Errorf("%s %.40v: got %v, %.100v; want %v, %q", test.tgtType, test.tgt, got, err, test.want, test.problem)
		}
	}
}

func TestNodegroupsThatDouble(t *testing.T) {
	groups := value.DictOf("g0", "a")
	for i := range 60 {
		groups.Set(fmt.Sprint("g", i+1), fmt.Sprintf("N@g%d or N@g%d", i, i))
	}
	if _, err := (Minion{Nodegroups: groups}).Matches(value.Str("g60"), "nodegroup", ""); !strings.Contains(fmt.Sprint(err), "expand to more than") {
		t.Errorf("got %v", err)
	}
}

func FuzzCompound(f *testing.F) {
	for _, seed := range []string{"* and not ( G@os:Deb* or L@a,b )", "S@10.0.0.0/8 N@webs", "J|@role|w.*", "[!a-", "Gé@x"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, tgt string) {
		matched, err := web1().Matches(value.Str(tgt), "compound", "")
		if err != nil {
			if matched {
				t.Fatal("a malformed target matched")
			}
			return
		}
		if opposite, err := web1().Matches(value.Str("not ( "+tgt+" )"), "compound", ""); err == nil && opposite == matched {
			t.Fatal("the target and its negation agree")
		}
	})
}
