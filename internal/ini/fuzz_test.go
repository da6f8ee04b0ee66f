package ini

import (
	"strings"
	"testing"

	"pinch/internal/textedit"
	"pinch/internal/value"
)

func parsed(text string) *File {
	f := &File{separator: "=", newline: textedit.Newline(text), sections: []*section{{}}}
	for _, line := range textedit.Lines(text) {
		f.parse(line)
	}
	return f
}

// FuzzUpdate holds that any text is written as it was read, and that setting an option changes that option alone.
func FuzzUpdate(f *testing.F) {
	for _, seed := range []string{"", "a=1", "; caf\xe9\r\n[s]\r\n  a = 1\r\n    more\r\n#key=0\r\n[t]\r\n[s]\r\nb\r\n", "[s]\nkey=0\n\n[t]\nkey=1"} {
		f.Add(seed, true)
		f.Add(seed, false)
	}
	f.Add(" a=\nb=", false)
	f.Add("[s]\na=1\n#key=0\n  b=2\n", true)
	f.Add("[s]\n#key=0\nb\n  a=1\nc=2\n", true)
	f.Fuzz(func(t *testing.T, text string, inSection bool) {
		file, name := parsed(text), ""
		if got := file.render(); got != text {
			t.Fatalf("it is written as %q", got)
		}
		if inSection {
			name = "s"
		}
		if _, err := file.Update(value.DictOf(name, value.DictOf("key", "new"))); err != nil {
			t.Fatal(err)
		}
		before, after := parsed(text), parsed(file.render())
		for _, s := range append(before.sections, &section{name: name}) {
			want := before.Section(s.name).Copy()
			if s.name == name {
				want.Set("key", "new")
			}
			if got := after.Section(s.name); !value.Equal(got, want) {
				t.Fatalf("in %q, section %q is %s, want %s", file.render(), s.name, value.Repr(got), value.Repr(want))
			}
		}
		for _, line := range textedit.Lines(text) {
			if strings.HasPrefix(line, ";") && !strings.Contains(file.render(), line) {
				t.Errorf("the comment %q is lost", line)
			}
		}
	})
}
