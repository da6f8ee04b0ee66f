//go:build unix

package yumrepo

import (
	"os"
	"path/filepath"
	"testing"
)

func TestErrorsNameTheLine(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.repo")
	for text, want := range map[string]string{
		"# top\nname=a\n":       ", line 2: a setting comes before the first [section]",
		"[a]\nname=a\n\nword\n": ", line 4: expected NAME=VALUE",
	} {
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
		if _, err := Load(path); err == nil || err.Error() != path+want {
			t.Errorf("%q gives %v, want %s", text, err, path+want)
		}
	}
}
