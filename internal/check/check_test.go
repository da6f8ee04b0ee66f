//go:build unix

package check

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"pinch/internal/config"
	"pinch/internal/module"
	"pinch/internal/value"
)

type managedArgs struct {
	Source   string             `salt:"source"`
	Template string             `salt:"template"`
	Contents string             `salt:"contents"`
	Selinux  module.Unsupported `salt:"selinux,default=None"`
}

type anyArgs struct {
	_ module.Ignored `salt:"**kwargs"`
}

// testTables stand in for the real ones, so that a new built-in function changes no verdict here.
func testTables(t *testing.T) Tables {
	provider := func(name string, available func(*module.Env) error, funcs ...module.Func) module.Provider {
		return module.Provider{Name: name, Available: available, Funcs: func() []module.Func { return funcs }}
	}
	never := func(*module.Env) error {
		t.Error("a provider was asked whether it is available")
		return errors.New("no")
	}
	loose := func(name string) module.Func { return module.Def(name, mustNotRun[anyArgs]) }
	return Tables{
		Functions: []module.Provider{
			provider("pkg", never, loose("install"), loose("hold")),
			provider("pkg", never, loose("install")),
			provider("file", nil, module.Def("manage_file", mustNotRun[managedArgs])),
		},
		States: []module.Provider{
			provider("file", nil, module.Def("managed", mustNotRun[managedArgs])),
			provider("module", nil, loose("run")),
			provider("service", never, loose("running"), loose("mod_watch")),
		},
	}
}

func mustNotRun[A any](context.Context, *module.Env, A) (value.Value, error) {
	panic("the check ran a function")
}

// layOut writes the fixture without its marks, and returns the findings that those ask for.
func layOut(t *testing.T) (dir string, marked []string) {
	archive, err := txtar.ParseFile("testdata/tree.txtar")
	if err != nil {
		t.Fatal(err)
	}
	dir = t.TempDir()
	for _, file := range archive.Files {
		lines := strings.Split(string(file.Data), "\n")
		for i, line := range lines {
			parts := strings.Split(line, " #? ")
			lines[i] = parts[0]
			for _, mark := range parts[1:] {
				marked = append(marked, fmt.Sprintf("%s:%d %s", file.Name, i+1, mark))
			}
		}
		write(t, filepath.Join(dir, file.Name), strings.Join(lines, "\n"))
	}
	return dir, marked
}

func write(t *testing.T, path, text string) {
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
		t.Fatal(err)
	}
}

func checkFolder(t *testing.T, dir string, settings ...any) *Report {
	report, env := NewReport(), module.NewEnv(config.Defaults().With(value.DictOf(settings...)), nil, nil)
	if err := report.Folders(t.Context(), env, testTables(t), Folders{States: []string{dir}, Exclude: []string{"test"}}); err != nil {
		t.Fatal(err)
	}
	report.Conclude([]Status{Unsupported})
	return report
}

func TestFindingsAreOnTheMarkedLines(t *testing.T) {
	dir, marked := layOut(t)
	report := checkFolder(t, dir)
	var found []string
	for _, f := range report.Findings {
		for _, place := range f.Places {
			text := fmt.Sprintf("%s:%d %s %s %s", strings.TrimPrefix(place.File, dir+"/"), place.Line, f.Status, f.Kind, f.Name)
			if found = append(found, text); f.Status != Native && !slices.Contains(marked, text) {
				t.Errorf("false finding: %s (%s)", text, f.Detail)
			}
		}
	}
	for _, text := range marked {
		if !slices.Contains(found, text) {
			t.Errorf("not found: %s", text)
		}
	}
	summary := report.Summary(false)
	for _, want := range []string{"function pkg.hold: only with ", "mysql_user.present: from Salt 3006", "\nFailed: 8 unsupported."} {
		if !strings.Contains(summary, want) {
			t.Errorf("the summary lacks %q:\n%s", want, summary)
		}
	}
}

func TestSaltsWatchRulesLeaveNoDifference(t *testing.T) {
	dir, _ := layOut(t)
	for _, f := range checkFolder(t, dir, "requisite_semantics", "salt").Findings {
		if f.Kind == "watch" {
			t.Errorf("found %+v", f)
		}
	}
}

func TestSettingsHaveTheirPlace(t *testing.T) {
	dir := t.TempDir()
	file := filepath.Join(dir, "minion")
	write(t, file, "id: a\nmaster: 127.0.0.1\ntransport: tcp\nengines: [a]\nroot_dir: "+dir)
	cfg, err := config.Load(dir, nil)
	if err != nil {
		t.Fatal(err)
	}
	report := NewReport()
	report.Settings(cfg)
	report.Conclude([]Status{Unsupported})
	var got []string
	for _, f := range report.Findings {
		got = append(got, fmt.Sprint(f.Status, " ", f.Name, " ", f.Places))
	}
	if want := []string{"unsupported transport [{" + file + " 3}]", "differs engines [{" + file + " 4}]"}; !slices.Equal(got, want) || report.Passed {
		t.Errorf("got %q, passed: %v; want %q", got, report.Passed, want)
	}
}

func FuzzAnyTextIsRead(f *testing.F) {
	for _, seed := range []string{"a:\n  b.c:\n  - d: [", "'", "- \"", "#!json\n[1]", "#!py\nimport (", "{% if a %}a: b.{% else %}c{% endif %}", "a:\n  " + opening} {
		f.Add(seed)
	}
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, text string) {
		write(t, filepath.Join(dir, "a.sls"), text)
		write(t, filepath.Join(dir, "_modules", "a.py"), text)
		write(t, filepath.Join(dir, "b.sls"), "a: file.managed")
		if checkFolder(t, dir).Files == 0 {
			t.Error("no file was read")
		}
	})
}
