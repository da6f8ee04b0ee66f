package pyre

import (
	"math"
	"strconv"
	"strings"
)

const (
	anyChar  = `(?s:.)`
	maxDepth = 500
)

// translator rewrites a Python pattern in regexp2's dialect. It applies every flag itself and names no group,
// since .NET scopes flags, folds case and numbers named groups in other ways than Python.
type translator struct {
	scanner
	flags Flags
	names []string // by group number
	open  []int    // the groups that have not been closed yet
	depth int
	// conditions holds the position of each test of a group, by its number, which may be of a later group.
	conditions map[int]int
}

func translate(pattern string, flags Flags) (translated string, names []string, err error) {
	t := &translator{flags: flags, names: []string{""}, conditions: map[int]int{}}
	t.chars = decode(pattern, flags&Bytes != 0)
	translated = t.alternatives()
	if t.peek() != endOfText {
		t.failAt(t.pos, "unbalanced parenthesis")
	}
	for group, pos := range t.conditions {
		if group >= len(t.names) {
			t.failAt(pos, "invalid group reference %d", group)
		}
	}
	return translated, t.names, t.err
}

func (t *translator) alternatives() string {
	branches := []string{t.sequence(t.depth == 0)}
	for t.accept('|') {
		branches = append(branches, t.sequence(false))
	}
	return strings.Join(branches, "|")
}

// itemKind says whether a quantifier may follow an item.
type itemKind int

const (
	nothing itemKind = iota // a comment or global flags
	anchor
	atom
	repeated
)

// sequence reads up to a | or a closing parenthesis. Global flags may only lead the first sequence of a pattern.
func (t *translator) sequence(first bool) string {
	var items []string
	last := nothing
	for t.skipLayout(); t.peek() != endOfText && !oneOf("|)", t.peek()); t.skipLayout() {
		start := t.pos
		bounds, ok := t.quantifier()
		switch {
		case !ok:
			if item, kind := t.item(first && len(items) == 0); kind != nothing {
				items, last = append(items, item), kind
			}
		case last == repeated:
			t.failAt(start, "multiple repeat")
		case last != atom:
			t.failAt(start, "nothing to repeat")
		default:
			items[len(items)-1], last = t.repeat(items[len(items)-1]+bounds), repeated
		}
	}
	return strings.Join(items, "")
}

func (t *translator) skipLayout() {
	for t.flags&Verbose != 0 {
		t.run(" \t\n\r\v\f", math.MaxInt)
		if !t.accept('#') {
			return
		}
		t.skipPast('\n')
	}
}

// skipPast skips a comment, in which a backslash hides the next character.
func (t *translator) skipPast(terminator rune) (found bool) {
	for char := t.next(); char != endOfText; char = t.next() {
		if char == terminator {
			return true
		}
		if char == '\\' {
			t.next()
		}
	}
	return false
}

// quantifier reads *, +, ? or bounds in braces. Braces around anything else are literal.
func (t *translator) quantifier() (string, bool) {
	if symbol := t.run("*+?", 1); symbol != "" {
		return symbol, true
	}
	start := t.pos
	if !t.accept('{') {
		return "", false
	}
	low := t.run(decimalDigits, math.MaxInt)
	high, comma := low, t.accept(',')
	if comma {
		high = t.run(decimalDigits, math.MaxInt)
	}
	if (low == "" && !comma) || !t.accept('}') {
		t.pos = start
		return "", false
	}
	if least := t.bound(low); high != "" && t.bound(high) < least {
		t.failAt(start+1, "min repeat greater than max repeat")
	}
	return "{0" + low + "," + high + "}", true
}

func (t *translator) bound(digits string) int64 {
	n, err := strconv.ParseInt("0"+digits, 10, 32)
	if err != nil {
		t.failAt(t.pos, "the repetition number is too large")
	}
	return n
}

// repeat reads the mark that makes a repetition lazy or possessive.
func (t *translator) repeat(greedy string) string {
	switch {
	case t.accept('?'):
		return greedy + "?"
	case t.accept('+'):
		return "(?>" + greedy + ")"
	}
	return greedy
}

func (t *translator) item(atStart bool) (string, itemKind) {
	switch char := t.next(); char {
	case '(':
		return t.group(atStart)
	case '[':
		return t.class(), atom
	case '\\':
		return t.escape()
	case '.':
		return t.ifFlag(DotAll, anyChar, "."), atom
	case '^':
		return t.ifFlag(Multiline, "(?m:^)", `\A`), anchor
	case '$':
		return t.ifFlag(Multiline, "(?m:$)", `\Z`), anchor
	default:
		return t.literal(char), atom
	}
}

func (t *translator) ifFlag(flag Flags, with, without string) string {
	if t.flags&flag != 0 {
		return with
	}
	return without
}

func (t *translator) literal(char rune) string {
	if t.flags&IgnoreCase == 0 {
		return quote(char)
	}
	set := charSet{flags: t.flags}
	set.addRange(char, char)
	return set.render(false)
}

func (t *translator) escape() (string, itemKind) {
	start := t.pos - 1
	set := charSet{flags: t.flags}
	switch letter := t.next(); {
	case letter == 'A':
		return `\A`, anchor
	case letter == 'Z':
		return `\z`, anchor
	case letter == 'b' || letter == 'B':
		set.addCategory('w')
		form := `(?:(?<=W)(?!W)|(?<!W)(?=W))`
		if letter == 'B' {
			form = `(?:(?<=W)(?=W)|(?<!W)(?!W)(?!\A\z))`
		}
		return strings.ReplaceAll(form, "W", set.render(false)), anchor
	case oneOf(categoryLetters, letter):
		set.addCategory(letter)
		return set.render(false), atom
	case oneOf(decimalDigits, letter):
		n, isGroup := t.numberEscape(start)
		if !isGroup {
			return t.literal(rune(n)), atom
		}
		if n >= len(t.names) {
			t.failAt(start+1, "invalid group reference %d", n)
		}
		return t.backReference(n, start), atom
	default:
		return t.literal(t.charEscape(start, letter)), atom
	}
}

// charEscape reads the rest of an escape that stands for one character.
func (t *translator) charEscape(start int, letter rune) rune {
	if control, ok := controlEscape(letter); ok {
		return control
	}
	text := t.flags&Bytes == 0
	switch {
	case letter == endOfText:
		t.failAt(start, "bad escape (end of pattern)")
	case letter == 'x':
		return t.hexEscape(start, 2)
	case letter == 'u' && text:
		return t.hexEscape(start, 4)
	case letter == 'U' && text:
		return t.hexEscape(start, 8)
	case letter == 'N' && text:
		t.failAt(start, `Pinch does not support \N{name}`)
	case oneOf(octalDigits, letter):
		return t.octal(start, string(letter)+t.run(octalDigits, 2))
	case isASCIILetter(letter) || oneOf(decimalDigits, letter):
		t.failAt(start, `bad escape \%c`, letter)
	}
	return letter
}

func (t *translator) hexEscape(start, length int) rune {
	digits := t.run(hexDigits, length)
	n, _ := strconv.ParseInt(digits, 16, 64)
	if len(digits) < length {
		t.failAt(start, "incomplete escape %s", t.since(start))
	} else if n > maxChar {
		t.failAt(start, "bad escape %s", t.since(start))
	}
	return rune(n)
}
