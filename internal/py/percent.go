package py

import (
	"math/big"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"pinch/internal/value"
)

// percent is the state of one "format % args".
type percent struct {
	Formatter
	format  string
	pos     int
	args    []value.Value
	mapping value.Value // nil unless the arguments can be indexed by name
}

// Percent is format % args.
func (f Formatter) Percent(format string, args value.Value) (string, error) {
	p := &percent{Formatter: f, format: format, args: []value.Value{args}}
	switch args := Base(args).(type) {
	case value.Tuple:
		p.args = args
	case *value.Dict, *value.List, value.Bytes, Range, HasItems, Absent:
		p.mapping = args
	}
	var b strings.Builder
	for {
		literal, _, found := strings.Cut(format[p.pos:], "%")
		if b.WriteString(literal); !found {
			break
		}
		p.pos += len(literal) + 1
		text, err := p.conversion()
		if err == nil {
			err = CheckText(b.Len() + len(text))
		}
		if err != nil {
			return "", err
		}
		b.WriteString(text)
	}
	if len(p.args) > 0 && p.mapping == nil {
		return "", TypeError("not all arguments converted during string formatting")
	}
	return b.String(), nil
}

// accept skips one of chars and returns it, or else returns 0.
func (p *percent) accept(chars string) byte {
	if p.pos == len(p.format) || strings.IndexByte(chars, p.format[p.pos]) < 0 {
		return 0
	}
	p.pos++
	return p.format[p.pos-1]
}

func (p *percent) nextArg() (value.Value, error) {
	if len(p.args) == 0 {
		return nil, TypeError("not enough arguments for format string")
	}
	arg := p.args[0]
	p.args = p.args[1:]
	return arg, nil
}

// conversion formats what follows a "%".
func (p *percent) conversion() (string, error) {
	if p.accept("%") != 0 {
		return "%", nil
	}
	if p.accept("(") != 0 {
		if err := p.namedArg(); err != nil {
			return "", err
		}
	}
	s, err := p.spec()
	if err != nil {
		return "", err
	}
	arg, err := p.nextArg()
	if err != nil {
		return "", err
	}
	switch s.verb {
	case 's', 'r', 'a':
		return p.text(s, arg)
	case 'c':
		return percentChar(s, arg)
	case 'd', 'i', 'u', 'o', 'x', 'X':
		return percentInt(s, arg)
	case 'e', 'E', 'f', 'F', 'g', 'G':
		if err := Present(arg); err != nil {
			return "", err
		}
		return s.float(arg)
	}
	shown := s.verb
	if shown < 31 || shown > 126 {
		shown = '?'
	}
	return "", ValueError("unsupported format character '%c' (%#x) at index %d", shown, s.verb, runeCount(p.format[:p.pos])-1)
}

// namedArg makes the value of a "(name)" the only argument left.
func (p *percent) namedArg() error {
	if p.mapping == nil {
		return TypeError("format requires a mapping")
	}
	start := p.pos
	for depth := 1; depth > 0; p.pos++ {
		switch {
		case p.pos == len(p.format):
			return ValueError("incomplete format key")
		case p.format[p.pos] == '(':
			depth++
		case p.format[p.pos] == ')':
			depth--
		}
	}
	arg, err := mustItem(p.mapping, value.Str(p.format[start:p.pos-1]))
	p.args = []value.Value{arg}
	return err
}

func (p *percent) spec() (s spec, err error) {
	start := p.pos
	for p.accept("-+ #0") != 0 {
	}
	flags := p.format[start:p.pos]
	s = spec{fill: " ", align: '>', precision: -1, alternate: strings.Contains(flags, "#")}
	if s.width, err = p.number(); err != nil {
		return s, err
	}
	if p.accept(".") != 0 {
		if s.precision, err = p.number(); err != nil {
			return s, err
		}
		s.precision = max(s.precision, 0)
	}
	if p.accept("hlL"); p.pos == len(p.format) {
		return s, ValueError("incomplete format")
	}
	verb, size := utf8.DecodeRuneInString(p.format[p.pos:])
	s.verb, p.pos = verb, p.pos+size
	if strings.Contains(flags, "-") || s.width < 0 {
		s.align, s.width = '<', max(s.width, -s.width)
	} else if strings.Contains(flags, "0") && !strings.ContainsRune("srac", verb) {
		s.fill, s.align = "0", '='
	}
	if strings.Contains(flags, "+") {
		s.sign = '+'
	} else if strings.Contains(flags, " ") {
		s.sign = ' '
	}
	return s, CheckText(max(s.width, s.precision))
}

// number reads a width or precision, which may be "*" for the next argument.
func (p *percent) number() (int, error) {
	if p.accept("*") == 0 {
		n, rest, _ := leadingNumber(p.format[p.pos:])
		p.pos = len(p.format) - len(rest)
		return n, nil
	}
	arg, err := p.nextArg()
	if err != nil {
		return 0, err
	}
	if _, ok := value.AsBig(arg); !ok {
		return 0, TypeError("* wants int")
	}
	return Index(arg)
}

// leadingNumber reads the digits at the start of text. Too many give the largest int.
func leadingNumber(text string) (n int, rest string, found bool) {
	rest = strings.TrimLeft(text, "0123456789")
	n, _ = strconv.Atoi(text[:len(text)-len(rest)])
	return n, rest, len(rest) < len(text)
}

func (p *percent) text(s spec, arg value.Value) (string, error) {
	text, err := convert(s.verb, arg)
	if err != nil {
		return "", err
	}
	if p.Escape != nil {
		text = p.Escape(arg, text)
	}
	return s.text(text)
}

func percentChar(s spec, arg value.Value) (string, error) {
	if text, ok := AsStr(arg); ok && runeCount(text) == 1 {
		return s.pad("", text)
	}
	n, ok := value.AsBig(arg)
	if !ok {
		return "", TypeError("%%c requires int or char")
	}
	return s.char(n)
}

func (s spec) char(n *big.Int) (string, error) {
	if !n.IsInt64() || n.Sign() < 0 || n.Int64() > unicode.MaxRune {
		return "", Errorf("OverflowError", "%%c arg not in range(0x110000)")
	}
	return s.pad("", string(rune(n.Int64())))
}

func percentInt(s spec, arg value.Value) (text string, err error) {
	wanted := "an integer"
	if strings.ContainsRune("diu", s.verb) {
		wanted = "a real number"
		if isNumber(arg) || Present(arg) != nil {
			if arg, err = Int(arg); err != nil {
				return "", err
			}
		}
	}
	n, ok := value.AsBig(arg)
	if !ok {
		return "", TypeError("%%%c format: %s is required, not %s", s.verb, wanted, value.TypeName(arg))
	}
	return s.integer(n)
}
