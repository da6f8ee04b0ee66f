// Package value holds Python's values, as Salt passes them between the wire, YAML, Jinja, pillar and returns.
//
// Lists, dicts and sets are shared by reference, as in Python. A nil Value means "absent"; the functions here
// read it as None.
package value

import (
	"math/big"
	"time"
)

// Value is one Python value. Other packages may add types, such as Jinja's macros.
type Value interface {
	// TypeName is the name that Python gives the type in error messages.
	TypeName() string
}

type (
	// NoneType is the type of None.
	NoneType byte
	// Bool is Python's bool. It counts as 0 or 1 in comparisons and as a key.
	Bool bool
	// Int is a Python int that fits in 64 bits.
	Int int64
	// BigInt is a Python int that does not fit in an Int. Make one with FromBig, and never change it.
	BigInt struct{ *big.Int }
	// Float is Python's float.
	Float float64
	// Str is Python's str, as UTF-8.
	Str string
	// Bytes is Python's bytes.
	Bytes string
	// Tuple is Python's tuple.
	Tuple []Value
	// List is Python's list.
	List struct{ Items []Value }
	// DateTime is Python's datetime without a zone: only the clock reading counts.
	DateTime struct{ time.Time }
)

// The constants of Python.
const (
	None  = NoneType(0)
	True  = Bool(true)
	False = Bool(false)
)

func (NoneType) TypeName() string { return "NoneType" }
func (Bool) TypeName() string     { return "bool" }
func (Int) TypeName() string      { return "int" }
func (BigInt) TypeName() string   { return "int" }
func (Float) TypeName() string    { return "float" }
func (Str) TypeName() string      { return "str" }
func (Bytes) TypeName() string    { return "bytes" }
func (Tuple) TypeName() string    { return "tuple" }
func (*List) TypeName() string    { return "list" }
func (*Dict) TypeName() string    { return "dict" }
func (*Set) TypeName() string     { return "set" }
func (DateTime) TypeName() string { return "datetime.datetime" }

// TypeName is v.TypeName, and also works on nil.
func TypeName(v Value) string { return OrNone(v).TypeName() }

// NewList returns a list that owns items.
func NewList(items ...Value) *List { return &List{Items: items} }

// Append adds items to the end of the list.
func (l *List) Append(items ...Value) { l.Items = append(l.Items, items...) }

// FromBig returns n as an Int if it fits, so that each integer has one form.
func FromBig(n *big.Int) Value {
	if n.IsInt64() {
		return Int(n.Int64())
	}
	return BigInt{n}
}

// IsNone reports whether v is None or absent.
func IsNone(v Value) bool { return v == nil || v == Value(None) }

// OrNone turns an absent value into None.
func OrNone(v Value) Value {
	if v == nil {
		return None
	}
	return v
}

// StrOrNone returns a text, or None if it is empty.
func StrOrNone(text string) Value {
	if text == "" {
		return None
	}
	return Str(text)
}

// Truth is Python's bool(v). A type of another package is true unless its Truth method says otherwise.
func Truth(v Value) bool {
	switch v := v.(type) {
	case nil, NoneType:
		return false
	case Bool:
		return bool(v)
	case Int:
		return v != 0
	case Float:
		return v != 0
	case Str:
		return v != ""
	case Bytes:
		return v != ""
	case Tuple:
		return len(v) > 0
	case *List:
		return len(v.Items) > 0
	case *Dict:
		return v.Len() > 0
	case *Set:
		return v.Len() > 0
	case interface{ Truth() bool }:
		return v.Truth()
	}
	return true
}

// Items returns the items of a list or tuple, without copying them.
func Items(v Value) ([]Value, bool) {
	switch v := v.(type) {
	case *List:
		return v.Items, true
	case Tuple:
		return v, true
	}
	return nil, false
}

// DeepCopy copies v and every container in it. As with Python's deepcopy, a container that appears twice is
// copied once, so aliases stay aliases and cycles end.
func DeepCopy(v Value) Value { return copier{}.copy(v) }

type copier map[Value]Value

func (seen copier) copy(v Value) Value {
	switch v := v.(type) {
	case Tuple:
		return Tuple(seen.copyAll(v))
	case *Set:
		return &Set{members: *v.members.Copy()}
	case *List:
		if done, ok := seen[v]; ok {
			return done
		}
		out := &List{}
		seen[v] = out
		out.Items = seen.copyAll(v.Items)
		return out
	case *Dict:
		if done, ok := seen[v]; ok {
			return done
		}
		out := v.Copy()
		seen[v] = out
		for i := range out.entries {
			out.entries[i].value = seen.copy(out.entries[i].value)
		}
		return out
	}
	return v
}

func (seen copier) copyAll(items []Value) []Value {
	out := make([]Value, len(items))
	for i, item := range items {
		out[i] = seen.copy(item)
	}
	return out
}
