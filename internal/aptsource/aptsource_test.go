//go:build unix

package aptsource

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pinch/internal/value"
)

const (
	lines = "# caf\xe9\r\ndeb  [ arch=amd64 check-valid-until=no ]\thttp://a.example/d stable main contrib # why\n" +
		"#deb http://b.example/d stable main\ndeb cdrom:[Disc 1 (2024)]/ stable main"
	stanzas = "# first\nTypes: deb deb-src\nURIs: http://c.example/d\nSuites: stable updates\n# between\nComponents: main\n" +
		"Signed-By:\n -----BEGIN PGP PUBLIC KEY BLOCK-----\n .\n abc\n\n\nTypes: deb\nURIs: http://d.example/d\nSuites: ./\n"
)

func TestEditsKeepTheRest(t *testing.T) {
	apply := func(line string, s Settings) func(*testing.T, *List) {
		return func(t *testing.T, l *List) {
			if _, err := l.Apply(ParseLine(line), s); err != nil {
				t.Fatal(err)
			}
		}
	}
	remove := func(line string) func(*testing.T, *List) {
		return func(_ *testing.T, l *List) { l.Remove(ParseLine(line)) }
	}
	first := stanzas[:strings.Index(stanzas, "\n\n")+1]
	firstWith := func(oldNew ...string) string { return strings.NewReplacer(oldNew...).Replace(first) }
	for name, c := range map[string]struct {
		edit     func(*testing.T, *List)
		old, new string // the one change that is wanted in the two files
	}{
		"same in another order": {edit: apply("deb [check-valid-until=no arch=amd64] http://a.example/d stable contrib main", Settings{})},
		"same as a stanza":      {edit: apply("deb http://c.example/d/ updates main", Settings{})},
		"blank settings":        {edit: apply("deb http://d.example/d ./", Settings{URIs: value.ListOf(""), Types: value.Str(",")})},
		"other architecture":    {edit: remove("deb http://a.example/d stable main")},
		"enable":                {apply("deb http://b.example/d stable main", Settings{}), "#deb http://b", "deb http://b"},
		"add after a last line without an end": {
			apply("deb http://e.example/d stable main", Settings{Trusted: value.True}),
			")]/ stable main", ")]/ stable main\ndeb [trusted=yes] http://e.example/d stable main\n",
		},
		"component of a stanza": {
			apply("deb http://c.example/d stable main extra", Settings{}), "Components: main\n", "Components: main extra\n",
		},
		"disable a stanza": {
			apply("deb http://c.example/d stable main", Settings{Enabled: value.False, Suites: value.Str("stable,updates")}),
			" abc\n", " abc\nEnabled: no\n",
		},
		"disable one suite": {
			apply("deb http://c.example/d stable main", Settings{Enabled: value.False}),
			first, firstWith("stable updates", "stable") + "Enabled: no\n\n" + firstWith("stable updates", "updates"),
		},
		"sources of one suite": {
			remove("deb-src http://c.example/d stable main"),
			first, firstWith("deb deb-src", "deb", "stable updates", "stable") + "\n" + firstWith("stable updates", "updates"),
		},
		"suite of a stanza": {remove("deb http://c.example/d updates main"), "stable updates", "stable"},
		"whole stanza":      {remove("deb http://d.example/d ./"), "Types: deb\nURIs: http://d.example/d\nSuites: ./\n", ""},
		"disc":              {remove("deb cdrom:[Disc 1 (2024)]/ stable main"), "deb cdrom:[Disc 1 (2024)]/ stable main", ""},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			files := map[string]string{"sources.list": lines, "sources.list.d/a.sources": stanzas}
			check(t, os.Mkdir(filepath.Join(dir, "sources.list.d"), 0o755))
			for path, text := range files {
				check(t, os.WriteFile(filepath.Join(dir, path), []byte(text), 0o644))
			}
			l, err := Load(dir)
			check(t, err)
			c.edit(t, l)
			check(t, l.Save())
			for path, text := range files {
				got, err := os.ReadFile(filepath.Join(dir, path))
				if want := strings.Replace(text, c.old, c.new, 1); string(got) != want {
					t.Errorf("%s is\n%q, want\n%q (%v)", path, got, want, err)
				}
			}
		})
	}
}

func TestASecondRunChangesNothing(t *testing.T) {
	for file, comps := range map[string]string{"sources.list": "main contrib", "elsewhere.list": "main"} {
		dir := t.TempDir()
		for _, first := range []bool{true, false} {
			l, err := Load(dir)
			check(t, err)
			edit, err := l.Apply(ParseLine("deb http://a.example/d stable main"), Settings{File: filepath.Join(dir, file), Comps: value.Str(comps)})
			check(t, err)
			check(t, l.Save())
			if edit.Changed != first {
				t.Errorf("%s: changed is %v when first is %v", file, edit.Changed, first)
			}
		}
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
