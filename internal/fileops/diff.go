package fileops

import (
	"slices"
	"strings"

	"pinch/internal/diff"
	"pinch/internal/textedit"
	"pinch/internal/textenc"
	"pinch/internal/value"
)

// The texts that stand in for a diff that must not be shown.
const (
	HiddenDiff     = "<show_changes=False>"
	ObfuscatedDiff = "<Obfuscated Template>"
)

// diffLimit bounds the memory that a diff takes.
const diffLimit = 8 << 20

// Diff returns the unified diff of two contents that differ, or a sentence if one is binary or very large.
func Diff(before, after *Content, nameBefore, nameAfter string) (string, error) {
	old, oldBinary, err := textOf(before)
	if err != nil {
		return "", err
	}
	next, nextBinary, err := textOf(after)
	switch {
	case err != nil:
		return "", err
	case oldBinary && nextBinary:
		return "Replace binary file", nil
	case oldBinary:
		return "Replace binary file with text file", nil
	case nextBinary:
		return "Replace text file with binary file", nil
	case max(len(old), len(next)) > diffLimit:
		return "Replace text file (over 8 MiB, too large for a diff)", nil
	}
	return diff.Unified(diff.Lines(textedit.Printable(old)), diff.Lines(textedit.Printable(next)), nameBefore, nameAfter), nil
}

func textOf(c *Content) (text string, binary bool, err error) {
	data, err := c.head(textedit.SniffSize)
	if binary = textenc.IsBinary(data); !binary && len(data) == textedit.SniffSize {
		data, err = c.head(diffLimit + 1)
	}
	return string(data), binary, err
}

// Tolerance holds the arguments that say which changes of a file should not set off other states.
type Tolerance struct {
	Ordering          bool        `salt:"ignore_ordering,default=False"`
	Whitespace        bool        `salt:"ignore_whitespace,default=False"`
	CommentCharacters value.Value `salt:"ignore_comment_characters,default=None"`
}

// Tolerates reports whether anything is to be tolerated.
func (t Tolerance) Tolerates() bool {
	return t.Ordering || t.Whitespace || value.Truth(t.CommentCharacters)
}

// Matters reports whether a diff holds more than is tolerated. As in Salt, any tolerance includes that of order.
func (t Tolerance) Matters(changes string) bool {
	if !t.Tolerates() || !strings.HasPrefix(changes, "--- ") {
		return changes != ""
	}
	sides := map[byte][]string{}
	for _, line := range diff.Lines(changes)[2:] {
		text := line[1:]
		for _, mark := range value.Strings(t.CommentCharacters) {
			text, _, _ = strings.Cut(text, mark)
		}
		if t.Whitespace {
			text = strings.TrimSpace(text)
		}
		if text != "" {
			sides[line[0]] = append(sides[line[0]], text)
		}
	}
	slices.Sort(sides['+'])
	slices.Sort(sides['-'])
	return !slices.Equal(sides['+'], sides['-'])
}
