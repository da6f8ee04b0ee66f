package hostsmod

import (
	"slices"
	"strings"
	"testing"

	"pinch/internal/textedit"
)

// FuzzAddAlias holds that a new alias is read back, and that the lines of other addresses keep their bytes.
func FuzzAddAlias(f *testing.F) {
	for _, seed := range []string{"", "::1 a", "# caf\xe9\r\n::2\tb # c\r\n\r\n::1 a # d\r\n::1 e\r\n"} {
		f.Add(seed)
	}
	others := func(h *hostsFile) (text string) {
		for _, l := range h.lines {
			if l.address != "::1" {
				text += l.raw
			}
		}
		return strings.TrimRight(text, "\r\n")
	}
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Count(text, "\r") != strings.Count(text, "\r\n") {
			t.Skip("a bare carriage return gets a line feed, without which the resolver sees no line end")
		}
		before, edited := parse(&textedit.File{Text: text}), parse(&textedit.File{Text: text})
		if got := before.render(); got != text {
			t.Fatalf("it is written as %q", got)
		}
		edited.addAliases("::1", []string{"new"})
		after := parse(&textedit.File{Text: edited.render()})
		got, want := after.aliases("::1"), append(before.aliases("::1"), "new")
		slices.Sort(got)
		if slices.Sort(want); !slices.Equal(got, want) || others(after) != others(before) {
			t.Errorf("it became %q", after.Text)
		}
	})
}
