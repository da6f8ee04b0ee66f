package host

import (
	"slices"
	"testing"
)

// The expected values are those of Python's shlex.
func TestSplitWords(t *testing.T) {
	for line, want := range map[string][]string{
		"":                   nil,
		" a\tb\nc ":          {"a", "b", "c"},
		`a'b c'"d e"f '' ""`: {"ab cd ef", "", ""},
		`a\ b \'c`:           {"a b", "'c"},
		`"\" \\ \$ \n" '\'`:  {`" \ \$ \n`, `\`},
		"a #b é $x;y":        {"a", "#b", "é", "$x;y"},
	} {
		if got, err := SplitWords(line); err != nil || !slices.Equal(got, want) {
			t.Errorf("%q: got %q, %v; want %q", line, got, err, want)
		}
	}
	for line, want := range map[string]string{`a 'b`: "No closing quotation", `a\`: "No escaped character"} {
		if _, err := SplitWords(line); err == nil || err.Error() != want {
			t.Errorf("%q: got %v, want %s", line, err, want)
		}
	}
}

func TestQuote(t *testing.T) {
	for word, want := range map[string]string{"a-b=c/d": "a-b=c/d", "": "''", "it's": `'it'"'"'s'`, "é": "'é'", "$x": "'$x'"} {
		if got := Quote(word); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
