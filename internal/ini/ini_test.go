package ini

import (
	"os"
	"path/filepath"
	"testing"

	"pinch/internal/value"
)

func TestEditKeepsTheRest(t *testing.T) {
	for before, after := range map[string]string{
		"\xef\xbb\xbf; note\r\n[s]\r\nx=1\r\nx=2\r\nk=0": "\xef\xbb\xbf; note\r\n[s]\r\nx=1\r\nx=2\r\nk = v\r\n",
		"[s]\n\tx = caf\xe9\n\n\n[t]\nk=0":               "[s]\n\tx = caf\xe9\n\tk = v\n\n\n[t]\nk=0",
		"#x = 0\nx = 1":                                  "#x = 0\nx = 1\n\n[s]\nk = v\n",
		"\xff\xfe[\x00s\x00]\x00\n\x00":                  "\xff\xfe[\x00s\x00]\x00\n\x00k\x00 \x00=\x00 \x00v\x00\n\x00",
	} {
		path := filepath.Join(t.TempDir(), "a.ini")
		if err := os.WriteFile(path, []byte(before), 0o600); err != nil {
			t.Fatal(err)
		}
		f, err := Open(path, "=", "")
		if err != nil {
			t.Fatal(err)
		}
		if _, err = f.Update(value.DictOf("s", value.DictOf("k", "v"))); err == nil {
			err = f.Save()
		}
		if got, _ := os.ReadFile(path); err != nil || string(got) != after {
			t.Errorf("%q became %q, error %v", before, got, err)
		}
	}
}
