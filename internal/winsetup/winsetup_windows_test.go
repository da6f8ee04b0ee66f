package winsetup

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestASettingReplacesItsOwnLinesOnly(t *testing.T) {
	for before, want := range map[string]string{
		"":                                  "master: \"new\"\r\n",
		"#master: salt\nmaster_port: 1":     "#master: salt\nmaster_port: 1\nmaster: \"new\"\n",
		"master: old\r\nid: a\r\n":          "master: \"new\"\r\nid: a\r\n",
		"master:\n- a\n# why\n- b\nid: a\n": "master: \"new\"\n# why\nid: a\n",
		"'master' : [\n  a\n]\nl:\n  - x\n": "master: \"new\"\nl:\n  - x\n",
		"grains:\n  master: x\n":            "grains:\n  master: x\nmaster: \"new\"\n",
	} {
		if got := withSetting(before, "master", "new"); got != want {
			t.Errorf("%q became %q, want %q", before, got, want)
		}
	}
}

func TestAConfigThatWouldNotHoldIsPutBack(t *testing.T) {
	for override, want := range map[string]string{"master: 127.0.0.3\n": "overrides --master", "id: other\n": "overrides --id", "master_port: [\n": "z.conf"} {
		dir := t.TempDir()
		const before = "master: 127.0.0.1\nid: old\n"
		write(t, filepath.Join(dir, "minion"), before)
		write(t, filepath.Join(dir, "minion.d", "z.conf"), override)
		_, err := configure(Options{ConfigDir: dir, Masters: []string{"127.0.0.2"}, ID: "new"})
		if after, _ := os.ReadFile(filepath.Join(dir, "minion")); err == nil || !strings.Contains(err.Error(), want) || string(after) != before {
			t.Errorf("with %q: got %v and %q", override, err, after)
		}
	}
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

func TestOurFolderComesBeforeSaltsOnPath(t *testing.T) {
	salt := t.TempDir()
	t.Setenv("PINCH_TEST_SALT", salt)
	write(t, filepath.Join(salt, "salt-call.exe"), "")
	for before, want := range map[string]string{
		``:                             `C:\P;`,
		`%SystemRoot%;`:                `%SystemRoot%;C:\P;`,
		`C:\a;%PINCH_TEST_SALT%;c:\p\`: `C:\a;C:\P;%PINCH_TEST_SALT%`,
		`C:\a;C:\P`:                    `C:\a;C:\P`,
	} {
		if got := strings.Join(withDir(strings.Split(before, ";"), `C:\P`), ";"); got != want {
			t.Errorf("%s became %s, want %s", before, got, want)
		}
	}
}

func TestReadingAServicesCommandLine(t *testing.T) {
	const wrapper = `C:\Program Files\Salt Project\Salt\ssm.exe`
	if programOf(wrapper) != wrapper || programOf(`"`+wrapper+`" x.exe`) != wrapper || isOurs(wrapper) {
		t.Errorf("the wrapper is read as %s", programOf(wrapper))
	}
	if command := serviceCommand(`D:\my salt\`); !isOurs(command) || configDirOf(command) != `D:\my salt\` {
		t.Errorf("%s is read as %s with %s", command, programOf(command), configDirOf(command))
	}
}
