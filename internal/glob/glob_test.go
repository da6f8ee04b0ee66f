package glob

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestMatchCase(t *testing.T) {
	// Python's fnmatchcase chose the matches.
	names := []string{"", "a", "b", "ab", "a/b", "abcab", "-", "]", "!", "[", "[a", "é", "\\a", "A", "^"}
	for pattern, want := range map[string]string{
		"":      ";",
		"*":     ";a;b;ab;a/b;abcab;-;];!;[;[a;é;\\a;A;^;",
		"?":     "a;b;-;];!;[;é;A;^;",
		"a*b":   "ab;a/b;abcab;",
		"*ab":   "ab;abcab;",
		"**a*":  "a;ab;a/b;abcab;[a;\\a;",
		"[ab]":  "a;b;",
		"[!a]":  "b;-;];!;[;é;A;^;",
		"[^a]":  "a;^;",
		"[a-b]": "a;b;",
		"[b-a]": "",
		"[a-]":  "a;-;",
		"[]]":   "];",
		"[!]]":  "a;b;-;!;[;é;A;^;",
		"[!]":   "",
		"[":     "[;",
		"[a":    "[a;",
		"\\a":   "\\a;",
		"[à-ü]": "é;",
		"[--b]": "a;b;-;];[;A;^;",
	} {
		got := ""
		for _, name := range names {
			if MatchCase(pattern, name) {
				got += name + ";"
			}
		}
		if got != want {
			t.Errorf("%q matches %q, want %q", pattern, got, want)
		}
	}
}

func TestManyStarsEnd(t *testing.T) {
	if MatchCase(strings.Repeat("*a", 100)+"b", strings.Repeat("a", 1000)) {
		t.Error("it matched")
	}
}

func TestExpand(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"a/1.conf", "a/.h.conf", "a/2.txt", "b/1.conf", ".c/1.conf", "top"} {
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, nil, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	// Python's glob.glob found the paths.
	for pattern, want := range map[string]string{
		"":          "",
		"*":         "a b top",
		"*/":        "a/ b/",
		"*/*.conf":  "a/1.conf b/1.conf",
		"a/.*":      "a/.h.conf",
		".*/1.conf": ".c/1.conf",
		"*/2.txt":   "a/2.txt",
		"./[ab]/1*": "./a/1.conf ./b/1.conf",
		"top":       "top",
		"top/":      "",
		"top/*":     "",
		"none/*":    "",
		"a/":        "a/",
	} {
		if got := filepath.ToSlash(strings.Join(Expand(pattern), " ")); got != want {
			t.Errorf("%q finds %q, want %q", pattern, got, want)
		}
	}
}
