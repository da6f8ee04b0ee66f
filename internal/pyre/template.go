package pyre

import (
	"slices"
	"strconv"
	"strings"
)

// template is a replacement: literal text and groups in turn.
type template []templatePart

type templatePart struct {
	text  string
	group int // what follows the text; noGroup at the end
}

const noGroup = -1

func (t template) expand(m *Match) string {
	if len(t) == 1 {
		return t[0].text
	}
	var out strings.Builder
	for _, part := range t {
		out.WriteString(part.text)
		out.WriteString(m.Group(part.group))
	}
	return out.String()
}

func (re *Regexp) parseTemplate(text string) (template, error) {
	s := &scanner{chars: decode(text, re.bytes)}
	var parts template
	var literal strings.Builder
	for char := s.next(); char != endOfText; char = s.next() {
		group := noGroup
		if char == '\\' {
			char, group = re.templateEscape(s)
		}
		if group == noGroup {
			literal.WriteString(encode(char, re.bytes))
			continue
		}
		parts = append(parts, templatePart{literal.String(), group})
		literal.Reset()
	}
	return append(parts, templatePart{literal.String(), noGroup}), s.err
}

// templateEscape reads what follows a backslash: a character or a group.
func (re *Regexp) templateEscape(s *scanner) (char rune, group int) {
	start := s.pos - 1
	letter := s.next()
	if control, ok := controlEscape(letter); ok {
		return control, noGroup
	}
	switch {
	case letter == endOfText:
		s.failAt(start, "bad escape (end of pattern)")
	case letter == 'g':
		return 0, re.templateGroup(s)
	case oneOf(decimalDigits, letter):
		n, isGroup := s.numberEscape(start)
		if !isGroup {
			return rune(n), noGroup
		}
		if n > re.NumGroups() {
			s.failAt(start+1, "invalid group reference %d", n)
		}
		return 0, n
	case isASCIILetter(letter):
		s.failAt(start, `bad escape \%c`, letter)
	}
	// Any other escape keeps its backslash.
	s.pos = start + 1
	return '\\', noGroup
}

func (re *Regexp) templateGroup(s *scanner) int {
	if !s.accept('<') {
		s.failAt(s.pos, "missing <")
	}
	start := s.pos
	name := s.name('>')
	if isIdentifier(name) {
		group := slices.Index(re.names, name)
		if group < 0 {
			s.failAt(start, "unknown group name '%s'", name)
		}
		return group
	}
	group, err := strconv.Atoi(name)
	if err != nil || group < 0 {
		s.failAt(start, "bad character in group name '%s'", name)
	} else if group > re.NumGroups() {
		s.failAt(start, "invalid group reference %d", group)
	}
	return group
}
