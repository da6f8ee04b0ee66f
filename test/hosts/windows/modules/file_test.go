//go:build windows && hosts

package modules_test

import (
	"archive/zip"
	"os"
	"strings"
	"testing"

	"pinch/internal/module"
	"pinch/internal/value"
)

func (m *testMinion) holds(name, want string) {
	m.t.Helper()
	if got, err := os.ReadFile(m.path(name)); string(got) != want {
		m.t.Errorf("%s holds %q (%v), want %q", name, got, err, want)
	}
}

// converges runs a state that must make changes, and then none.
func (m *testMinion) converges(function, arguments string) {
	m.t.Helper()
	if first := m.state(function, arguments); first.Get("result") != value.True || !first.GetBool("changes") {
		m.t.Errorf("%s %s gives %s", function, arguments, value.Repr(first))
	}
	m.has(m.state(function, arguments), "{result: true, changes: {}}")
}

func TestFileContentAndLineEndings(t *testing.T) {
	m := newMinion(t)
	m.serve("dir/plain", "a\nb\n")
	m.serve("dir/template", "{{ grains.os }}\nb\n")
	m.converges("file.managed", `{name: '$ROOT\new\folder\contents', contents: [a, b], makedirs: true}`)
	m.holds(`new\folder\contents`, "a\r\nb\r\n")
	m.converges("file.managed", `{name: '$ROOT/plain', source: 'salt://dir/plain'}`)
	m.holds("plain", "a\nb\n")
	m.converges("file.managed", `{name: '$ROOT\rendered', source: 'salt://dir\template', template: jinja, backup: minion}`)
	m.converges("file.append", `{name: '$ROOT\rendered', text: c}`)
	m.converges("file.replace", `{name: '$ROOT\rendered', pattern: '^b', repl: B, backup: false}`)
	m.holds("rendered", "Windows\r\nB\r\nc\r\n")
	m.converges("file.managed", `{name: '$ROOT\rendered', source: '$ROOT\plain', backup: minion, check_cmd: cmd /c type}`)
	m.call("file.write", m.path("written"), "a", "b")
	m.holds("written", "a\nb\n")
	m.converges("file.serialize", `{name: '$ROOT\data', dataset: {a: 1}, serializer: json, mode: 444}`)
	m.converges("file.copy", `{name: '$ROOT\copy', source: '$ROOT\new'}`)
	m.has(m.call("file.get_attributes", m.path("copy")), "{directory: true, readonly: false}")
	m.converges("file.rename", `{name: '$ROOT\moved', source: '$ROOT\copy'}`)
	m.converges("file.absent", `{name: '$ROOT\MOVED'}`)
	m.has(m.state("file.managed", `{name: '$ROOT\x', mode: 644}`), `{result: false, comment: "The 'mode' option is not supported on Windows"}`)
}

func TestFolders(t *testing.T) {
	m := newMinion(t)
	m.serve("site/sub/Page.txt", "new")
	m.write(m.path(`site\SUB\page.TXT`), "new")
	m.write(m.path(`site\SUB\Keep.log`), "kept")
	m.write(m.path(`site\stray`), "")
	m.converges("file.recurse", `{name: '$ROOT\site', source: 'salt://site', clean: true, exclude_pat: 'sub/keep.*'}`)
	m.holds(`site\sub\page.txt`, "new")
	m.holds(`site\sub\keep.log`, "kept")
	m.returns("false", "file.file_exists", m.path(`site\stray`))

	m.has(m.state("file.directory", `{name: '$ROOT\a', test: true}`), `{result: null, comment: 'The directory "$ROOT\a" will be changed'}`)
	m.converges("file.directory", `{name: '$ROOT\a\b\', makedirs: true, dir_mode: 555}`)
	t.Setenv("PINCH_TEST_ROOT", m.root)
	m.returns("true", "file.makedirs_perms", `%PINCH_TEST_ROOT%\c\d`)
	m.returns("true", "file.directory_exists", m.path(`c\d`))
	m.fails("Drive Q: is not mapped", "file.mkdir", `Q:\x`)

	var packed strings.Builder
	writer := zip.NewWriter(&packed)
	member, _ := writer.Create("app/bin/tool.txt")
	_, _ = member.Write([]byte("tool"))
	if err := writer.Close(); err != nil {
		t.Fatal(err)
	}
	m.serve("app.zip", packed.String())
	m.converges("archive.extracted", `{name: '$ROOT\opt', source: 'salt://app.zip'}`)
	m.holds(`opt\app\bin\tool.txt`, "tool")

	m.minion.Config = m.minion.Config.With(value.DictOf("hosts.file", m.write(m.path("hosts"), "127.0.0.1 localhost\r\n")))
	m.converges("host.present", "{name: db, ip: 192.0.2.1}")
	m.holds("hosts", "127.0.0.1 localhost\r\n192.0.2.1\t\tdb\r\n")
}

