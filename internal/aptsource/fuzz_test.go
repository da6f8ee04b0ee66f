package aptsource

import (
	"strings"
	"testing"
)

func listOf(path, text string) *List {
	f := &file{path: path, saved: text}
	if strings.HasSuffix(path, ".sources") {
		f.parseStanzas()
	} else {
		f.parseLines()
	}
	return &List{files: []*file{f}}
}

func linesOf(l *List) (lines string) {
	for _, e := range l.Entries() {
		lines += strings.Join(strings.Fields(e.Line()), " ") + "\n"
	}
	return lines
}

// FuzzEdit holds that reading keeps every byte, and that after adding a source and switching each of the others on or
// off, the file says what was meant.
func FuzzEdit(f *testing.F) {
	f.Add("# caf\xe9\r\ndeb [arch=a,b signed-by=/k x=y] http://a/ s main # c\r\n#deb-src cdrom:[a b]/ s/", false)
	f.Add("# c\nTypes: deb deb-src\nURIs: http://a\nSuites: s\n# c\nSigned-By:\n a\n .\n b\n\n\nEnabled: no\nTypes: deb\nURIs: b:\nSuites: t", true)
	f.Add("deb [ [0] : 0\ndeb []\f0 : 0", false)
	f.Fuzz(func(t *testing.T, text string, stanzas bool) {
		path := map[bool]string{false: "a.list", true: "a.sources"}[stanzas]
		list := listOf(path, text)
		if got := list.files[0].text(); got != text {
			t.Fatalf("it is written as %q", got)
		}
		added := ParseLine("deb http://new/ suite main")
		added.File = path
		if err := list.add(added); err != nil || !strings.HasPrefix(list.files[0].text(), text) {
			t.Fatalf("adding gives %q, %v", list.files[0].text(), err)
		}
		for _, old := range list.Entries() {
			now := *old
			now.Disabled = !old.Disabled
			list.replace(old, &now)
		}
		if got, want := linesOf(listOf(path, list.files[0].text())), linesOf(list); got != want {
			t.Errorf("%q says\n%q, want\n%q", list.files[0].text(), got, want)
		}
	})
}
