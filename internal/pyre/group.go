package pyre

import (
	"slices"
	"strconv"
	"unicode"
)

const flagLetters = "aiLmsux"

// group reads what follows an opening parenthesis.
func (t *translator) group(atStart bool) (string, itemKind) {
	start := t.pos - 1
	t.depth++
	defer func() { t.depth-- }()
	if t.depth > maxDepth {
		t.failAt(start, "groups are nested too deeply")
	}
	if !t.accept('?') {
		return t.capture(start, ""), atom
	}
	switch mark := t.next(); {
	case oneOf(":=!>", mark):
		return "(?" + string(mark) + t.body(start), atom
	case mark == '<' && oneOf("=!", t.peek()):
		return "(?<" + t.run("=!", 1) + t.body(start), atom
	case mark == 'P' && t.accept('<'):
		return t.capture(start, t.newGroupName()), atom
	case mark == 'P' && t.accept('='):
		pos := t.pos
		return t.backReference(t.namedGroup(t.name(')'), pos), pos), atom
	case mark == '(':
		return t.conditional(start), atom
	case mark == '#':
		if !t.skipPast(')') {
			t.failAt(start, "missing ), unterminated comment")
		}
	case oneOf(flagLetters+"-", mark):
		t.pos--
		return t.flagGroup(start, atStart)
	case mark == endOfText || (oneOf("<P", mark) && t.next() == endOfText):
		t.failAt(t.pos, "unexpected end of pattern")
	default:
		t.failAt(start+1, "unknown extension %s", t.since(start+1))
	}
	return "", nothing
}

// body reads the inside of the group that opens at start, and its closing parenthesis.
func (t *translator) body(start int) string { return t.alternatives() + t.closing(start) }

func (t *translator) closing(start int) string {
	if !t.accept(')') {
		t.failAt(start, "missing ), unterminated subpattern")
	}
	return ")"
}

func (t *translator) capture(start int, name string) string {
	t.open = append(t.open, len(t.names))
	t.names = append(t.names, name)
	body := t.body(start)
	t.open = t.open[:len(t.open)-1]
	return "(" + body
}

func (t *translator) newGroupName() string {
	pos := t.pos
	name := t.name('>')
	if !isIdentifier(name) {
		t.failAt(pos, "bad character in group name '%s'", name)
	} else if earlier := slices.Index(t.names, name); earlier >= 0 {
		t.failAt(pos, "redefinition of group name '%s' as group %d; was group %d", name, len(t.names), earlier)
	}
	return name
}

func (t *translator) namedGroup(name string, pos int) int {
	group := slices.Index(t.names, name)
	if !isIdentifier(name) {
		t.failAt(pos, "bad character in group name '%s'", name)
	} else if group < 0 {
		t.failAt(pos, "unknown group name '%s'", name)
	}
	return group
}

func (t *translator) backReference(group, pos int) string {
	if slices.Contains(t.open, group) {
		t.failAt(pos, "cannot refer to an open group")
	}
	return t.ifFlag(IgnoreCase, "(?i:", "(?:") + `\k<` + strconv.Itoa(group) + ">)"
}

// conditional reads (?(group)yes|no).
func (t *translator) conditional(start int) string {
	pos := t.pos
	name := t.name(')')
	group, err := strconv.Atoi(name)
	if err != nil || group < 0 {
		group = t.namedGroup(name, pos)
	} else if group == 0 {
		t.failAt(pos, "bad group number")
	}
	t.conditions[group] = pos
	yes, no := t.sequence(false), ""
	if t.accept('|') {
		no = t.sequence(false)
	}
	if t.peek() == '|' {
		t.failAt(t.pos, "conditional backref with more than two branches")
	}
	return "(?(" + strconv.Itoa(group) + ")(?:" + yes + ")|(?:" + no + ")" + t.closing(start)
}

// flagGroup reads (?flags) or (?on-off:...).
func (t *translator) flagGroup(start int, atStart bool) (string, itemKind) {
	on, off := t.inlineFlags(), Flags(0)
	if t.accept(')') {
		if !atStart {
			t.failAt(start, "global flags not at the start of the expression")
		}
		t.flags |= on
		return "", nothing
	}
	expected := "-, : or )"
	if t.accept('-') {
		if off, expected = t.inlineFlags(), ":"; off == 0 {
			expected = "flag"
		}
	}
	switch {
	case unicode.IsLetter(t.peek()):
		t.failAt(t.pos, "unknown flag")
	case expected == "flag" || t.peek() != ':':
		t.failAt(t.pos, "missing %s", expected)
	case off&(ASCII|Unicode|Locale) != 0:
		t.failAt(t.pos, "bad inline flags: cannot turn off flags 'a', 'u' and 'L'")
	case on&off != 0:
		t.failAt(t.pos, "bad inline flags: flag turned on and off")
	}
	t.next()
	if on&Unicode != 0 {
		off |= ASCII
	}
	outer := t.flags
	t.flags = (outer | on) &^ off
	body := t.body(start)
	t.flags = outer
	return "(?:" + body, atom
}

func (t *translator) inlineFlags() Flags {
	var flags Flags
	for oneOf(flagLetters, t.peek()) {
		flag, _ := flagNamed(string(t.next()))
		flags |= flag
	}
	return flags
}
