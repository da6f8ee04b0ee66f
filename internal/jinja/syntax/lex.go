package syntax

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"pinch/internal/py"
)

// lexer splits a template into text and tags, and applies whitespace control.
type lexer struct {
	Options
	src     string
	pos     int
	line    int
	tokens  []token
	openers []opener
	failed  bool
}

type openerKind int

// Where two openers of one length match, the earlier kind wins.
const (
	openVariable openerKind = iota
	openLineStatement
	openLineComment
	openComment
	openBlock
)

// opener is a delimiter that starts a tag, and the place where it next matches.
type opener struct {
	kind       openerKind
	text       string
	start, end int
}

// lex returns the tokens of a template. The last is the end or an error.
func lex(text string, options Options) []token {
	if strings.Contains(text, "\r") {
		text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	}
	if !options.KeepTrailingNewline {
		text = strings.TrimSuffix(text, "\n")
	}
	l := &lexer{Options: options, src: text, line: 1}
	for kind, text := range []string{l.VariableStart, l.LineStatementPrefix, l.LineCommentPrefix, l.CommentStart, l.BlockStart} {
		if text != "" {
			l.openers = append(l.openers, opener{kind: openerKind(kind), text: text, start: -1})
		}
	}
	slices.SortStableFunc(l.openers, func(a, b opener) int { return cmp.Compare(len(b.text), len(a.text)) })
	for l.pos < len(l.src) && !l.failed {
		l.textAndTag()
	}
	if !l.failed {
		if len(l.tokens) > 0 {
			l.line = l.tokens[len(l.tokens)-1].line
		}
		l.emit(tokenEOF, "")
	}
	return l.tokens
}

func (l *lexer) emit(kind tokenKind, text string) {
	l.tokens = append(l.tokens, token{kind: kind, line: l.line, text: text})
}

func (l *lexer) fail(format string, args ...any) {
	l.emit(tokenError, fmt.Sprintf(format, args...))
	l.failed = true
}

func (l *lexer) moveTo(pos int) {
	l.line += strings.Count(l.src[l.pos:pos], "\n")
	l.pos = pos
}

func (l *lexer) has(pos int, text string) bool { return strings.HasPrefix(l.src[pos:], text) }

func (l *lexer) skipSpace(pos int) int {
	return len(l.src) - len(strings.TrimLeftFunc(l.src[pos:], py.IsSpace))
}

// find returns the place of text at or after pos, or the end of the template.
func (l *lexer) find(pos int, text string) int {
	if i := strings.Index(l.src[pos:], text); i >= 0 {
		return pos + i
	}
	return len(l.src)
}

// sign returns the "-" or "+" at pos, if any, and the place after it.
func (l *lexer) sign(pos int) (byte, int) {
	if l.has(pos, "-") || l.has(pos, "+") {
		return l.src[pos], pos + 1
	}
	return 0, pos
}

func (l *lexer) textAndTag() {
	next := l.nextOpener()
	if next.start == len(l.src) {
		l.data(len(l.src), 0, false)
		return
	}
	sign, inside := l.sign(next.end)
	l.data(next.start, sign, next.kind != openVariable)
	switch next.kind {
	case openComment:
		l.moveTo(inside)
		l.comment()
	case openLineComment:
		l.moveTo(l.find(inside, "\n"))
	case openVariable:
		l.tag(tokenVariableBegin, inside, tokenVariableEnd, l.variableEnd)
	case openLineStatement:
		l.tag(tokenBlockBegin, inside, tokenBlockEnd, l.lineEnd)
	case openBlock:
		if body := l.rawStart(inside); body >= 0 {
			l.moveTo(body)
			l.raw()
		} else {
			l.tag(tokenBlockBegin, inside, tokenBlockEnd, l.blockEnd)
		}
	}
}

func (l *lexer) nextOpener() *opener {
	first := &l.openers[0]
	for i := range l.openers {
		o := &l.openers[i]
		if o.start < l.pos {
			l.locate(o)
		}
		if o.start < first.start {
			first = o
		}
	}
	return first
}

