package jmespath

import (
	"errors"
	"slices"

	"pinch/internal/value"
)

// query is a compiled expression. As a value, it is what &expression gives.
type query func(value.Value) (value.Value, error)

func (query) TypeName() string { return "expref" }

func current(v value.Value) (value.Value, error) { return v, nil }

func simple(fn func(value.Value) value.Value) query {
	return func(v value.Value) (value.Value, error) { return value.OrNone(fn(v)), nil }
}

func constant(fixed value.Value) query { return simple(func(value.Value) value.Value { return fixed }) }

func pipe(first, second query) query {
	return func(v value.Value) (value.Value, error) {
		v, err := first(v)
		if err != nil {
			return nil, err
		}
		return second(v)
	}
}

// onList gives None for anything but a list.
func onList(fn func([]value.Value) (value.Value, error)) query {
	return func(v value.Value) (value.Value, error) {
		if items, ok := value.Items(v); ok {
			return fn(items)
		}
		return value.None, nil
	}
}

// truth differs from Python's in that zero is true.
func truth(v value.Value) bool { return typeOf(v) == "number" || value.Truth(v) }

func field(name value.Value) query {
	return simple(func(v value.Value) value.Value {
		dict, _ := v.(*value.Dict)
		found, _ := dict.Lookup(name)
		return found
	})
}

func index(position value.Value) query {
	return onList(func(items []value.Value) (value.Value, error) {
		at, ok := value.AsInt(position)
		if at < 0 {
			at += int64(len(items))
		}
		if !ok || at < 0 || at >= int64(len(items)) {
			return value.None, nil
		}
		return items[at], nil
	})
}

func slice(start, stop, stride value.Value) query {
	return onList(func(items []value.Value) (value.Value, error) {
		step, given := value.AsInt(stride)
		if !given {
			step = 1
		} else if step == 0 {
			return nil, errors.New("slice step cannot be zero")
		}
		size := int64(len(items))
		from, to := int64(0), size
		if step < 0 {
			from, to = size-1, -1
		}
		clamp := func(bound value.Value, open int64) int64 {
			at, ok := value.AsInt(bound)
			if !ok {
				return open
			} else if at < 0 {
				at += size
			}
			return min(max(at, min(from, to)), max(from, to))
		}
		picked := value.NewList()
		for at, end := clamp(start, from), clamp(stop, to); (end-at)*step > 0; at += step {
			picked.Append(items[at])
		}
		return picked, nil
	})
}

func dictValues(v value.Value) (value.Value, error) {
	dict, ok := v.(*value.Dict)
	if !ok {
		return value.None, nil
	}
	values := value.NewList()
	for _, item := range dict.All() {
		values.Append(item)
	}
	return values, nil
}

func flatten(v value.Value) (value.Value, error) {
	return onList(func(items []value.Value) (value.Value, error) {
		flat := value.NewList()
		for _, item := range items {
			inner, ok := value.Items(item)
			if !ok {
				inner = []value.Value{item}
			}
			flat.Append(inner...)
		}
		return flat, nil
	})(v)
}

func mapItems(q query, items []value.Value) ([]value.Value, error) {
	results := make([]value.Value, len(items))
	for i, item := range items {
		var err error
		if results[i], err = q(item); err != nil {
			return nil, err
		}
	}
	return results, nil
}

func project(source, each query) query {
	return pipe(source, onList(func(items []value.Value) (value.Value, error) {
		results, err := mapItems(each, items)
		return value.NewList(slices.DeleteFunc(results, value.IsNone)...), err
	}))
}

func where(condition query) query {
	return onList(func(items []value.Value) (value.Value, error) {
		verdicts, err := mapItems(condition, items)
		kept := value.NewList()
		for i, verdict := range verdicts {
			if truth(verdict) {
				kept.Append(items[i])
			}
		}
		return kept, err
	})
}

func evaluateAll(queries []query, v value.Value) ([]value.Value, error) {
	results := make([]value.Value, len(queries))
	for i, q := range queries {
		var err error
		if results[i], err = q(v); err != nil {
			return nil, err
		}
	}
	return results, nil
}

func selectList(items []query) query {
	return func(v value.Value) (value.Value, error) {
		if value.IsNone(v) {
			return v, nil
		}
		results, err := evaluateAll(items, v)
		return value.NewList(results...), err
	}
}

func logical(left, right query, stopsAt bool) query {
	return func(v value.Value) (value.Value, error) {
		if first, err := left(v); err != nil || truth(first) == stopsAt {
			return first, err
		}
		return right(v)
	}
}

func comparison(operator string, left, right query) query {
	return func(v value.Value) (value.Value, error) {
		operands, err := evaluateAll([]query{left, right}, v)
		if err != nil {
			return nil, err
		}
		a, b := operands[0], operands[1]
		if operator == "==" || operator == "!=" {
			return value.Bool((typeOf(a) == typeOf(b) && value.Equal(a, b)) == (operator == "==")), nil
		}
		if !hasType(a, "number|string") || !hasType(b, "number|string") {
			return value.None, nil
		}
		order, err := value.Compare(a, b)
		return value.Bool(order == 0 && len(operator) == 2 || order < 0 && operator[0] == '<' || order > 0 && operator[0] == '>'), err
	}
}
