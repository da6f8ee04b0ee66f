package pyre

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

const (
	categoryLetters = "dDsSwW"
	maxChar         = unicode.MaxRune
	lastCased       = 0x1E943
)

// class reads what follows an opening bracket.
func (t *translator) class() string {
	start := t.pos - 1
	set := charSet{flags: t.flags}
	negated := t.accept('^')
	for first := true; first || !t.accept(']'); first = false {
		if t.peek() == endOfText {
			t.failAt(start, "unterminated character set")
			return ""
		}
		t.classMember(&set)
	}
	return set.render(negated)
}

func (t *translator) classMember(set *charSet) {
	start := t.pos
	low, isChar := t.classChar(set)
	high := low
	if t.peek() == '-' && t.pos+1 < len(t.chars) && t.chars[t.pos+1] != ']' {
		t.pos++
		var endsInChar bool
		if high, endsInChar = t.classChar(set); !isChar || !endsInChar || high < low {
			t.failAt(start, "bad character range %s", t.since(start))
		}
	}
	if isChar && t.err == nil {
		set.addRange(low, high)
	}
}

// classChar reads one character, or else a category such as \d, which it adds to set.
func (t *translator) classChar(set *charSet) (char rune, isChar bool) {
	if char = t.next(); char != '\\' {
		return char, true
	}
	start := t.pos - 1
	letter := t.next()
	if oneOf(categoryLetters, letter) {
		set.addCategory(letter)
		return 0, false
	}
	return t.charEscape(start, letter), true
}

// charSet collects the members of a character class.
type charSet struct {
	flags   Flags
	members []byte
	// complements are members such as \W. They become classes of their own, since regexp2 misreads a class
	// that has a negated Unicode category and any other.
	complements []string
}

func (s *charSet) addRange(low, high rune) {
	s.members = append(s.members, quote(low)...)
	if high > low {
		s.members = append(s.members, "-"+quote(high)...)
	}
	if s.flags&IgnoreCase == 0 {
		return
	}
	limit := rune(lastCased)
	if s.flags.asciiOnly() {
		limit = unicode.MaxASCII
	}
	for char := low; char <= min(high, limit); char++ {
		for other := unicode.SimpleFold(char); other != char; other = unicode.SimpleFold(other) {
			if other <= limit && (other < low || other > high) {
				s.members = append(s.members, quote(other)...)
			}
		}
	}
}

func (s *charSet) addCategory(letter rune) {
	var ascii, full string
	switch unicode.ToLower(letter) {
	case 'd':
		ascii, full = `0-9`, `\p{Nd}`
	case 'w':
		ascii, full = `0-9A-Za-z_`, `0-9A-Za-z_\p{L}\p{N}`
	case 's':
		ascii, full = `\t-\r\x20`, `\t-\r\x1c-\x20\x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000`
	}
	if s.flags.asciiOnly() {
		full = ascii
	}
	if unicode.IsUpper(letter) {
		s.complements = append(s.complements, "[^"+full+"]")
	} else {
		s.members = append(s.members, full...)
	}
}

func (s *charSet) render(negated bool) string {
	if negated && len(s.complements) == 0 {
		return "[^" + string(s.members) + "]"
	}
	classes := slices.Clone(s.complements)
	if len(s.members) > 0 {
		classes = append(classes, "["+string(s.members)+"]")
	}
	either := strings.Join(classes, "|")
	switch {
	case negated:
		return "(?:(?!" + either + ")" + anyChar + ")"
	case len(classes) > 1:
		return "(?>" + either + ")"
	}
	return either
}

// quote writes a character so that it means itself, inside a class or outside.
func quote(char rune) string {
	if isASCIILetter(char) || char > 0xFFFF {
		return string(char)
	}
	return fmt.Sprintf(`\u%04x`, char)
}
