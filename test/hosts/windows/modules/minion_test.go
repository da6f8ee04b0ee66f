//go:build windows && hosts

// Package modules_test runs functions and states that change a Windows machine: Wine's, or a throwaway real one.
package modules_test

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/windows"

	"pinch/internal/config"
	"pinch/internal/job"
	"pinch/internal/minion"
	"pinch/internal/module"
	"pinch/internal/value"
	"pinch/internal/yaml"
)

// underWine reports whether this is Wine, in which some calls are stubs.
func underWine() bool {
	return windows.NewLazySystemDLL("ntdll.dll").NewProc("wine_get_version").Find() == nil
}

// testMinion is a masterless minion in this process. Each call is a job of its own.
type testMinion struct {
	t      *testing.T
	minion *minion.Minion
	grains *value.Dict
	// root is an empty folder for the test's files, and tree is salt://.
	root, tree string
}

func newMinion(t *testing.T) *testMinion {
	t.Helper()
	home := t.TempDir()
	m := &testMinion{t: t, root: t.TempDir(), tree: filepath.Join(home, "states")}
	cfg, err := config.Load(home, value.DictOf("id", "minion1", "master", "127.0.0.1", "file_client", "local", "root_dir", home,
		"cachedir", filepath.Join(home, "cache"), "sock_dir", filepath.Join(home, "run"), "pki_dir", filepath.Join(home, "pki"),
		"extension_modules", filepath.Join(home, "extmods"),
		"file_roots", value.DictOf("base", []string{m.tree}), "pillar_roots", value.NewDict()))
	if err != nil {
		t.Fatal(err)
	}
	m.minion = &minion.Minion{Config: cfg, Log: slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn}))}
	m.grains = value.DictOf("id", "minion1", "os", "Windows", "os_family", "Windows", "kernel", "Windows",
		"cpuarch", "AMD64", "shell", os.Getenv("COMSPEC"))
	return m
}

// path returns a name under root.
func (m *testMinion) path(name string) string { return filepath.Join(m.root, name) }

// write makes a file with its folders.
func (m *testMinion) write(path, content string) string {
	m.t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		m.t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		m.t.Fatal(err)
	}
	return path
}

// serve makes salt://name.
func (m *testMinion) serve(name, content string) { m.write(filepath.Join(m.tree, name), content) }

// try calls a function as a master's job would. Its arguments are as for module.Env.Call.
func (m *testMinion) try(function string, args ...any) (value.Value, error) {
	sorted := module.ArgsOf(args...)
	published := sorted.Positional
	if sorted.Keywords.Len() > 0 {
		keywords := sorted.Keywords.Copy()
		keywords.Set("__kwarg__", true)
		published = append(published, keywords)
	}
	env := m.minion.NewEnv(m.grains, value.NewDict(), value.DictOf("jid", job.NewID(), "fun", function))
	defer env.Python.Close()
	result, err := job.Call(context.WithoutCancel(m.t.Context()), env, function, published)
	return result.Return, err
}

// call is try for a call that must succeed.
func (m *testMinion) call(function string, args ...any) value.Value {
	m.t.Helper()
	ret, err := m.try(function, args...)
	if err != nil {
		m.t.Fatalf("%s: %v", function, err)
	}
	return ret
}

// returns checks a call's whole return against YAML.
func (m *testMinion) returns(want, function string, args ...any) {
	m.t.Helper()
	if got := m.call(function, args...); !value.Equal(got, m.parse(want)) {
		m.t.Errorf("%s\n got %s\nwant %s", function, value.Repr(got), value.Repr(m.parse(want)))
	}
}

// fails checks that a call gives an error with this text in it.
func (m *testMinion) fails(want, function string, args ...any) {
	m.t.Helper()
	if got, err := m.try(function, args...); err == nil || !strings.Contains(err.Error(), want) {
		m.t.Errorf("%s: got %s and the error %v, want an error with %q", function, value.Repr(value.OrNone(got)), err, want)
	}
}

// state runs one state, whose arguments are a YAML mapping, and returns its result. "test: true" makes it a dry run.
func (m *testMinion) state(function, arguments string) *value.Dict {
	m.t.Helper()
	ret := m.call("state.single", function, module.Kwargs{Dict: m.parse(arguments).(*value.Dict)})
	if results, ok := ret.(*value.Dict); ok {
		for _, result := range results.All() {
			return result.(*value.Dict)
		}
	}
	m.t.Fatalf("%s: %s", function, value.Repr(ret))
	return nil
}

// has checks those keys of a dict that a YAML mapping names.
func (m *testMinion) has(got value.Value, want string) {
	m.t.Helper()
	fields, _ := got.(*value.Dict)
	for key, wanted := range m.parse(want).(*value.Dict).Fields() {
		if !fields.Has(key) || !value.Equal(fields.Get(key), wanted) {
			m.t.Errorf("want %s to be %s in\n%s", key, value.Repr(wanted), value.Repr(got))
		}
	}
}

// parse reads YAML in which $ROOT stands for the test's folder.
func (m *testMinion) parse(text string) value.Value {
	m.t.Helper()
	parsed, err := yaml.Load(strings.ReplaceAll(text, "$ROOT", m.root))
	if err != nil {
		m.t.Fatalf("%s: %v", text, err)
	}
	return parsed
}
