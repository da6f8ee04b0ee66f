package value

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"reflect"
	"slices"
)

// maxDepth ends the walk of a container that holds itself, where Python would raise RecursionError.
const maxDepth = 1000

// Equal is Python's a == b. A type of another package is equal only to itself, unless it has an Equal method.
func Equal(a, b Value) bool { return equal(OrNone(a), OrNone(b), 0) }

func equal(a, b Value, depth int) bool {
	if depth > maxDepth {
		return false
	}
	if own, ok := a.(interface{ Equal(Value) bool }); ok {
		return own.Equal(b)
	}
	if own, ok := b.(interface{ Equal(Value) bool }); ok {
		return own.Equal(a)
	}
	switch a := a.(type) {
	case Str:
		b, ok := b.(Str)
		return ok && a == b
	case Bool, Int, BigInt, Float:
		order, ok := compareNumbers(a, b)
		return ok && order == 0
	case DateTime:
		b, ok := b.(DateTime)
		return ok && String(a) == String(b)
	case Tuple:
		b, ok := b.(Tuple)
		return ok && equalItems(a, b, depth)
	case *List:
		b, ok := b.(*List)
		return ok && (a == b || equalItems(a.Items, b.Items, depth))
	case *Set:
		b, ok := b.(*Set)
		return ok && equalDicts(&a.members, &b.members, depth)
	case *Dict:
		b, ok := b.(*Dict)
		return ok && (a == b || equalDicts(a, b, depth))
	}
	return reflect.ValueOf(a).Comparable() && a == b
}

func equalItems(a, b []Value, depth int) bool {
	return slices.EqualFunc(a, b, func(x, y Value) bool { return equal(OrNone(x), OrNone(y), depth+1) })
}

func equalDicts(a, b *Dict, depth int) bool {
	if a.Len() != b.Len() {
		return false
	}
	for key, x := range a.All() {
		if y, ok := b.Lookup(key); !ok || !equal(x, y, depth+1) {
			return false
		}
	}
	return true
}

// Contains reports whether an item of items equals v.
func Contains(items []Value, v Value) bool {
	return slices.ContainsFunc(items, func(item Value) bool { return Equal(item, v) })
}

// unorderedError says that Python has no order between two types.
type unorderedError struct{ Left, Right string }

func (e *unorderedError) Error() string {
	return fmt.Sprintf("'<' not supported between instances of '%s' and '%s'", e.Left, e.Right)
}

// Compare orders a and b as Python does, giving -1, 0 or 1, or an error if they have no order. NaN sorts first.
func Compare(a, b Value) (int, error) { return compare(a, b, 0) }

func compare(a, b Value, depth int) (int, error) {
	switch x := a.(type) {
	case Bool, Int, BigInt, Float:
		if order, ok := compareNumbers(a, b); ok {
			return order, nil
		}
		if y, ok := AsFloat(b); ok {
			x, _ := AsFloat(a)
			return cmp.Compare(x, y), nil
		}
	case Str:
		if y, ok := b.(Str); ok {
			return cmp.Compare(x, y), nil
		}
	case Bytes:
		if y, ok := b.(Bytes); ok {
			return cmp.Compare(x, y), nil
		}
	case DateTime:
		if y, ok := b.(DateTime); ok {
			return cmp.Compare(String(x), String(y)), nil
		}
	case Tuple:
		if y, ok := b.(Tuple); ok {
			return compareItems(x, y, depth)
		}
	case *List:
		if y, ok := b.(*List); ok && depth < maxDepth {
			return compareItems(x.Items, y.Items, depth)
		}
	}
	return 0, &unorderedError{TypeName(a), TypeName(b)}
}

func compareItems(a, b []Value, depth int) (int, error) {
	for i := range min(len(a), len(b)) {
		if !Equal(a[i], b[i]) {
			return compare(a[i], b[i], depth+1)
		}
	}
	return cmp.Compare(len(a), len(b)), nil
}

// compareNumbers is exact, even between a float and a large integer. It fails on NaN and on other types.
func compareNumbers(a, b Value) (int, bool) {
	if x, ok := AsInt(a); ok {
		if y, ok := AsInt(b); ok {
			return cmp.Compare(x, y), true
		}
	}
	x, y := exactNumber(a), exactNumber(b)
	if x == nil || y == nil {
		return 0, false
	}
	return x.Cmp(y), true
}

func exactNumber(v Value) *big.Float {
	if f, ok := v.(Float); ok && !math.IsNaN(float64(f)) {
		return big.NewFloat(float64(f))
	}
	if n, ok := AsBig(v); ok {
		return new(big.Float).SetInt(n)
	}
	return nil
}

// Sort orders items in place, as Python's list.sort does.
func Sort(items []Value) error {
	var failure error
	slices.SortStableFunc(items, func(a, b Value) int {
		order, err := Compare(a, b)
		failure = cmp.Or(failure, err)
		return order
	})
	return failure
}
