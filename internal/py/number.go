package py

import (
	"errors"
	"math"
	"math/big"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"pinch/internal/value"
)

func numberAsFloat(v value.Value) (float64, error) {
	f, ok := value.AsFloat(v)
	if !ok {
		return 0, TypeError("must be real number, not %s", value.TypeName(v))
	}
	if _, isInt := v.(value.BigInt); isInt && math.IsInf(f, 0) {
		return 0, Errorf("OverflowError", "int too large to convert to float")
	}
	return f, nil
}

// Float is float(v).
func Float(v value.Value) (float64, error) {
	if isNumber(v) {
		return numberAsFloat(v)
	}
	if err := Present(v); err != nil {
		return 0, err
	}
	text, ok := value.AsText(Base(v))
	if !ok {
		return 0, TypeError("float() argument must be a string or a real number, not '%s'", value.TypeName(v))
	}
	text = strings.ToLower(strings.TrimFunc(text, IsSpace))
	if text == "-nan" || text == "+nan" {
		text = "nan"
	}
	text, ok = dropUnderscores(text, "0123456789")
	f, err := strconv.ParseFloat(text, 64)
	if !ok || strings.Contains(text, "x") || errors.Is(err, strconv.ErrSyntax) {
		return 0, ValueError("could not convert string to float: %s", value.Repr(v))
	}
	return f, nil
}

// dropUnderscores removes the underscores from a number, and fails unless each is between two digits.
func dropUnderscores(text, digits string) (string, bool) {
	for i := range len(text) {
		if text[i] == '_' && (i == 0 || i == len(text)-1 ||
			strings.IndexByte(digits, text[i-1]) < 0 || strings.IndexByte(digits, text[i+1]) < 0) {
			return "", false
		}
	}
	return strings.ReplaceAll(text, "_", ""), true
}

// Int is int(v).
func Int(v value.Value) (value.Value, error) {
	if n, ok := value.AsBig(v); ok {
		return value.FromBig(n), nil
	}
	if text, ok := value.AsText(Base(v)); ok {
		return ParseInt(text, 10)
	}
	if err := Present(v); err != nil {
		return nil, err
	}
	f, ok := v.(value.Float)
	switch {
	case !ok:
		return nil, TypeError("int() argument must be a string, a bytes-like object or a real number, not '%s'", value.TypeName(v))
	case isNaN(f):
		return nil, ValueError("cannot convert float NaN to integer")
	case !isFinite(float64(f)):
		return nil, Errorf("OverflowError", "cannot convert float infinity to integer")
	}
	n, _ := big.NewFloat(float64(f)).Int(nil)
	return value.FromBig(n), nil
}

// ParseInt is int(text, base).
func ParseInt(text string, base int) (value.Value, error) {
	if base != 0 && (base < 2 || base > 36) {
		return nil, ValueError("int() base must be >= 2 and <= 36, or 0")
	}
	if len(text) > MaxDigits {
		return nil, ValueError("%v", LimitError("an integer", MaxDigits, "digits"))
	}
	digits, sign, radix := strings.ToLower(strings.TrimFunc(text, IsSpace)), "+", base
	if strings.HasPrefix(digits, "-") || strings.HasPrefix(digits, "+") {
		sign, digits = digits[:1], digits[1:]
	}
	if named := prefixBase(digits); named != 0 && (base == 0 || base == named) {
		digits, radix = strings.TrimPrefix(digits[2:], "_"), named
	}
	digits, ok := dropUnderscores(digits, "0123456789abcdefghijklmnopqrstuvwxyz")
	if radix == 0 {
		radix, ok = 10, ok && (!strings.HasPrefix(digits, "0") || strings.Trim(digits, "0") == "")
	}
	if n, parsed := new(big.Int).SetString(sign+digits, radix); ok && parsed {
		return value.FromBig(n), nil
	}
	return nil, ValueError("invalid literal for int() with base %d: %s", base, value.Repr(value.Str(text)))
}

func prefixBase(digits string) int {
	switch digits[:min(2, len(digits))] {
	case "0b":
		return 2
	case "0o":
		return 8
	case "0x":
		return 16
	}
	return 0
}

