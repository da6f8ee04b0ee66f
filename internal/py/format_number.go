package py

import (
	"math"
	"math/big"
	"strconv"
	"strings"
	"unicode"

	"pinch/internal/value"
)

func (s spec) integer(n *big.Int) (string, error) {
	prefix := "0" + string(s.verb)
	base, group := prefixBase(strings.ToLower(prefix)), 4
	if base == 0 {
		base, group = 10, 3
	}
	if base == 10 || !s.alternate {
		prefix = ""
	}
	digits := new(big.Int).Abs(n).Text(base)
	if s.verb == 'X' {
		digits = strings.ToUpper(digits)
	}
	digits = strings.Repeat("0", max(s.precision-len(digits), 0)) + digits
	return s.number(s.signOf(n.Sign() < 0)+prefix, digits, "", group)
}

func (s spec) signOf(negative bool) string {
	if negative {
		return "-"
	} else if s.sign == '+' || s.sign == ' ' {
		return string(s.sign)
	}
	return ""
}

// number groups the whole digits and pads. Zeros that pad are grouped too.
func (s spec) number(prefix, whole, rest string, group int) (string, error) {
	if s.grouping == 0 || whole == "" {
		return s.pad(prefix, whole+rest)
	}
	if room := s.width - len(prefix) - len(rest); s.fill == "0" && s.align == '=' {
		whole = strings.Repeat("0", max(room-(room-1)/(group+1)-len(whole), 0)) + whole
	}
	var b strings.Builder
	for i := range len(whole) {
		if i > 0 && (len(whole)-i)%group == 0 {
			b.WriteByte(s.grouping)
		}
		b.WriteByte(whole[i])
	}
	return s.pad(prefix, b.String()+rest)
}

func (s spec) float(v value.Value) (string, error) {
	f, err := numberAsFloat(v)
	if err != nil {
		return "", err
	}
	suffix := ""
	if s.verb == '%' {
		f, s.verb, suffix = f*100, 'f', "%"
	}
	text := s.floatDigits(math.Abs(f))
	if unicode.IsUpper(s.verb) {
		text = strings.ToUpper(text)
	}
	negative := math.Signbit(f) && !math.IsNaN(f)
	if s.noNegativeZero && strings.Trim(text, "0.eE+") == "" {
		negative = false
	}
	rest := strings.TrimLeft(text, "0123456789")
	return s.number(s.signOf(negative), text[:len(text)-len(rest)], rest+suffix, 3)
}

// floatDigits formats a float that is not negative.
func (s spec) floatDigits(f float64) string {
	if !isFinite(f) {
		return value.Repr(value.Float(f))
	}
	precision := s.precision
	if precision < 0 {
		precision = 6
	}
	var text string
	switch verb := unicode.ToLower(s.verb); {
	case verb == 'e' || verb == 'f':
		text = strconv.FormatFloat(f, byte(verb), precision, 64)
	case verb == 0 && s.precision < 0:
		text = value.Repr(value.Float(f))
	default:
		text = s.general(f, max(precision, 1))
	}
	if s.alternate && !strings.Contains(text, ".") {
		mantissa, _, _ := strings.Cut(text, "e")
		text = mantissa + "." + text[len(mantissa):]
	}
	return text
}

// general formats with a number of significant digits, and with an exponent only where they need one.
func (s spec) general(f float64, digits int) string {
	mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(f, 'e', digits-1, 64), "e")
	power, _ := strconv.Atoi(exponent)
	limit := digits
	if s.verb == 0 { // which shows a digit after the point
		limit--
	}
	if exponent = "e" + exponent; power >= -4 && power < limit {
		mantissa, exponent = strconv.FormatFloat(f, 'f', digits-1-power, 64), ""
	}
	if !s.alternate && strings.Contains(mantissa, ".") {
		mantissa = strings.TrimSuffix(strings.TrimRight(mantissa, "0"), ".")
	}
	if s.verb == 0 && exponent == "" && !strings.Contains(mantissa, ".") {
		mantissa += ".0"
	}
	return mantissa + exponent
}
