package jinja

import (
	"fmt"
	"math"

	"pinch/internal/py"
	"pinch/internal/value"
)

// isUnconvertible reports whether err is a failure that the int and float filters answer with their default.
func isUnconvertible(err error) bool {
	class := py.ClassOf(err)
	return class == "TypeError" || class == "ValueError"
}

func filterInt(c call) (n value.Value, err error) {
	var v, fallback, base value.Value = nil, value.Int(0), value.Int(10)
	if err := c.unpack("value", &v, "default?", &fallback, "base?", &base); err != nil {
		return nil, err
	}
	if text, ok := py.AsStr(v); !ok {
		n, err = py.Int(v)
	} else if radix, ok := value.AsInt(base); ok {
		n, err = py.ParseInt(text, int(radix))
	}
	if n != nil || err != nil && !isUnconvertible(err) {
		return n, err
	}
	if f, err := py.Float(v); err == nil {
		if n, err := py.Int(value.Float(f)); err == nil {
			return n, nil
		}
	}
	return fallback, nil
}

func filterFloat(c call) (value.Value, error) {
	var v, fallback value.Value = nil, value.Float(0)
	if err := c.unpack("value", &v, "default?", &fallback); err != nil {
		return nil, err
	}
	f, err := py.Float(v)
	if isUnconvertible(err) {
		return fallback, nil
	}
	return value.Float(f), err
}

func filterRound(c call) (value.Value, error) {
	var v, places, method value.Value = nil, value.Int(0), value.Str("common")
	if err := c.unpack("value", &v, "precision?", &places, "method?", &method); err != nil {
		return nil, err
	}
	switch name, _ := py.AsStr(method); name {
	case "common":
		return py.Round(v, places)
	case "ceil":
		return roundWith(math.Ceil, v, places)
	case "floor":
		return roundWith(math.Floor, v, places)
	}
	return nil, py.Errorf(classArgument, "method must be common, ceil or floor")
}

func roundWith(round func(float64) float64, v, places value.Value) (value.Value, error) {
	scale, err := py.Binary(py.Pow, value.Int(10), places)
	if err != nil {
		return nil, err
	}
	if v, err = py.Binary(py.Mul, v, scale); err != nil {
		return nil, err
	}
	if f, ok := v.(value.Float); ok {
		if v, err = py.Int(value.Float(round(float64(f)))); err != nil {
			return nil, err
		}
	} else if !isInteger(v) {
		return nil, py.TypeError("must be real number, not %s", v.TypeName())
	}
	return py.Binary(py.Div, v, scale)
}

func filterFileSize(c call) (value.Value, error) {
	var v value.Value
	var binary bool
	if err := c.unpack("value", &v, "binary?", &binary); err != nil {
		return nil, err
	}
	size, err := py.Float(v)
	if err != nil {
		return nil, err
	}
	base, prefixes, unit := 1000.0, "kMGTPEZY", "B"
	if binary {
		base, prefixes, unit = 1024, "KMGTPEZY", "iB"
	}
	if size == 1 {
		return value.Str("1 Byte"), nil
	} else if size < base {
		whole, err := py.Int(value.Float(size))
		return value.Str(value.String(whole) + " Bytes"), err
	}
	i, limit := 0, base*base
	for ; i < len(prefixes)-1 && size >= limit; i++ {
		limit *= base
	}
	amount, err := py.Format(value.Float(base*size/limit), ".1f")
	return value.Str(fmt.Sprintf("%s %c%s", amount, prefixes[i], unit)), err
}
