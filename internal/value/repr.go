package value

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// String is Python's str(v). A type of another package may have a String method.
func String(v Value) string {
	switch v := v.(type) {
	case Str:
		return string(v)
	case DateTime:
		if v.Nanosecond() < 1000 {
			return v.Format("2006-01-02 15:04:05")
		}
		return v.Format("2006-01-02 15:04:05.000000")
	case fmt.Stringer:
		return v.String()
	}
	return Repr(v)
}

// Repr is Python's repr(v). A type of another package may have a Repr method.
func Repr(v Value) string {
	var p printer
	p.print(v)
	return p.String()
}

type printer struct {
	strings.Builder
	open []Value // the containers being printed, to spot one that holds itself
}

func (p *printer) print(v Value) {
	switch v := OrNone(v).(type) {
	case NoneType:
		p.WriteString("None")
	case Bool:
		if v {
			p.WriteString("True")
		} else {
			p.WriteString("False")
		}
	case Int:
		p.WriteString(strconv.FormatInt(int64(v), 10))
	case BigInt:
		p.WriteString(v.String())
	case Float:
		p.WriteString(formatFloat(float64(v)))
	case Str:
		p.quote(string(v), false)
	case Bytes:
		p.WriteByte('b')
		p.quote(string(v), true)
	case DateTime:
		p.dateTime(v)
	case Tuple:
		if len(v) == 1 {
			p.items("(", v, ",)")
		} else {
			p.items("(", v, ")")
		}
	case *Set:
		if v.Len() == 0 {
			p.WriteString("set()")
		} else {
			p.items("{", v.Members(), "}")
		}
	case *List:
		p.container(v, "[...]", func() { p.items("[", v.Items, "]") })
	case *Dict:
		p.container(v, "{...}", func() { p.dict(v) })
	case interface{ Repr() string }:
		p.WriteString(v.Repr())
	default:
		p.WriteString("<" + v.TypeName() + " object>")
	}
}

func (p *printer) container(v Value, again string, body func()) {
	if len(p.open) > maxDepth || slices.Contains(p.open, v) {
		p.WriteString(again)
		return
	}
	p.open = append(p.open, v)
	body()
	p.open = p.open[:len(p.open)-1]
}

func (p *printer) items(start string, items []Value, end string) {
	p.WriteString(start)
	for i, item := range items {
		if i > 0 {
			p.WriteString(", ")
		}
		p.print(item)
	}
	p.WriteString(end)
}

func (p *printer) dict(d *Dict) {
	p.WriteByte('{')
	separator := ""
	for key, v := range d.All() {
		p.WriteString(separator)
		p.print(key)
		p.WriteString(": ")
		p.print(v)
		separator = ", "
	}
	p.WriteByte('}')
}

func (p *printer) dateTime(t DateTime) {
	fmt.Fprintf(p, "datetime.datetime(%d, %d, %d, %d, %d", t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute())
	if micros := t.Nanosecond() / 1000; micros != 0 {
		fmt.Fprintf(p, ", %d, %d", t.Second(), micros)
	} else if t.Second() != 0 {
		fmt.Fprintf(p, ", %d", t.Second())
	}
	p.WriteByte(')')
}

func (p *printer) quote(text string, bytewise bool) {
	mark := '\''
	if strings.Contains(text, "'") && !strings.Contains(text, `"`) {
		mark = '"'
	}
	p.WriteRune(mark)
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		if bytewise {
			r, size = rune(text[0]), 1
		} else if r == utf8.RuneError && size == 1 {
			r = 0xdc00 + rune(text[0]) // how Python carries a byte that is not UTF-8
		}
		text = text[size:]
		switch {
		case r == mark || r == '\\':
			p.WriteByte('\\')
			p.WriteRune(r)
		case r == '\n':
			p.WriteString(`\n`)
		case r == '\r':
			p.WriteString(`\r`)
		case r == '\t':
			p.WriteString(`\t`)
		case unicode.IsPrint(r) && (r < utf8.RuneSelf || !bytewise):
			p.WriteRune(r)
		case r <= 0xff:
			fmt.Fprintf(p, `\x%02x`, r)
		case r <= 0xffff:
			fmt.Fprintf(p, `\u%04x`, r)
		default:
			fmt.Fprintf(p, `\U%08x`, r)
		}
	}
	p.WriteRune(mark)
}

func formatFloat(f float64) string {
	switch size := math.Abs(f); {
	case math.IsNaN(f):
		return "nan"
	case math.IsInf(f, 1):
		return "inf"
	case math.IsInf(f, -1):
		return "-inf"
	case size >= 1e16 || (size < 1e-4 && f != 0):
		return strconv.FormatFloat(f, 'e', -1, 64)
	case f == math.Trunc(f):
		return strconv.FormatFloat(f, 'f', 1, 64)
	}
	return strconv.FormatFloat(f, 'f', -1, 64)
}
