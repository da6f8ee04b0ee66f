//go:build linux

// Package files_test checks from outside that no file function or state loses data.
package files_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pinch/test/internal/tools"
)

// minion is a masterless Pinch in a folder of its own.
type minion struct {
	t            *testing.T
	binary, root string
}

func newMinion(t *testing.T) minion {
	m := minion{t, filepath.Join(tools.Pinch(t), "pinch"), t.TempDir()}
	m.write("minion", fmt.Sprintf("id: m\nmaster: 127.0.0.1\nfile_client: local\nroot_dir: %[1]s\nfile_roots: {base: [%[1]s]}\n", m.root))
	return m
}

// write returns the path of the new file. A relative name is in the minion's folder.
func (m minion) write(name, content string) string {
	if !filepath.IsAbs(name) {
		name = filepath.Join(m.root, name)
	}
	if err := os.WriteFile(name, []byte(content), 0o644); err != nil {
		m.t.Fatal(err)
	}
	return name
}

func (m minion) command(args ...string) *exec.Cmd {
	return exec.Command(m.binary, append([]string{"call", "-c", m.root, "--out=json", "--retcode-passthrough"}, args...)...)
}

// edit is a file state and its arguments, in YAML's flow style.
type edit struct{ function, args string }

// applying returns the command that applies edits to their paths.
func (m minion) applying(edits map[string]edit) *exec.Cmd {
	var sls strings.Builder
	for path, e := range edits {
		fmt.Fprintf(&sls, "%s: {file.%s: [%s]}\n", path, e.function, e.args)
	}
	m.write("edits.sls", sls.String())
	return m.command("state.apply", "edits")
}

func (m minion) apply(edits map[string]edit) string {
	m.t.Helper()
	return run(m.t, m.applying(edits))
}

func run(t *testing.T, command *exec.Cmd) string {
	t.Helper()
	out, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %v\n%s", command.Args, err, out)
	}
	return string(out)
}

func wantContent(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); string(got) != want || err != nil {
		t.Errorf("%s holds %.80q (%v), want %.80q", filepath.Base(path), got, err, want)
	}
}

func namesIn(t *testing.T, dir string) []string {
	names, err := filepath.Glob(filepath.Join(dir, "*"))
	if err != nil {
		t.Fatal(err)
	}
	return names
}

func wantNames(t *testing.T, dir string, want []string) {
	t.Helper()
	if got := namesIn(t, dir); !slices.Equal(got, want) {
		t.Errorf("the folder holds %q, want %q", got, want)
	}
}

const sample = "a=1\n#b=2\n"

// pageOfText cannot be added to a file without taking more space.
func pageOfText() string { return strings.Repeat("c", os.Getpagesize()) }

// everyWriter has each state that gives an existing file new content. All of them change sample.
func everyWriter() []edit {
	return []edit{
		{"managed", "contents: new"}, {"managed", "source: 'salt://minion'"}, {"serialize", "dataset: {a: 2}"},
		{"replace", "pattern: a=1, repl: a=2"}, {"append", "text: " + pageOfText()}, {"prepend", "text: c"},
		{"line", "mode: replace, match: a=, content: a=2"}, {"blockreplace", "content: c, append_if_not_found: True"},
		{"comment", "regex: a="}, {"uncomment", "regex: b="}, {"keyvalue", "key: a, value: 2"}, {"decode", "encoded_data: bmV3"},
	}
}

// samples makes a file in dir for each of everyWriter.
func (m minion) samples(dir string) map[string]edit {
	edits := map[string]edit{}
	for i, e := range everyWriter() {
		edits[m.write(filepath.Join(dir, fmt.Sprint(e.function, i)), sample)] = e
	}
	return edits
}
