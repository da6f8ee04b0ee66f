//go:build linux

package files_test

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf16"
)

// form is one way in which a file can hold a text.
type form struct {
	name   string
	encode func(text string) string
}

func utf16LE(text string) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune("\uFEFF" + text)) {
		data = append(data, byte(unit), byte(unit>>8))
	}
	return string(data)
}

func crlf(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }

func TestEditsKeepWhatTheyDoNotTouch(t *testing.T) {
	const before = "a=1\ncafé\n#b=2\n"
	forms := []form{
		{"latin1", func(text string) string { return strings.ReplaceAll(text, "é", "\xe9") }},
		{"crlf", crlf},
		{"bom", func(text string) string { return "\uFEFF" + text }},
		{"utf16", func(text string) string { return utf16LE(crlf(text)) }},
	}
	cases := []struct {
		edit
		after string
	}{
		{edit{"replace", "pattern: '^a=.*$', repl: a=2"}, "a=2\ncafé\n#b=2\n"},
		{edit{"replace", "pattern: ^z, repl: c=3, append_if_not_found: True"}, before + "c=3\n"},
		{edit{"append", `text: "c\nd"`}, before + "c\nd\n"},
		{edit{"append", `text: "c (d)*", ignore_whitespace: False`}, before + "c (d)*\n"},
		{edit{"prepend", "text: top"}, "top\n" + before},
		{edit{"line", "mode: ensure, after: ^a, content: x"}, "a=1\nx\ncafé\n#b=2\n"},
		{edit{"blockreplace", "marker_start: <, marker_end: '>', content: x, prepend_if_not_found: True"}, "<\nx\n>\n" + before},
		{edit{"comment", "regex: ^a=1$"}, "#" + before},
		{edit{"uncomment", "regex: b=2$"}, "a=1\ncafé\nb=2\n"},
		{edit{"keyvalue", "key_values: {a: 2, c: 3}, append_if_not_found: True"}, "a=2\ncafé\n#b=2\nc=3\n"},
	}
	m := newMinion(t)
	edits, wanted := map[string]edit{}, map[string]string{}
	for _, f := range forms {
		for i, c := range cases {
			path := m.write(fmt.Sprint(f.name, "-", c.function, i), f.encode(before))
			edits[path], wanted[path] = c.edit, f.encode(c.after)
		}
	}
	m.apply(edits)
	if again := m.apply(edits); strings.Contains(again, `"diff"`) {
		t.Errorf("the second run changed something:\n%s", again)
	}
	for path, want := range wanted {
		wantContent(t, path, want)
	}
}

func TestReplaceKeepsAStrayByteAndABackup(t *testing.T) {
	m := newMinion(t)
	path := m.write("f", "caf\xe9\na=1\n")
	run(t, m.command("file.replace", path, "pattern=a=1", "repl=a=2"))
	wantContent(t, path, "caf\xe9\na=2\n")
	wantContent(t, path+".bak", "caf\xe9\na=1\n")
}

func TestAnOpenLastLineIsEndedBeforeAnotherIsAdded(t *testing.T) {
	m := newMinion(t)
	pair, block := m.write("pair", "a=1"), m.write("block", "a=1")
	m.apply(map[string]edit{
		pair:  {"keyvalue", "key: b, value: 2, append_if_not_found: True"},
		block: {"blockreplace", "marker_start: <, marker_end: '>', content: x, insert_after_match: a"},
	})
	wantContent(t, pair, "a=1\nb=2\n")
	wantContent(t, block, "a=1\n<\nx\n>\n")
}
