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

// Diff returns the unified diff of two contents that differ, or a sentence if one is binary or very large,
// and whether they differ in more than is tolerated.
func (t Tolerance) Diff(before, after *Content, nameBefore, nameAfter string) (changes string, matters bool, err error) {
	old, oldBinary, err := textOf(before)
	if err != nil {
		return "", false, err
	}
	next, nextBinary, err := textOf(after)
	switch {
	case err != nil:
		return "", false, err
	case oldBinary && nextBinary:
		return "Replace binary file", true, nil
	case oldBinary:
		return "Replace binary file with text file", true, nil
	case nextBinary:
		return "Replace text file with binary file", true, nil
	case max(len(old), len(next)) > diffLimit:
		return "Replace text file (over 8 MiB, too large for a diff)", true, nil
	}
	oldLines, nextLines := diff.Lines(textedit.Printable(old)), diff.Lines(textedit.Printable(next))
	matters = !t.Tolerates() || !slices.Equal(t.essence(oldLines), t.essence(nextLines))
	return diff.Unified(oldLines, nextLines, nameBefore, nameAfter), matters, nil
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

// essence returns lines without what is tolerated. As in Salt, any tolerance includes that of order.
func (t Tolerance) essence(lines []string) (kept []string) {
	marks := value.Strings(t.CommentCharacters)
	for _, line := range lines {
		for _, mark := range marks {
			line, _, _ = strings.Cut(line, mark)
		}
		if t.Whitespace {
			line = strings.TrimSpace(line)
		}
		if line != "" {
			kept = append(kept, line)
		}
	}
	slices.Sort(kept)
	return kept
}
