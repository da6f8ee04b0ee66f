package py

import (
	"slices"
	"strings"

	"pinch/internal/value"
)

// Op is an operator, as it is written.
type Op string

// The operators of Binary.
const (
	Add      Op = "+"
	Sub      Op = "-"
	Mul      Op = "*"
	Div      Op = "/"
	FloorDiv Op = "//"
	Mod      Op = "%"
	Pow      Op = "**"
)

// Binary is a op b.
func Binary(op Op, a, b value.Value) (value.Value, error) {
	if isNumber(a) && isNumber(b) {
		return arithmetic(op, a, b)
	}
	if format, ok := a.(value.Str); ok && op == Mod {
		text, err := Formatter{}.Percent(string(format), b)
		return value.Str(text), err
	}
	for _, v := range [...]value.Value{a, b} {
		if operand, ok := v.(Operand); ok {
			if result, err := operand.Operate(op, a, b); result != nil || err != nil {
				return result, err
			}
		}
	}
	if err := Present(a, b); err != nil {
		return nil, err
	}
	if result, err := otherBinary(op, a, b); result != nil || err != nil {
		return result, err
	}
	if op == Pow {
		op = "** or pow()"
	}
	return nil, TypeError("unsupported operand type(s) for %s: '%s' and '%s'", op, value.TypeName(a), value.TypeName(b))
}

func otherBinary(op Op, a, b value.Value) (value.Value, error) {
	switch {
	case op == Add && isSequence(a):
		return concatenate(a, b)
	case op == Mul && isSequence(a):
		return repeat(a, b)
	case op == Mul && isSequence(b):
		return repeat(b, a)
	case op == Sub && subtractsAsSet(a, b):
		return combineSets("difference", a, b)
	case op == Mod:
		if format, ok := a.(value.Bytes); ok {
			return percentBytes(format, b)
		}
	}
	return timeArithmetic(op, a, b), nil
}

func isSequence(v value.Value) bool {
	switch Base(v).(type) {
	case value.Str, value.Bytes, value.Tuple, *value.List:
		return true
	}
	return false
}

func concatenate(a, b value.Value) (value.Value, error) {
	sequence, name := Base(a), Base(a).TypeName()
	if name != value.TypeName(Base(b)) {
		if name == "bytes" {
			return nil, TypeError("can't concat %s to bytes", value.TypeName(b))
		}
		return nil, TypeError(`can only concatenate %s (not "%s") to %s`, name, value.TypeName(b), name)
	}
	if x, ok := value.AsText(sequence); ok {
		y, _ := value.AsText(Base(b))
		if err := CheckText(len(x) + len(y)); err != nil {
			return nil, err
		}
		return textLike(sequence, x+y), nil
	}
	x, _ := value.Items(sequence)
	y, _ := value.Items(Base(b))
	if err := CheckItems(len(x) + len(y)); err != nil {
		return nil, err
	}
	return itemsLike(sequence, slices.Concat(x, y)), nil
}

func repeat(sequence, times value.Value) (value.Value, error) {
	if _, ok := value.AsBig(times); !ok {
		return nil, TypeError("can't multiply sequence by non-int of type '%s'", value.TypeName(times))
	}
	n, err := Index(times)
	if err != nil {
		return nil, Errorf("OverflowError", "cannot fit 'int' into an index-sized integer")
	}
	sequence = Base(sequence)
	if text, ok := value.AsText(sequence); ok {
		text, err = Repeat(text, n)
		return textLike(sequence, text), err
	}
	items, _ := value.Items(sequence)
	if n = max(n, 0); len(items) > 0 && n > MaxItems/len(items) {
		return nil, CheckItems(MaxItems + 1)
	}
	return itemsLike(sequence, slices.Repeat(items, n)), nil
}

// Repeat is text * n.
func Repeat(text string, n int) (string, error) {
	if len(text) > 0 && n > MaxText/len(text) {
		return "", CheckText(MaxText + 1)
	}
	return strings.Repeat(text, max(n, 0)), nil
}

// textLike returns text as bytes if model is bytes, and else as a str.
func textLike(model value.Value, text string) value.Value {
	if _, ok := model.(value.Bytes); ok {
		return value.Bytes(text)
	}
	return value.Str(text)
}

// itemsLike returns items as a tuple if model is a tuple, and else as a list.
func itemsLike(model value.Value, items []value.Value) value.Value {
	if _, ok := model.(value.Tuple); ok {
		return value.Tuple(items)
	}
	return value.NewList(items...)
}
