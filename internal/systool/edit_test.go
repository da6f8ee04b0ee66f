//go:build unix

package systool

import (
	"os"
	"path/filepath"
	"testing"
)

func TestChangeSettingKeepsOtherLines(t *testing.T) {
	for _, c := range []struct {
		before, after string
		add           bool
	}{
		{"# caf\xe9\r\nLANG=C\r\n#LANG=x\r\nLANGUAGE=de", "# caf\xe9\r\nLANG=new\r\n#LANG=x\r\nLANGUAGE=de", false},
		{"A=1", "A=1\nLANG=new\n", true},
		{"A=1", "A=1", false},
	} {
		path := filepath.Join(t.TempDir(), "settings")
		if err := os.WriteFile(path, []byte(c.before), 0o600); err != nil {
			t.Fatal(err)
		}
		if err := ChangeSetting(path, "LANG", "new", c.add); err != nil {
			t.Fatal(err)
		}
		if got, _ := os.ReadFile(path); string(got) != c.after {
			t.Errorf("%q became %q, want %q", c.before, got, c.after)
		}
	}
}

func TestChangeSettingRefusesASecondLine(t *testing.T) {
	if err := ChangeSetting(filepath.Join(t.TempDir(), "settings"), "LANG", "C\nPATH=x", true); err == nil {
		t.Error("no error")
	}
}

func TestUnescape(t *testing.T) {
	for text, want := range map[string]string{`a\040b\011`: "a b\t", `a\04`: `a\04`, `\134040`: `\040`, `\x41z`: `\x41z`} {
		if got := Unescape(text); got != want {
			t.Errorf("Unescape(%q) = %q, want %q", text, got, want)
		}
	}
}
