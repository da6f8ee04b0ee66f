package yaml

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

func isBreak(r rune) bool { return r == '\n' || r == '\r' || r == 0x85 || r == 0x2028 || r == 0x2029 }

// mustEscape reports whether r can be written only as an escape. As in libyaml, that includes emoji.
func (e *emitter) mustEscape(r rune) bool {
	if r == '\n' || r >= ' ' && r <= '~' {
		return false
	}
	return e.ascii || r < 0xa0 || r == 0xfeff || r > 0xfffd
}

// allowed says which styles can hold a text.
type allowed struct{ plain, single, block bool }

func (e *emitter) stylesFor(text string) allowed {
	if text == "" {
		return allowed{single: true}
	}
	can := allowed{plain: !e.hasIndicator(text), single: true, block: true}
	previous := rune(0)
	for _, r := range text {
		switch {
		case e.mustEscape(r), isBreak(r) && previous == ' ':
			return allowed{}
		case r == ' ' && isBreak(previous):
			can.single = false
		case isBreak(r):
			can.plain = false
		}
		previous = r
	}
	if previous == ' ' {
		can.plain, can.block = false, false
	}
	return can
}

// hasIndicator reports whether a reader would take part of text for syntax.
func (e *emitter) hasIndicator(text string) bool {
	padded := text + " "
	for _, start := range []string{"---", "...", "- ", "? "} {
		if strings.HasPrefix(padded, start) {
			return true
		}
	}
	return strings.ContainsAny(text[:1], " #,[]{}&*!|>'\"%@`") ||
		strings.Contains(padded, ": ") || strings.Contains(text, " #") ||
		e.flowDepth > 0 && strings.ContainsAny(text, ",?[]{}:")
}

func (e *emitter) chooseStyle(n *node, simpleKey bool) byte {
	can := e.stylesFor(n.text)
	switch n.style {
	case 0:
		if can.plain && resolve(n.text) == n.tag {
			return 0
		}
		fallthrough
	case '\'':
		if can.single {
			return '\''
		}
	case '|', '>':
		if can.block && e.flowDepth == 0 && !simpleKey {
			return n.style
		}
	}
	return '"'
}

func (e *emitter) scalar(n *node, simpleKey bool) {
	style := e.chooseStyle(n, simpleKey)
	if n.tag == "!!binary" {
		e.word(n.tag)
	} else if style != 0 && n.tag != "!!str" {
		e.word("!")
	}
	e.openEnded = false
	switch style {
	case 0:
		e.word("")
		e.foldable(n.text, !simpleKey)
	case '\'':
		e.singleQuoted(n.text, !simpleKey)
	case '"':
		e.doubleQuoted(n.text, !simpleKey)
	default:
		e.blockScalar(n.text, style)
	}
}

// foldsAt reports whether the space at text[at] should become a line break.
func (e *emitter) foldsAt(text string, at int) bool {
	return e.column > e.width && at > 0 && at < len(text)-1 && text[at-1] != ' '
}

// foldable writes the body of a plain or single-quoted scalar, in which one line break reads as a space.
func (e *emitter) foldable(text string, fold bool) {
	afterBreak := false
	for at, r := range text {
		switch {
		case r == ' ' && fold && e.foldsAt(text, at) && text[at+1] != ' ':
			e.newLine()
		case isBreak(r):
			if r == '\n' && !afterBreak {
				e.lineBreak('\n')
			}
			e.lineBreak(r)
		case afterBreak:
			e.newLine()
			fallthrough
		default:
			e.writeRune(r)
		}
		afterBreak = isBreak(r)
	}
	if afterBreak {
		e.newLine()
	}
}

func (e *emitter) singleQuoted(text string, fold bool) {
	e.word("'")
	e.foldable(strings.ReplaceAll(text, "'", "''"), fold)
	e.write("'")
}

func (e *emitter) doubleQuoted(text string, fold bool) {
	e.word(`"`)
	for at, r := range text {
		switch {
		case e.mustEscape(r) || isBreak(r) || r == '"' || r == '\\':
			e.write(escape(r))
		case r == ' ' && fold && e.foldsAt(text, at):
			e.newLine()
			if text[at+1] == ' ' {
				e.write(`\`)
			}
		default:
			e.writeRune(r)
		}
	}
	e.write(`"`)
}

func escape(r rune) string {
	const named, letters = "\x00\a\b\t\n\v\f\r\x1b\"\\\u0085\u00a0\u2028\u2029", `0abtnvfre"\N_LP`
	switch at := strings.IndexRune(named, r); {
	case at >= 0:
		return `\` + string(letters[utf8.RuneCountInString(named[:at])])
	case r <= 0xff:
		return fmt.Sprintf(`\x%02X`, r)
	case r <= 0xffff:
		return fmt.Sprintf(`\u%04X`, r)
	}
	return fmt.Sprintf(`\U%08X`, r)
}

func (e *emitter) blockScalar(text string, style byte) {
	e.word(string(style) + e.blockHints(text))
	e.lineBreak('\n')
	afterBreak, indented := true, true
	for at, r := range text {
		if isBreak(r) {
			next := strings.TrimLeftFunc(text[at:], isBreak)
			if style == '>' && r == '\n' && !afterBreak && !indented && next != "" && next[0] != ' ' {
				e.lineBreak('\n')
			}
			e.lineBreak(r)
			afterBreak = true
			continue
		}
		if afterBreak {
			e.newLine()
			indented = r == ' '
		}
		if style == '>' && r == ' ' && !afterBreak && !indented && e.column > e.width && text[at+1] != ' ' {
			e.newLine()
		} else {
			e.writeRune(r)
		}
		afterBreak = false
	}
}

// blockHints returns the indentation and chomping indicators that text needs.
func (e *emitter) blockHints(text string) string {
	hints := ""
	if first, _ := utf8.DecodeRuneInString(text); first == ' ' || isBreak(first) {
		hints = strconv.Itoa(e.step)
	}
	body := strings.TrimRightFunc(text, isBreak)
	switch breaks := utf8.RuneCountInString(text[len(body):]); {
	case breaks == 0:
		return hints + "-"
	case breaks > 1 || body == "":
		e.openEnded = true
		return hints + "+"
	}
	return hints
}