// Round is round(v, places). With None for places it returns an int.
func Round(v, places value.Value) (value.Value, error) {
	if !isNumber(v) {
		return nil, TypeError("type %s doesn't define __round__ method", value.TypeName(v))
	}
	f, isFloat := v.(value.Float)
	if value.IsNone(places) {
		if isFloat {
			v = value.Float(math.RoundToEven(float64(f)))
		}
		return Int(v)
	}
	n, err := Index(places)
	if err != nil {
		return nil, err
	}
	n = min(max(n, -MaxDigits), 1100) // beyond these nothing changes
	switch {
	case !isFloat:
		whole, _ := value.AsBig(v)
		return value.FromBig(roundToTens(new(big.Rat).SetInt(whole), max(-n, 0))), nil
	case !isFinite(float64(f)):
		return f, nil
	case n < 0:
		rounded, _ := roundToTens(new(big.Rat).SetFloat64(float64(f)), -n).Float64()
		return value.Float(math.Copysign(rounded, float64(f))), nil
	}
	rounded, err := strconv.ParseFloat(strconv.FormatFloat(float64(f), 'f', n, 64), 64)
	return value.Float(rounded), err
}

// roundToTens rounds x to a multiple of 10**zeros, and a tie to the even one.
func roundToTens(x *big.Rat, zeros int) *big.Int {
	unit := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(zeros)), nil)
	divisor := new(big.Int).Mul(x.Denom(), unit)
	quotient, rest := new(big.Int).DivMod(x.Num(), divisor, new(big.Int))
	if sign := rest.Lsh(rest, 1).Cmp(divisor); sign > 0 || sign == 0 && quotient.Bit(0) == 1 {
		quotient.Add(quotient, big.NewInt(1))
	}
	return quotient.Mul(quotient, unit)
}

func intAttr(v value.Value, name string) value.Value {
	n, _ := value.AsBig(v)
	switch name {
	case "real", "numerator":
		return value.FromBig(n)
	case "imag":
		return value.Int(0)
	case "denominator":
		return value.Int(1)
	case "conjugate":
		return getter(v, name, func() value.Value { return value.FromBig(n) })
	case "as_integer_ratio":
		return getter(v, name, func() value.Value { return value.Tuple{value.FromBig(n), value.Int(1)} })
	case "bit_length":
		return getter(v, name, func() value.Value { return value.Int(n.BitLen()) })
	case "bit_count":
		return getter(v, name, func() value.Value {
			count := 0
			for _, word := range n.Bits() {
				count += bits.OnesCount(uint(word))
			}
			return value.Int(count)
		})
	case "to_bytes":
		return bind(v, name, n, intToBytes)
	}
	return nil
}

func intToBytes(n *big.Int, c call) (value.Value, error) {
	length, order, signed := 1, "big", false
	if err := c.unpack("length?", &length, "byteorder?", &order, "signed?", &signed); err != nil {
		return nil, err
	}
	switch {
	case order != "big" && order != "little":
		return nil, ValueError("byteorder must be either 'little' or 'big'")
	case length < 0:
		return nil, ValueError("length argument must be non-negative")
	case length > maxIntBits/8:
		return nil, LimitError("an integer", maxIntBits, "bits")
	case n.Sign() < 0 && !signed:
		return nil, Errorf("OverflowError", "can't convert negative int to unsigned")
	}
	needed := n.BitLen()
	if n.Sign() < 0 {
		needed = new(big.Int).Not(n).BitLen()
	}
	if signed && n.Sign() != 0 {
		needed++
	}
	if needed > 8*length {
		return nil, Errorf("OverflowError", "int too big to convert")
	}
	data := new(big.Int).Mod(n, new(big.Int).Lsh(big.NewInt(1), uint(8*length))).FillBytes(make([]byte, length))
	if order == "little" {
		slices.Reverse(data)
	}
	return value.Bytes(data), nil
}

func floatAttr(f value.Float, name string) value.Value {
	switch name {
	case "real":
		return f
	case "imag":
		return value.Float(0)
	case "conjugate":
		return getter(f, name, func() value.Value { return f })
	case "is_integer":
		return getter(f, name, func() value.Value { return value.Bool(math.Mod(float64(f), 1) == 0) })
	case "as_integer_ratio":
		return bind(f, name, float64(f), func(f float64, c call) (value.Value, error) {
			if !isFinite(f) {
				return nil, ValueError("cannot convert %s to integer ratio", value.Repr(value.Float(f)))
			}
			ratio := new(big.Rat).SetFloat64(f)
			return value.Tuple{value.FromBig(ratio.Num()), value.FromBig(ratio.Denom())}, c.unpack()
		})
	}
	return nil
}
