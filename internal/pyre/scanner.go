package pyre

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

const (
	endOfText     = -1
	decimalDigits = "0123456789"
	octalDigits   = "01234567"
	hexDigits     = "0123456789abcdefABCDEF"
)

// scanner reads a pattern or a template. Its first error sticks, and from then on it is at the end of the text.
type scanner struct {
	chars []rune
	pos   int
	err   error
}

func (s *scanner) failAt(pos int, format string, args ...any) {
	if s.err == nil {
		s.err = &Error{Message: fmt.Sprintf(format, args...), Position: pos}
	}
}

func (s *scanner) peek() rune {
	if s.err != nil || s.pos >= len(s.chars) {
		return endOfText
	}
	return s.chars[s.pos]
}

func (s *scanner) next() rune {
	char := s.peek()
	if char != endOfText {
		s.pos++
	}
	return char
}

func (s *scanner) accept(char rune) bool {
	if s.peek() != char {
		return false
	}
	s.pos++
	return true
}

// run reads up to limit characters of the set.
func (s *scanner) run(set string, limit int) string {
	start := s.pos
	for s.pos-start < limit && oneOf(set, s.peek()) {
		s.pos++
	}
	return s.since(start)
}

func (s *scanner) since(start int) string { return string(s.chars[start:s.pos]) }

// name reads a group's name and the character that ends it.
func (s *scanner) name(terminator rune) string {
	start := s.pos
	for s.peek() != terminator && s.peek() != endOfText {
		s.pos++
	}
	name := s.since(start)
	if name == "" {
		s.failAt(start, "missing group name")
	}
	if !s.accept(terminator) {
		s.failAt(start, "missing %c, unterminated name", terminator)
	}
	return name
}

// numberEscape reads the digits after the backslash at start: an octal character, or else a group number.
func (s *scanner) numberEscape(start int) (n int, isGroup bool) {
	s.pos = start + 1
	if digits := s.run(octalDigits, 3); len(digits) == 3 || strings.HasPrefix(digits, "0") {
		return int(s.octal(start, digits)), false
	}
	s.pos = start + 1
	n, _ = strconv.Atoi(s.run(decimalDigits, 2))
	return n, true
}

func (s *scanner) octal(start int, digits string) rune {
	n, _ := strconv.ParseInt(digits, 8, 32)
	if n > 0o377 {
		s.failAt(start, `octal escape value \%s outside of range 0-0o377`, digits)
	}
	return rune(n)
}

// controlEscape returns what \n and its kin stand for.
func controlEscape(letter rune) (rune, bool) {
	if i := strings.IndexRune(`abfnrtv\`, letter); i >= 0 {
		return rune("\a\b\f\n\r\t\v\\"[i]), true
	}
	return 0, false
}

func oneOf(set string, char rune) bool { return char >= 0 && strings.ContainsRune(set, char) }

func isASCIILetter(char rune) bool { return char <= unicode.MaxASCII && unicode.IsLetter(char) }

func isIdentifier(name string) bool {
	for i, char := range name {
		if char != '_' && !unicode.IsLetter(char) && (i == 0 || !unicode.IsDigit(char)) {
			return false
		}
	}
	return name != ""
}