func TestLockedFile(t *testing.T) {
	m := newMinion(t)
	held, err := os.Open(m.write(m.path("busy"), "old"))
	if err != nil {
		t.Fatal(err)
	}
	defer held.Close()
	for function, arguments := range map[string]string{"file.managed": "contents: new", "file.absent": ""} {
		result := m.state(function, `{name: '$ROOT\busy', `+arguments+"}")
		if result.Get("result") != value.False || !strings.Contains(result.GetStr("comment"), "the file is in use by") {
			t.Errorf("%s gives %s", function, value.Repr(result))
		}
	}
	m.holds("busy", "old")
	if left, _ := os.ReadDir(m.root); len(left) != 1 {
		t.Errorf("the folder holds %v", left)
	}
}

func TestAttributesAndOwners(t *testing.T) {
	m := newMinion(t)
	path := m.write(m.path("a.bat"), "old")
	m.returns("true", "file.set_attributes", path, module.Kw("hidden", true, "readonly", true))
	m.converges("file.managed", `{name: '$ROOT\a.bat', contents: new}`)
	m.has(m.call("file.get_attributes", path), "{hidden: true, readonly: true, symbolicLink: false}")
	m.has(m.call("file.stats", path), "{type: file, size: 5, mode: '0555', uid: "+value.String(m.call("file.get_uid", path))+"}")
	m.returns("S-1-5-18", "file.user_to_uid", m.call("file.uid_to_user", "S-1-5-18"))
	m.fails("it is read-only", "file.remove", path)
	m.returns("true", "file.remove", path, true)
	m.fails("Path not found", "file.get_user", path)

	library := os.Getenv("SystemRoot") + `\System32\kernel32.dll`
	m.has(m.call("file.version_details", library), "{FileType: DLL, Version: '"+value.String(m.call("file.version", library))+"'}")

	m.has(m.state("file.managed", `{name: '$ROOT\x', win_perms: {S-1-1-0: {perms: all}}}`), "{result: false, comment: 'Invalid permission specified: all'}")
	m.returns("false", "file.file_exists", m.path("x"))
	m.has(m.state("file.directory", `{name: '$ROOT', test: true, win_owner: S-1-5-19, win_deny_perms: {S-1-5-32-546: {perms: write}}}`),
		"{result: null, changes: {owner: "+value.String(m.call("file.uid_to_user", "S-1-5-19"))+", deny_perms: {S-1-5-32-546: {permissions: write}}}}")
}

func TestWhatOnlyRealWindowsKeeps(t *testing.T) {
	if underWine() {
		t.Skip("Wine keeps neither the ACL of a file nor a symbolic link")
	}
	m := newMinion(t)
	const acl = `win_owner: S-1-5-18, win_inheritance: false, win_perms_reset: true,
  win_perms: {S-1-5-18: {perms: full_control}, S-1-5-32-544: {perms: full_control}}, win_deny_perms: {S-1-5-32-546: {perms: [read_data]}}`
	m.converges("file.directory", `{name: '$ROOT\private', `+acl+"}")
	m.converges("file.managed", `{name: '$ROOT\secret', contents: one, `+acl+"}")
	m.converges("file.replace", `{name: '$ROOT\secret', pattern: one, repl: two}`)
	m.has(m.state("file.managed", `{name: '$ROOT\secret', contents: two, `+acl+"}"), "{result: true, changes: {}}")
	m.returns("S-1-5-18", "file.get_uid", m.path("secret"))
	if listed := value.String(m.call("cmd.run", "icacls secret", module.Kw("cwd", m.root))); strings.Contains(listed, "(I)") || !strings.Contains(listed, "(DENY)") {
		t.Errorf("icacls lists %s", listed)
	}
	m.converges("file.symlink", `{name: '$ROOT\link', target: '$ROOT\private'}`)
	m.converges("file.symlink", `{name: '$ROOT\link', target: '$ROOT\secret'}`)
}
