package value

import (
	"fmt"
	"maps"
	"math/big"
	"reflect"
	"slices"
	"strings"
)

// Of converts a Go value: nil, a Value, a bool, number, string or []byte, a pointer to one (nil is None),
// a slice (a list, never None), or a map with string keys (a dict, sorted by key). A nil *Dict is an empty dict.
// Any other type is a mistake in the program, and panics.
func Of(v any) Value {
	switch v := v.(type) {
	case nil:
		return None
	case *Dict:
		if v == nil {
			return NewDict()
		}
		return v
	case string:
		return Str(v)
	case []byte:
		return Bytes(v)
	case []Value:
		return NewList(v...)
	case Value:
		return v
	}
	return ofKind(reflect.ValueOf(v))
}

func ofKind(v reflect.Value) Value {
	switch kind := v.Kind(); {
	case kind == reflect.String:
		return Str(v.String())
	case kind == reflect.Bool:
		return Bool(v.Bool())
	case v.CanInt():
		return Int(v.Int())
	case v.CanUint():
		return FromBig(new(big.Int).SetUint64(v.Uint()))
	case v.CanFloat():
		return Float(v.Float())
	case kind == reflect.Pointer && v.IsNil():
		return None
	case kind == reflect.Pointer:
		return Of(v.Elem().Interface())
	case kind == reflect.Slice:
		items := make([]Value, v.Len())
		for i := range items {
			items[i] = Of(v.Index(i).Interface())
		}
		return NewList(items...)
	case kind == reflect.Map && v.Type().Key().Kind() == reflect.String:
		byKey := make(map[string]any, v.Len())
		for key, item := range v.Seq2() {
			byKey[key.String()] = item.Interface()
		}
		d := NewDict()
		for _, key := range slices.Sorted(maps.Keys(byKey)) {
			d.Set(key, byKey[key])
		}
		return d
	}
	panic(fmt.Sprintf("value.Of: no Python value for %s", v.Type()))
}

// DictOf builds a dict from alternating keys and values, each converted by Of.
func DictOf(pairs ...any) *Dict {
	d := &Dict{entries: make([]entry, 0, len(pairs)/2)}
	for i := 0; i < len(pairs); i += 2 {
		d.Store(Of(pairs[i]), Of(pairs[i+1]))
	}
	return d
}

// ListOf builds a list from items converted by Of.
func ListOf(items ...any) *List { return Of(items).(*List) }

// AsInt returns an Int or Bool as a Go integer.
func AsInt(v Value) (int64, bool) {
	switch v := v.(type) {
	case Int:
		return int64(v), true
	case Bool:
		if v {
			return 1, true
		}
		return 0, true
	}
	return 0, false
}

// AsBig returns any integer as a big.Int, which the caller must not change.
func AsBig(v Value) (*big.Int, bool) {
	if n, ok := v.(BigInt); ok {
		return n.Int, true
	}
	n, ok := AsInt(v)
	return big.NewInt(n), ok
}

// AsFloat returns any number as the nearest float.
func AsFloat(v Value) (float64, bool) {
	switch v := v.(type) {
	case Float:
		return float64(v), true
	case BigInt:
		f, _ := v.Float64()
		return f, true
	}
	n, ok := AsInt(v)
	return float64(n), ok
}

// AsText returns the content of a Str or Bytes. The wire does not tell the two apart.
func AsText(v Value) (string, bool) {
	switch v := v.(type) {
	case Str:
		return string(v), true
	case Bytes:
		return string(v), true
	}
	return "", false
}

// Listify reads v as Salt's "one or many" arguments do: None is no items, and anything but a list or tuple is one.
func Listify(v Value) []Value {
	if items, ok := Items(v); ok || IsNone(v) {
		return items
	}
	return []Value{v}
}

// Strings returns the text of each item of Listify(v).
func Strings(v Value) []string {
	var texts []string
	for _, item := range Listify(v) {
		texts = append(texts, String(item))
	}
	return texts
}

// CommaSeparated is Strings that also splits a text at its commas, and trims the parts, as Salt's split_input does.
func CommaSeparated(v Value) []string {
	if _, isList := Items(v); isList || IsNone(v) {
		return Strings(v)
	}
	parts := strings.Split(String(v), ",")
	for i, part := range parts {
		parts[i] = strings.TrimSpace(part)
	}
	return parts
}

// IsTrue is Salt's reading of a switch that may have come as text: "true" in any case, or a number above zero.
func IsTrue(v Value) bool {
	if text, ok := v.(Str); ok {
		if n, ok := new(big.Float).SetString(strings.TrimSpace(string(text))); ok {
			return n.Sign() > 0
		}
		return strings.EqualFold(string(text), "true")
	}
	if n, ok := AsFloat(v); ok {
		return n > 0
	}
	return Truth(v)
}