// locate finds where an opener next matches. One for a line takes the blanks before it.
func (l *lexer) locate(o *opener) {
	for at := l.find(l.pos, o.text); at < len(l.src); at = l.find(at+1, o.text) {
		o.start, o.end = at, at+len(o.text)
		if o.kind != openLineStatement && o.kind != openLineComment {
			return
		}
		o.start = l.pos + len(strings.TrimRight(l.src[l.pos:at], " \t\v"))
		before, _ := utf8.DecodeLastRuneInString(l.src[:o.start])
		if o.start == 0 || before == '\n' || o.kind == openLineComment && !py.IsSpace(before) {
			return
		}
	}
	o.start = len(l.src)
}

// data emits the text up to end, less what the tag that follows it strips.
func (l *lexer) data(end int, sign byte, isBlock bool) {
	text := l.src[l.pos:end]
	if sign == '-' {
		text = strings.TrimRightFunc(text, py.IsSpace)
	} else if sign != '+' && isBlock && l.LstripBlocks {
		lastLine := strings.LastIndexByte(text, '\n') + 1
		startsLine := lastLine > 0 || l.pos == 0 || l.src[l.pos-1] == '\n'
		if startsLine && strings.TrimLeftFunc(text[lastLine:], py.IsSpace) == "" {
			text = text[:lastLine]
		}
	}
	if text != "" {
		l.emit(tokenData, strings.ReplaceAll(text, "\n", l.NewlineSequence))
	}
	l.moveTo(end)
}

// closer returns the place after a closing delimiter at pos and the whitespace that it strips, or -1.
func (l *lexer) closer(pos int, delimiter string) int {
	if sign, at := l.sign(pos); sign != 0 && l.has(at, delimiter) {
		if sign == '-' {
			return l.skipSpace(at + len(delimiter))
		}
		return at + len(delimiter)
	}
	if !l.has(pos, delimiter) {
		return -1
	}
	if pos += len(delimiter); l.TrimBlocks && l.has(pos, "\n") {
		pos++
	}
	return pos
}

func (l *lexer) blockEnd(pos int) int { return l.closer(pos, l.BlockEnd) }

func (l *lexer) variableEnd(pos int) int { return l.plainCloser(pos, l.VariableEnd) }

// plainCloser is closer for a delimiter that knows neither "+" nor trim_blocks.
func (l *lexer) plainCloser(pos int, delimiter string) int {
	switch {
	case l.has(pos, "-") && l.has(pos+1, delimiter):
		return l.skipSpace(pos + 1 + len(delimiter))
	case l.has(pos, delimiter):
		return pos + len(delimiter)
	}
	return -1
}

// lineEnd ends a line statement, and takes the blank lines after it.
func (l *lexer) lineEnd(pos int) int {
	end := l.skipSpace(pos)
	if end == len(l.src) {
		return end
	}
	if i := strings.LastIndexByte(l.src[pos:end], '\n'); i >= 0 {
		return pos + i + 1
	}
	return -1
}

func (l *lexer) comment() {
	at := l.find(l.pos, l.CommentEnd)
	switch {
	case at < len(l.src):
		if at > l.pos && l.closer(at-1, l.CommentEnd) >= 0 {
			at--
		}
		l.moveTo(l.closer(at, l.CommentEnd))
	case l.pos < len(l.src):
		l.fail("Missing end of comment tag")
	}
}

// rawStart returns where the body starts if the tag whose inside is at pos is "raw", or else -1.
func (l *lexer) rawStart(pos int) int {
	if pos = l.skipSpace(pos); !l.has(pos, "raw") {
		return -1
	}
	return l.plainCloser(l.skipSpace(pos+len("raw")), l.BlockEnd)
}

func (l *lexer) raw() {
	for at := l.find(l.pos, l.BlockStart); at < len(l.src); at = l.find(at+1, l.BlockStart) {
		sign, inside := l.sign(at + len(l.BlockStart))
		if inside = l.skipSpace(inside); !l.has(inside, "endraw") {
			continue
		}
		if end := l.blockEnd(l.skipSpace(inside + len("endraw"))); end >= 0 {
			l.data(at, sign, true)
			l.moveTo(end)
			return
		}
	}
	if l.pos < len(l.src) {
		l.fail("Missing end of raw directive")
	}
}
