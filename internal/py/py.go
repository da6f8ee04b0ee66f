// Package py is Python's behaviour on the types of package value: operators, iteration, indexing, the methods of
// the built-in types, and formatting. Its errors have Python's texts.
//
// A type of another package takes part by having the methods of the interfaces below.
package py

import (
	"context"

	"pinch/internal/value"
)

type (
	// Callable is a value that can be called.
	Callable interface {
		value.Value
		Call(ctx context.Context, args Args) (value.Value, error)
	}
	// hasAttrs is a value with attributes. Attr returns nil for one that it lacks.
	hasAttrs interface {
		Attr(name string) value.Value
	}
	// HasItems is a value that can be indexed. Item returns nil for a key that it lacks.
	HasItems interface {
		Item(key value.Value) value.Value
	}
	// Container is a value that answers the "in" operator.
	Container interface {
		Contains(v value.Value) bool
	}
	// Iterable is a value that can be looped over.
	Iterable interface {
		Iter() Iterator
	}
	// Sized is a value with a length.
	Sized interface {
		Len() int
	}
	// Holder is a value that has others in its repr.
	Holder interface {
		Parts() []value.Value
	}
	// Derived is a value of a subclass of a built-in type. It acts as its Base.
	Derived interface {
		Base() value.Value
	}
	// Refuser is a value that may refuse to be printed, compared, tested or looped over.
	Refuser interface {
		Refusal() error
	}
	// Absent is a value that stands for a missing one. Absence is its answer to arithmetic and ordering.
	Absent interface {
		Absence() error
	}
	// Operand is a value with arithmetic of its own. Operate returns nil for what it leaves to the usual rules.
	Operand interface {
		Operate(op Op, left, right value.Value) (value.Value, error)
	}
)

// Iterator gives the next item on each call, and nil at the end.
type Iterator func() (value.Value, error)

// Func is a Go function as a Python value.
type Func func(ctx context.Context, args Args) (value.Value, error)

// TypeName implements value.Value.
func (Func) TypeName() string { return "function" }

// Call implements Callable.
func (f Func) Call(ctx context.Context, args Args) (value.Value, error) { return f(ctx, args) }

// Call calls fn, if it can be called.
func Call(ctx context.Context, fn value.Value, args Args) (value.Value, error) {
	callable, ok := fn.(Callable)
	if !ok {
		return nil, TypeError("'%s' object is not callable", value.TypeName(fn))
	}
	result, err := callable.Call(ctx, args)
	return value.OrNone(result), err
}

// Base returns the built-in value that v derives from, or else v.
func Base(v value.Value) value.Value {
	if derived, ok := v.(Derived); ok {
		return derived.Base()
	}
	return v
}

// AsStr returns the text of a str, or of a value that derives from it.
func AsStr(v value.Value) (string, bool) {
	if s, ok := v.(value.Str); ok {
		return string(s), true
	}
	s, ok := Base(v).(value.Str)
	return string(s), ok
}

// Usable returns the first refusal among values.
func Usable(values ...value.Value) error {
	for _, v := range values {
		if refuser, ok := v.(Refuser); ok {
			if err := refuser.Refusal(); err != nil {
				return err
			}
		}
	}
	return nil
}

// Present returns the first absence among values.
func Present(values ...value.Value) error {
	for _, v := range values {
		if absent, ok := v.(Absent); ok {
			return absent.Absence()
		}
	}
	return nil
}

// Truth is bool(v).
func Truth(v value.Value) (bool, error) {
	if b, ok := v.(value.Bool); ok {
		return bool(b), nil
	}
	return value.Truth(v), Usable(v)
}

// Str is str(v).
func Str(v value.Value) (string, error) {
	if s, ok := v.(value.Str); ok {
		return string(s), nil
	}
	if err := Usable(v); err != nil {
		return "", err
	}
	if err := CheckWeight(v); err != nil {
		return "", err
	}
	return value.String(v), nil
}

// Repr is repr(v).
func Repr(v value.Value) (string, error) {
	if err := CheckWeight(v); err != nil {
		return "", err
	}
	return value.Repr(v), nil
}
