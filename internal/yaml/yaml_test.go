package yaml

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pinch/internal/value"
)

func TestErrorsGiveTheLineOfTheFault(t *testing.T) {
	for text, want := range map[string]string{
		"a:\n  b: 1\n\tc: 2\n":            "line 3: found a tab character that violates indentation",
		"a:\n\t- b\n":                     "line 2: Illegal tab character",
		"a: `b`":                          "line 1: found character '`' that cannot start any token",
		"a:\u00a0b\nc: d":                 "line 2: mapping values are not allowed in this context; line 1 has a no-break space",
		"a: 1\nb:\n    c: 1\n  d: 2\n":    "line 4: did not find expected key (while parsing a block mapping that starts on line 1)",
		"a: 1\nb: c: d\n":                 "line 2: mapping values are not allowed in this context",
		"a: 1\nb: 2\na: 3\n":              "line 3: found conflicting ID 'a'",
		"a: 1\n\nb: *c\n":                 "line 3: unknown anchor 'c'",
		"a: 1\nb: &b [*b]\n":              "line 2: alias 'b' is used inside its own anchor",
		"a: 1\n---\nb: 1\n":               "line 2: expected a single document",
		"a: 1\nb: \x1b\n":                 "line 2: unacceptable character #x001b",
		"# caf\xe9\na: |\n  x\n  \xe9\n":  "line 4: byte 0xe9 is not valid UTF-8",
		"a: 1\nb: {{ c }}\n":              "line 2: found unacceptable key {'c': None}",
		"a: 1" + strings.Repeat("0", 5e3): "line 1: an integer is longer than the limit",
	} {
		if _, err := Load(text); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("Load(%.40q) gave %v, want %s", text, err, want)
		}
	}
}

func TestAliasesCannotMultiplyWithoutEnd(t *testing.T) {
	text := "l0: &l0 x\n"
	for level := 1; level <= 9; level++ {
		text += fmt.Sprintf("l%d: &l%d [%s]\n", level, level, strings.Repeat(fmt.Sprintf("*l%d, ", level-1), 9))
	}
	if _, err := Load(text); err == nil || !strings.Contains(err.Error(), "limit of 5000000 values") {
		t.Errorf("got %v, want a refusal that names the limit", err)
	}
}

func TestLoadFileTakesWhatEditorsSave(t *testing.T) {
	path := filepath.Join(t.TempDir(), "minion")
	for content, want := range map[string]string{
		"\xef\xbb\xbfa:\té\r\n":            "{'a': 'é'}",
		"\xff\xfea\x00:\x00 \x00\xe9\x00":  "{'a': 'é'}",
		"\xfe\xff\x00a\x00:\x00 \x00\xe9":  "{'a': 'é'}",
		"# caf\xe9\na: é # \xff\n":         "{'a': 'é'}",
		"b: 1\na: caf\xe9\n":               path + ", line 2: byte 0xe9 is not valid UTF-8; save the file as UTF-8",
		"a\x00:\x00 \x001\x00":             path + ", line 1: the file looks like UTF-16 without a byte order mark; save it as UTF-8",
		"\xff\xfe\n\x00\x00\xd8a\x00":      path + ", line 2: the UTF-16 text has half of a surrogate pair",
		"\xff\xfe\x00\x00a\x00\x00\x00":    path + ", line 1: the file is in UTF-32; save it as UTF-8",
		"\xff\xfea\x00:\x00 \x001\x00\n":   path + ", line 1: the UTF-16 text ends in the middle of a character",
		"\xff\xfe\x3d\xd8\x00\xde\x0a\x00": "'😀'",
	} {
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		loaded, err := LoadFile(path)
		got := value.Repr(loaded)
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%q:\n got %s\nwant %s", content, got, want)
		}
	}
}

// FuzzLoad checks that no text crashes the loader, and that any string comes back from a dump unchanged.
func FuzzLoad(f *testing.F) {
	for _, seed := range []string{"a: &x [1, {b: c?d}]\ne: {<<: {f: *x}}", "- |\n  x\n- \"\\/\" # \xe9", "!!set {0x1F, 1:30.5}", " a\n\n'b' "} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if loaded, err := Load(text); err == nil {
			_, _ = Dump(loaded, DumpOptions{})
		}
		valid := value.Str(strings.ToValidUTF8(text, "?"))
		original := value.DictOf(valid, value.ListOf(valid))
		for _, layout := range []Layout{Block, Flow} {
			dumped, _ := Dump(original, DumpOptions{Layout: layout, Width: 10})
			if back, err := Load(dumped); err != nil || !value.Equal(back, original) {
				t.Errorf("%q came back from %q as %s, %v", valid, dumped, value.Repr(back), err)
			}
		}
	})
}
