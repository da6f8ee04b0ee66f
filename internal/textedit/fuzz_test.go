package textedit

import (
	"strings"
	"testing"

	"pinch/internal/value"
)

// FuzzEdits holds that a second run of an edit changes nothing, and that the first keeps the lines that it is not about.
func FuzzEdits(f *testing.F) {
	for _, seed := range []string{"", "a", "caf\xe9\r\n<\r\nold\r\n>\r\nkey=0\r\n  anchor\r\n", "key=new\nkey=1\n # key=2\nanchor", "<\n", "a\r", "anchor ", "<\r\r\n<\n>0"} {
		f.Add(seed)
	}
	pairs := KeyValues{Wanted: value.DictOf("key", "new"), Separator: "=", Count: 1, Append: true}
	edits := []struct {
		about string
		apply func(text string) (string, error)
	}{
		{"<", Block{Start: "<", End: ">", Content: "new", EndOnNewLine: true, Append: true}.Apply},
		{"new", LineEdit{Mode: "ensure", Content: "new", After: "anchor", Indent: true}.Apply},
		{"key", func(text string) (string, error) { return strings.Join(pairs.Apply(text).Lines, ""), nil }},
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, edit := range edits {
			once, err := edit.apply(text)
			if err != nil {
				continue
			}
			if twice, err := edit.apply(once); twice != once {
				t.Errorf("about %s: %q, and then %q, %v", edit.about, once, twice, err)
			}
			rest := once
			for _, line := range Lines(text) {
				if edit.about == "<" && strings.Contains(line, "<") {
					break
				} else if strings.Contains(line, edit.about) {
					continue
				}
				var kept bool
				if _, rest, kept = strings.Cut(rest, line); !kept {
					t.Fatalf("about %s: %q lacks %q", edit.about, once, line)
				}
			}
		}
	})
}
