package jinja

import (
	"reflect"

	"pinch/internal/py"
	"pinch/internal/value"
)

func builtinTest(name string) builtin {
	if test := typeTest(name); test != nil {
		return func(c call) (value.Value, error) {
			var v value.Value
			if err := c.unpack("value", &v); err != nil {
				return nil, err
			}
			return value.Bool(test(v)), nil
		}
	}
	if op := comparisonTest(name); op != "" {
		return func(c call) (value.Value, error) {
			var a, b value.Value
			if err := c.unpack("value", &a, "seq", &b); err != nil {
				return nil, err
			}
			holds, err := py.Compare(op, a, b)
			return value.Bool(holds), err
		}
	}
	switch name {
	case "iterable":
		return unary(func(v value.Value) (value.Value, error) { return value.Bool(py.IsIterable(v)), py.Usable(v) })
	case "odd":
		return unary(func(v value.Value) (value.Value, error) { return hasRemainder(v, value.Int(2), 1) })
	case "even":
		return unary(func(v value.Value) (value.Value, error) { return hasRemainder(v, value.Int(2), 0) })
	case "divisibleby":
		return testDivisible
	case "sameas":
		return testSameAs
	case "lower", "upper":
		return strMethodCaller("is" + name)
	case "filter", "test":
		return testExists
	}
	return nil
}

func isA[T any](v value.Value) bool {
	_, ok := py.Base(v).(T)
	return ok
}

func isInteger(v value.Value) bool { return isA[value.Int](v) || isA[value.BigInt](v) }

func typeTest(name string) func(value.Value) bool {
	switch name {
	case "defined":
		return func(v value.Value) bool { return !IsUndefined(v) }
	case "undefined":
		return IsUndefined
	case "none":
		return isA[value.NoneType]
	case "boolean":
		return isA[value.Bool]
	case "true":
		return func(v value.Value) bool { return v == value.Value(value.True) }
	case "false":
		return func(v value.Value) bool { return v == value.Value(value.False) }
	case "integer":
		return isInteger
	case "float":
		return isA[value.Float]
	case "number":
		return func(v value.Value) bool { return isInteger(v) || isA[value.Float](v) || isA[value.Bool](v) }
	case "string":
		return isA[value.Str]
	case "mapping":
		return isA[*value.Dict]
	case "sequence":
		return isSequence
	case "callable":
		return isA[py.Callable]
	case "escaped":
		return isSafe
	}
	return nil
}

// isSequence reports whether v has a length and can be indexed.
func isSequence(v value.Value) bool {
	switch v := py.Base(v).(type) {
	case value.Str, value.Bytes, value.Tuple, *value.List, *value.Dict, py.Range:
		return true
	case *undefined:
		return !v.strict
	}
	return isA[py.Sized](v) && isA[py.HasItems](v)
}

func comparisonTest(name string) py.Op {
	switch name {
	case "eq", "equalto", "==":
		return py.Eq
	case "ne", "!=":
		return py.Ne
	case "lt", "lessthan", "<":
		return py.Lt
	case "le", "<=":
		return py.Le
	case "gt", "greaterthan", ">":
		return py.Gt
	case "ge", ">=":
		return py.Ge
	case "in":
		return py.In
	}
	return ""
}

func hasRemainder(v, divisor value.Value, want value.Int) (value.Value, error) {
	rest, err := py.Binary(py.Mod, v, divisor)
	return value.Bool(err == nil && value.Equal(rest, want)), err
}

func testDivisible(c call) (value.Value, error) {
	var v, divisor value.Value
	if err := c.unpack("value", &v, "num", &divisor); err != nil {
		return nil, err
	}
	return hasRemainder(v, divisor, 0)
}

// testSameAs is Python's "is". Values that cannot change have no identity here: equal ones of one type are the same.
func testSameAs(c call) (value.Value, error) {
	var a, b value.Value
	if err := c.unpack("value", &a, "other", &b); err != nil {
		return nil, err
	}
	if x, ok := a.(value.Tuple); ok {
		y, ok := b.(value.Tuple)
		return value.Bool(ok && len(x) == len(y) && (len(x) == 0 || &x[0] == &y[0])), nil
	}
	return value.Bool(reflect.ValueOf(a).Comparable() && a == b), nil
}

func testExists(c call) (value.Value, error) {
	var v value.Value
	if err := c.unpack("value", &v); err != nil {
		return nil, err
	}
	name, _ := py.AsStr(v)
	return value.Bool(c.function(name, c.name == "test") != nil), py.Hashable(v)
}
