package yumrepo

import (
	"strings"
	"testing"

	"pinch/internal/value"
)

// FuzzRewrite holds that a file is either refused with its line, or written with the same repositories and settings.
func FuzzRewrite(f *testing.F) {
	for _, seed := range []string{"a=1", "[]\n[=\n ]0", "[a]\nb", "\ufeff# top\r\n[a]\r\nName: caf\xe9\r\n; c\r\nbaseurl=x\r\n  y\r\n\r\n[b]\n[a]\nkey=\n z"} {
		f.Add(seed)
	}
	settings := func(file *File) string {
		for id := range file.Repos.Fields() {
			repo := file.Repos.GetDict(id)
			repo.Delete("comments")
			for key, setting := range repo.Copy().Fields() {
				repo.Set(key, Text(setting))
			}
		}
		return value.Repr(file.Repos)
	}
	f.Fuzz(func(t *testing.T, text string) {
		file, err := parse("a.repo", text)
		if err != nil {
			if !strings.HasPrefix(err.Error(), "a.repo, line ") {
				t.Errorf("the error names no line: %v", err)
			}
			return
		}
		written := file.text()
		back, err := parse("a.repo", written)
		if err != nil || settings(back) != settings(file) {
			t.Errorf("it is written as %q, %v", written, err)
		}
	})
}
