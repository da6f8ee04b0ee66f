package syntax

import (
	"math/big"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"pinch/internal/py"
	"pinch/internal/value"
)

// tag emits the tokens of a statement or expression. A closing delimiter counts only outside brackets.
func (l *lexer) tag(begin tokenKind, inside int, end tokenKind, closer func(pos int) int) {
	l.emit(begin, "")
	l.moveTo(inside)
	var brackets []byte
	for !l.failed {
		if after := closer(l.pos); after >= 0 && len(brackets) == 0 {
			l.emit(end, "")
			l.moveTo(after)
			return
		}
		if l.pos == len(l.src) {
			return
		}
		switch r, _ := utf8.DecodeRuneInString(l.src[l.pos:]); {
		case py.IsSpace(r):
			l.moveTo(l.skipSpace(l.pos))
		case r >= '0' && r <= '9':
			l.number()
		case isNameRune(r):
			l.name()
		case r == '"' || r == '\'':
			l.str()
		default:
			brackets = l.operator(brackets)
		}
	}
}

func isNameRune(r rune) bool {
	return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) || r >= utf8.RuneSelf && unicode.IsMark(r)
}

func (l *lexer) name() {
	end := len(l.src) - len(strings.TrimLeftFunc(l.src[l.pos:], isNameRune))
	l.emit(tokenName, l.src[l.pos:end])
	l.pos = end
}

func (l *lexer) unexpectedChar() {
	r, _ := utf8.DecodeRuneInString(l.src[l.pos:])
	l.fail("unexpected char %s at %d", quote(string(r)), utf8.RuneCountInString(l.src[:l.pos]))
}

// operator emits an operator, and returns the closing brackets that are due after it.
func (l *lexer) operator(due []byte) []byte {
	text := l.src[l.pos:min(l.pos+2, len(l.src))]
	switch text {
	case "//", "**", "==", "!=", ">=", "<=":
	default:
		text = text[:1]
	}
	if i := strings.Index("([{", text); i >= 0 {
		due = append(due, ")]}"[i])
	} else if strings.Contains(")]}", text) {
		if len(due) == 0 {
			l.fail("unexpected '%s'", text)
			return nil
		}
		if want := due[len(due)-1]; want != text[0] {
			l.fail("unexpected '%s', expected '%c'", text, want)
			return nil
		}
		due = due[:len(due)-1]
	} else if len(text) == 1 && !strings.Contains("+-/*%~<>=.:|,;", text) {
		l.unexpectedChar()
		return nil
	}
	l.emit(tokenOperator, text)
	l.pos += len(text)
	return due
}

const decimalDigits = "0123456789"

// digits returns the end of a run of digits at pos, each of which may follow one underscore.
func (l *lexer) digits(pos int, alphabet string) int {
	for {
		next := pos
		if l.has(next, "_") {
			next++
		}
		if next == len(l.src) || strings.IndexByte(alphabet, l.src[next]) < 0 {
			return pos
		}
		pos = next + 1
	}
}

func (l *lexer) isDigit(pos int) bool {
	return pos < len(l.src) && l.src[pos] >= '0' && l.src[pos] <= '9'
}

// floatEnd returns the end of a float at the current place, or -1. After a dot, "0.1" is two indexes.
func (l *lexer) floatEnd() int {
	whole := l.digits(l.pos, decimalDigits)
	end := whole
	if l.has(end, ".") && l.isDigit(end+1) {
		end = l.digits(end+1, decimalDigits)
	}
	if l.has(end, "e") || l.has(end, "E") {
		if _, exponent := l.sign(end + 1); l.isDigit(exponent) {
			end = l.digits(exponent, decimalDigits)
		}
	}
	if end == whole || l.pos > 0 && l.src[l.pos-1] == '.' {
		return -1
	}
	return end
}

func (l *lexer) integerEnd() int {
	if l.src[l.pos] != '0' {
		return l.digits(l.pos, decimalDigits)
	}
	alphabet := ""
	switch strings.ToLower(l.src[l.pos:min(l.pos+2, len(l.src))]) {
	case "0b":
		alphabet = "01"
	case "0o":
		alphabet = "01234567"
	case "0x":
		alphabet = decimalDigits + "abcdefABCDEF"
	}
	if alphabet != "" && l.digits(l.pos+2, alphabet) > l.pos+2 {
		return l.digits(l.pos+2, alphabet)
	}
	return l.digits(l.pos, "0")
}

func (l *lexer) number() {
	if end := l.floatEnd(); end >= 0 {
		f, _ := strconv.ParseFloat(strings.ReplaceAll(l.src[l.pos:end], "_", ""), 64) // too large is infinity
		l.tokens = append(l.tokens, token{kind: tokenFloat, line: l.line, number: value.Float(f)})
		l.pos = end
		return
	}
	end := l.integerEnd()
	if end-l.pos > py.MaxDigits {
		l.fail("%v", py.LimitError("an integer", py.MaxDigits, "digits"))
		return
	}
	n, _ := new(big.Int).SetString(strings.ReplaceAll(l.src[l.pos:end], "_", ""), 0)
	l.tokens = append(l.tokens, token{kind: tokenInteger, line: l.line, number: value.FromBig(n)})
	l.pos = end
}

func (l *lexer) str() {
	for i := l.pos + 1; i < len(l.src); i++ {
		switch l.src[i] {
		case '\\':
			i++
		case l.src[l.pos]:
			text, err := py.Unescape(strings.ReplaceAll(l.src[l.pos+1:i], "\n", l.NewlineSequence))
			if err != nil {
				l.fail("%v", err)
				return
			}
			l.emit(tokenString, text)
			l.moveTo(i + 1)
			return
		}
	}
	l.unexpectedChar()
}
