package py

import (
	"cmp"
	"math"
	"slices"
	"sort"
	"strings"

	"pinch/internal/value"
)

// The operators of Compare.
const (
	Eq    Op = "=="
	Ne    Op = "!="
	Lt    Op = "<"
	Le    Op = "<="
	Gt    Op = ">"
	Ge    Op = ">="
	In    Op = "in"
	NotIn Op = "not in"
)

// Compare is a op b.
func Compare(op Op, a, b value.Value) (bool, error) {
	switch op {
	case Eq, Ne:
		equal, err := Equal(a, b)
		return equal == (op == Eq), err
	case In, NotIn:
		found, err := contains(b, a)
		return found == (op == In), err
	}
	return order(op, a, b, 0)
}

// Equal is a == b.
func Equal(a, b value.Value) (bool, error) {
	if x, ok := a.(value.Str); ok {
		if y, ok := b.(value.Str); ok {
			return x == y, nil
		}
	}
	if err := Usable(a, b); err != nil {
		return false, err
	}
	if needsWalk(Base(a), Base(b)) {
		if err := CheckWeight(a); err != nil {
			return false, err
		}
	}
	return value.Equal(a, b), nil
}

// needsWalk reports whether a and b are containers that only their contents can tell apart.
func needsWalk(a, b value.Value) bool {
	if x, ok := a.(*value.Dict); ok {
		y, ok := b.(*value.Dict)
		return ok && x.Len() == y.Len()
	}
	x, _ := value.Items(a)
	y, _ := value.Items(b)
	return len(x) > 0 && len(x) == len(y)
}

func order(op Op, a, b value.Value, depth int) (bool, error) {
	if err := Present(a, b); err != nil {
		return false, err
	}
	x, y := Base(a), Base(b)
	if left, ok := value.Items(x); ok && x.TypeName() == value.TypeName(y) {
		right, _ := value.Items(y)
		return orderItems(op, left, right, depth)
	}
	if isSetLike(x) && isSetLike(y) {
		return orderSets(op, x, y)
	}
	if left, ok := x.(timeCount); ok && x.TypeName() == value.TypeName(y) {
		return op.holds(cmp.Compare(left.count(), y.(timeCount).count())), nil
	}
	sign, err := value.Compare(x, y)
	if err != nil {
		return false, TypeError("'%s' not supported between instances of '%s' and '%s'", op, value.TypeName(a), value.TypeName(b))
	}
	return op.holds(sign) && !isNaN(x) && !isNaN(y), nil
}

func orderItems(op Op, a, b []value.Value, depth int) (bool, error) {
	if depth > MaxNesting {
		return false, NestingError()
	}
	for i := range min(len(a), len(b)) {
		if equal, err := Equal(a[i], b[i]); err != nil {
			return false, err
		} else if !equal {
			return order(op, a[i], b[i], depth+1)
		}
	}
	return op.holds(cmp.Compare(len(a), len(b))), nil
}

// holds reports whether an ordering operator is true of a comparison's result.
func (op Op) holds(sign int) bool {
	return sign < 0 && (op == Lt || op == Le) || sign > 0 && (op == Gt || op == Ge) || sign == 0 && (op == Le || op == Ge)
}

func isNaN(v value.Value) bool {
	f, ok := v.(value.Float)
	return ok && math.IsNaN(float64(f))
}

// contains is "v in container".
func contains(container, v value.Value) (bool, error) {
	if err := Usable(container); err != nil {
		return false, err
	}
	switch c := Base(container).(type) {
	case value.Str:
		part, ok := AsStr(v)
		if !ok {
			return false, TypeError("'in <string>' requires string as left operand, not %s", value.TypeName(v))
		}
		return strings.Contains(string(c), part), nil
	case value.Bytes:
		part, err := bytesOrByte(v)
		return strings.Contains(string(c), part), err
	case *value.Dict:
		item, err := lookup(c, v)
		return item != nil, err
	case *value.Set:
		if _, ok := v.(*value.Set); ok {
			return false, nil
		}
		return c.Has(v), Hashable(v)
	case Container:
		return c.Contains(v), Usable(v)
	case view:
		if c.part == "keys" {
			return contains(c.dict, v)
		}
	}
	if !IsIterable(container) {
		return false, TypeError("argument of type '%s' is not iterable", value.TypeName(container))
	}
	return anyItem(container, func(item value.Value) (bool, error) { return Equal(item, v) })
}

// Hashable returns the reason why v cannot be a key, if there is one.
func Hashable(v value.Value) error {
	switch v := v.(type) {
	case value.Str, value.Int:
		return nil
	case value.Tuple:
		err := CheckWeight(v)
		for i := 0; i < len(v) && err == nil; i++ {
			err = Hashable(v[i])
		}
		return err
	}
	if err := Usable(v); err != nil {
		return err
	}
	if err := new(value.Set).Add(v); err != nil {
		return TypeError("%v", err)
	}
	return nil
}

// Sorted is sorted(items, key=key, reverse=reverse). The key may be nil.
func Sorted(items []value.Value, key func(value.Value) (value.Value, error), reverse bool) (sorted []value.Value, err error) {
	type keyed struct{ key, item value.Value }
	rows := make([]keyed, len(items))
	for i, item := range items {
		if rows[i] = (keyed{item, item}); key != nil {
			if rows[i].key, err = key(item); err != nil {
				return nil, err
			}
		}
	}
	if reverse { // twice, so that equal items keep their order
		slices.Reverse(rows)
	}
	sort.SliceStable(rows, func(i, j int) (less bool) {
		if err == nil {
			less, err = order(Lt, rows[i].key, rows[j].key, 0)
		}
		return less
	})
	if reverse {
		slices.Reverse(rows)
	}
	sorted = make([]value.Value, len(rows))
	for i, row := range rows {
		sorted[i] = row.item
	}
	return sorted, err
}
