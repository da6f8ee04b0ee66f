package nested

import (
	"strings"
	"testing"

	"pinch/internal/glob"
	"pinch/internal/value"
	"pinch/internal/yaml"
)

func load(t *testing.T, text string) value.Value {
	t.Helper()
	v, err := yaml.Load(text)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

// Salt's dictupdate.merge gave the results.
func TestMerge(t *testing.T) {
	const first, second = "{d: {x: 1, l: [1, 2]}, l: [1], s: a, only: 1}", "{d: {y: 2, l: [2, 3, 3]}, l: {k: 1}, s: [b], new: 1}"
	for _, test := range []struct {
		strategy   string
		mergeLists bool
		want       string
	}{
		{"smart", false, "{d: {x: 1, l: [2, 3, 3], y: 2}, l: {k: 1}, s: [b], only: 1, new: 1}"},
		{"recurse", true, "{d: {x: 1, l: [1, 2, 3, 3], y: 2}, l: {k: 1}, s: [b], only: 1, new: 1}"},
		{"overwrite", false, "{d: {y: 2, l: [2, 3, 3]}, l: {k: 1}, s: [b], only: 1, new: 1}"},
		{"aggregate", true, "{d: {y: 2, l: [2, 3, 3]}, l: {k: 1}, s: [b], only: 1, new: 1}"},
		{"none", true, "{d: {x: 1, l: [2, 3, 3], y: 2}, l: {k: 1}, s: [b], only: 1, new: 1}"},
		{"list", false, "{d: [{x: 1, l: [1, 2]}, {y: 2, l: [2, 3, 3]}], l: [[1], {k: 1}], s: [a, [b]], only: 1}"},
	} {
		a, b := load(t, first).(*value.Dict), load(t, second).(*value.Dict)
		if got := Merge(a, b, test.strategy, test.mergeLists); !value.Equal(got, load(t, test.want)) {
			t.Errorf("%s: got %s, want %s", test.strategy, value.Repr(got), test.want)
		}
		if !value.Equal(a, load(t, first)) || !value.Equal(b, load(t, second)) {
			t.Errorf("%s changed its input", test.strategy)
		}
	}
}

func TestSet(t *testing.T) {
	data := value.DictOf("a", 1, "b", value.DictOf("c", 2))
	Set(data, "a:x", value.Int(3), "")
	Set(data, "b/y/z", value.Int(4), "/")
	if got, want := value.Repr(data), "{'a': {'x': 3}, 'b': {'c': 2, 'y': {'z': 4}}}"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestRepackDictlist(t *testing.T) {
	for text, want := range map[string]string{
		"[a, {b: 1}, 2]": "{'a': None, 'b': 1, 2: None}",
		"[{a: 1, b: 2}]": "{}",
		"[[a]]":          "{}",
		"{a: 1}":         "{}",
	} {
		packed, err := RepackDictlist(value.Str(text))
		if got := value.Repr(packed); got != want || (err != nil) != (want == "{}") {
			t.Errorf("%s: got %s, %v; want %s", text, got, err, want)
		}
	}
}

func TestDataThatHoldsItself(t *testing.T) {
	a, b := value.NewDict(), value.NewDict()
	a.Set("self", a)
	b.Set("self", b)
	if SubdictMatch(a, strings.Repeat("*:", 50)+"missing", "", glob.Match) {
		t.Error("it matched")
	}
	if Update(a, b, true).Len() != 1 {
		t.Error("the merge added a key")
	}
}
