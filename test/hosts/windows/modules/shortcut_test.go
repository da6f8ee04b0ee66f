//go:build windows && hosts

package modules_test

import (
	"os"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

// linkHas looks into the file itself, which keeps its texts as UTF-16.
func (m *testMinion) linkHas(name string, texts ...string) {
	m.t.Helper()
	content, err := os.ReadFile(m.path(name))
	for _, text := range texts {
		if wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().String(text); !strings.Contains(string(content), wide) {
			m.t.Errorf("%s lacks %q (%v)", name, text, err)
		}
	}
}

func TestShortcuts(t *testing.T) {
	m := newMinion(t)
	m.write(m.path("app.exe"), "")
	const link = `name: '$ROOT\new\a.lnk', target: '$ROOT\app.exe'`
	const full = link + `, makedirs: true, arguments: '-x "é"', description: An app, working_dir: '$ROOT', icon_location: '$ROOT\i.dll,3'`
	m.has(m.state("file.shortcut", "{"+link+"}"), `{result: false, comment: 'Directory "$ROOT\new" for shortcut is not present'}`)
	m.has(m.state("file.shortcut", "{test: true, "+full+"}"), `{result: null, changes: {new: '$ROOT\new\a.lnk'}}`)
	m.converges("file.shortcut", "{"+full+"}")
	m.has(m.state("file.shortcut", "{test: true, "+link+"}"), `{result: true, comment: 'The shortcut "$ROOT\new\a.lnk" is present'}`)
	m.has(m.state("file.shortcut", "{test: true, arguments: other, "+link+"}"), `{result: null, changes: {change: '$ROOT\new\a.lnk'}}`)
	m.converges("file.shortcut", "{arguments: other, "+link+"}")
	m.linkHas(`new\a.lnk`, "other", "An app", m.path("i.dll"))
	if left, _ := os.ReadDir(m.path("new")); len(left) != 1 {
		t.Errorf("the folder holds %v", left)
	}

	m.write(m.path(`b.lnk\kept`), "x")
	const blocked = `name: '$ROOT\b.lnk', target: '$ROOT\app.exe'`
	m.has(m.state("file.shortcut", "{"+blocked+"}"), `{result: false, comment: 'Directory or symlink exists where the shortcut "$ROOT\b.lnk" should be'}`)
	m.converges("file.shortcut", `{backupname: '$ROOT\old', `+blocked+"}")
	m.holds(`old\kept`, "x")

	m.converges("file.shortcut", `{name: '$ROOT\c.url', target: 'http://127.0.0.1/$1'}`)
	m.holds("c.url", "[InternetShortcut]\r\nURL=http://127.0.0.1/$1\r\n")
	m.has(m.state("file.shortcut", `{name: '$ROOT\c.url', target: 'http://127.0.0.1/', arguments: x}`), "{result: false}")
	m.has(m.state("file.shortcut", `{name: '$ROOT\d', target: x}`), `{result: false, comment: 'Name must end with either ".lnk" or ".url"'}`)
}
