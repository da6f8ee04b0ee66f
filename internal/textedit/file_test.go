package textedit

import (
	"os"
	"path/filepath"
	"testing"
)

// The expected bytes are those of Python's str.encode.
func TestEncode(t *testing.T) {
	for _, c := range []struct{ encoding, errors, want string }{
		{"UTF_8-sig", "strict", "\xef\xbb\xbf\xc3\xa9\xe2\x82\xac"},
		{"utf-16-be", "strict", "\x00\xe9\x20\xac"},
		{"utf32", "strict", "\xff\xfe\x00\x00\xe9\x00\x00\x00\xac\x20\x00\x00"},
		{"windows-1252", "strict", "\xe9\x80"},
		{"iso-8859-15", "strict", "\xe9\xa4"},
		{"cp850", "ignore", "\x82"},
		{"latin1", "xmlcharrefreplace", "\xe9&#8364;"},
		{"ascii", "backslashreplace", `\xe9\u20ac`},
	} {
		if got, err := Encode("é€", c.encoding, c.errors); string(got) != c.want || err != nil {
			t.Errorf("%s: got %q, %v", c.encoding, got, err)
		}
	}
	for _, encoding := range []string{"latin-1", "no-such"} {
		if _, err := Encode("€", encoding, "strict"); err == nil {
			t.Errorf("%s: no error", encoding)
		}
	}
}

// FuzzRoundTrip holds that a file which opens is saved as the same bytes.
func FuzzRoundTrip(f *testing.F) {
	for _, data := range []string{"", "caf\xe9", "\xef\xbb\xbfa", "\xff\xfea\x00", "\xff\xfea", "\xfe\xff\xd8\x00", "\xff\xfe\x00\x00a\x00\x00\x00", "\x81"} {
		for _, encoding := range []string{"", "utf-16", "cp1252"} {
			f.Add([]byte(data), encoding)
		}
	}
	f.Fuzz(func(t *testing.T, data []byte, encoding string) {
		path := filepath.Join(t.TempDir(), "f")
		if err := os.WriteFile(path, data, 0o600); err != nil {
			t.Fatal(err)
		}
		file, err := Open(path, encoding)
		if err != nil && encoding != "" {
			return
		}
		if err == nil {
			err = file.Save(file.Text)
		}
		if got, _ := os.ReadFile(path); string(got) != string(data) || err != nil {
			t.Errorf("got %q, %v", got, err)
		}
	})
}
