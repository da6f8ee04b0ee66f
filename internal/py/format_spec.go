package py

import (
	"cmp"
	"math/big"
	"strings"
	"unicode/utf8"

	"pinch/internal/value"
)

// spec is a format specification, or a conversion of the % operator.
type spec struct {
	fill             string
	align, sign      byte
	grouping         byte // ',' or '_'
	alternate        bool
	noNegativeZero   bool
	width, precision int // the precision is -1 if there is none
	verb             rune
}

// Format is format(v, specification).
func Format(v value.Value, specification string) (string, error) {
	if specification == "" {
		return Str(v)
	}
	switch t := v.(type) {
	case value.DateTime:
		return Strftime(t.Time, specification), nil
	case date:
		return Strftime(t.midnight().Time, specification), nil
	case clock:
		return Strftime(t.moment().Time, specification), nil
	}
	text, isText := AsStr(v)
	if !isText && !isNumber(v) {
		return "", TypeError("unsupported format string passed to %s.__format__", value.TypeName(v))
	}
	s, err := parseSpec(specification, v)
	if err != nil {
		return "", err
	}
	switch n, isInt := value.AsBig(v); {
	case isText && s.verb == 's':
		return s.checkedText(text)
	case isInt && strings.ContainsRune("bcdoxXn", s.verb):
		return s.checkedInteger(n)
	case !isText && strings.ContainsRune("\x00eEfFgGn%", s.verb):
		return s.float(v)
	}
	return "", ValueError("Unknown format code '%c' for object of type '%s'", s.verb, v.TypeName())
}

// parseSpec reads a specification, with the defaults that suit v.
func parseSpec(text string, v value.Value) (spec, error) {
	s, rest := spec{precision: -1}, text
	accept := func(chars string) (c byte) {
		if rest != "" && strings.IndexByte(chars, rest[0]) >= 0 {
			c, rest = rest[0], rest[1:]
		}
		return c
	}
	if _, size := utf8.DecodeRuneInString(rest); size < len(rest) && strings.IndexByte("<>=^", rest[size]) >= 0 {
		s.fill, rest = rest[:size], rest[size:]
	}
	s.align, s.sign = accept("<>=^"), accept("+- ")
	s.noNegativeZero, s.alternate = accept("z") != 0, accept("#") != 0
	zero := s.fill == "" && accept("0") != 0
	s.width, rest, _ = leadingNumber(rest)
	if s.grouping = accept(",_"); s.grouping != 0 && accept(",_") != 0 {
		return s, ValueError("Cannot specify both ',' and '_'.")
	}
	if accept(".") != 0 {
		var found bool
		if s.precision, rest, found = leadingNumber(rest); !found {
			return s, ValueError("Format specifier missing precision")
		}
	}
	if runeCount(rest) > 1 {
		return s, ValueError("Invalid format specifier '%s' for object of type '%s'", text, v.TypeName())
	} else if rest != "" {
		s.verb, _ = utf8.DecodeRuneInString(rest)
	}
	s.applyDefaults(v, zero)
	if s.grouping != 0 && !strings.ContainsRune("\x00deEfFgG%", s.verb) && (s.grouping == ',' || !strings.ContainsRune("boxX", s.verb)) {
		return s, ValueError("Cannot specify '%c' with '%c'.", s.grouping, s.verb)
	}
	return s, CheckText(max(s.width, s.precision))
}

func (s *spec) applyDefaults(v value.Value, zero bool) {
	if zero {
		s.fill = "0"
	}
	s.fill = cmp.Or(s.fill, " ")
	if !isNumber(v) {
		s.align, s.verb = cmp.Or(s.align, '<'), cmp.Or(s.verb, 's')
		return
	}
	if zero {
		s.align = cmp.Or(s.align, '=')
	}
	s.align = cmp.Or(s.align, '>')
	if _, isFloat := v.(value.Float); !isFloat {
		s.verb = cmp.Or(s.verb, 'd')
	}
}

func (s spec) checkedText(text string) (string, error) {
	switch {
	case s.sign == ' ':
		return "", ValueError("Space not allowed in string format specifier")
	case s.sign != 0:
		return "", ValueError("Sign not allowed in string format specifier")
	case s.noNegativeZero:
		return "", ValueError("Negative zero coercion (z) not allowed in string format specifier")
	case s.alternate:
		return "", ValueError("Alternate form (#) not allowed in string format specifier")
	case s.align == '=':
		return "", ValueError("'=' alignment not allowed in string format specifier")
	}
	return s.text(text)
}

func (s spec) text(text string) (string, error) {
	if s.precision >= 0 {
		text = substring(text, 0, s.precision)
	}
	return s.pad("", text)
}

func (s spec) checkedInteger(n *big.Int) (string, error) {
	switch {
	case s.precision >= 0:
		return "", ValueError("Precision not allowed in integer format specifier")
	case s.noNegativeZero:
		return "", ValueError("Negative zero coercion (z) not allowed in integer format specifier")
	case s.verb != 'c':
		return s.integer(n)
	case s.sign != 0:
		return "", ValueError("Sign not allowed with integer format specifier 'c'")
	case s.alternate:
		return "", ValueError("Alternate form (#) not allowed with integer format specifier 'c'")
	}
	return s.char(n)
}

// pad brings a sign or prefix and the text after it up to the width.
func (s spec) pad(prefix, text string) (string, error) {
	room := s.width - len(prefix) - runeCount(text)
	switch s.align {
	case '<':
		return pad(prefix+text, s.fill, 0, room)
	case '^':
		return pad(prefix+text, s.fill, room/2, room-room/2)
	case '=':
		text, err := pad(text, s.fill, room, 0)
		return prefix + text, err
	}
	return pad(prefix+text, s.fill, room, 0)
}
