package pyre

import (
	"unicode/utf8"

	"pinch/internal/value"
)

// Match is one match and its groups. Group 0 is the whole match.
type Match struct {
	re      *Regexp
	text    string
	spans   []span
	endChar int
}

// span holds the byte offsets of a group, or -1 and -1 if it took no part.
type span struct{ start, end int }

// Group returns the text of a group, or "" if it took no part.
func (m *Match) Group(group int) string {
	if group < 0 || group >= len(m.spans) || m.spans[group].start < 0 {
		return ""
	}
	return m.text[m.spans[group].start:m.spans[group].end]
}

// Groups is Python's match.groups(), with None for a group that took no part.
func (m *Match) Groups() value.Tuple {
	groups := make(value.Tuple, m.re.NumGroups())
	for i := range groups {
		groups[i] = m.groupValue(i + 1)
	}
	return groups
}

func (m *Match) groupValue(group int) value.Value {
	if m.spans[group].start < 0 {
		return value.None
	}
	return value.Str(m.Group(group))
}

// subject is a text as the characters that regexp2 wants, with a cursor that maps them back to bytes.
type subject struct {
	text           string
	chars          []rune
	atChar, atByte int
}

// A byte that is not UTF-8 becomes a lone surrogate, as with Python's surrogateescape. No valid text has those.
const strayByte = 0xDC00

func newSubject(text string, bytes bool) *subject {
	return &subject{text: text, chars: decode(text, bytes)}
}

func decode(text string, bytes bool) []rune {
	chars := make([]rune, 0, len(text))
	for i := 0; i < len(text); {
		char, size := rune(text[i]), 1
		if char >= utf8.RuneSelf && !bytes {
			if char, size = utf8.DecodeRuneInString(text[i:]); size == 1 {
				char = strayByte + rune(text[i])
			}
		}
		chars = append(chars, char)
		i += size
	}
	return chars
}

// encode is the inverse of decode for one character.
func encode(char rune, bytes bool) string {
	if bytes || !utf8.ValidRune(char) {
		return string([]byte{byte(char)})
	}
	return string(char)
}

func (s *subject) offset(char int) int {
	if len(s.chars) == len(s.text) {
		return char
	}
	for ; s.atChar < char; s.atChar++ {
		s.atByte += max(1, utf8.RuneLen(s.chars[s.atChar]))
	}
	for ; s.atChar > char; s.atChar-- {
		s.atByte -= max(1, utf8.RuneLen(s.chars[s.atChar-1]))
	}
	return s.atByte
}
