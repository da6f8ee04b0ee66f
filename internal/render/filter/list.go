package filter

import (
	"slices"
	"strings"

	"pinch/internal/py"
	"pinch/internal/pyrand"
	"pinch/internal/value"
)

func listFilters() map[string]function {
	return map[string]function{
		"avg":                  unary(average),
		"compare_lists":        compareLists,
		"difference":           setOperation(func(inFirst, inSecond bool) bool { return inFirst && !inSecond }),
		"exactly_n_true":       exactlyTrue,
		"exactly_one_true":     exactlyTrue,
		"flatten":              flatten,
		"intersect":            setOperation(func(inFirst, inSecond bool) bool { return inFirst && inSecond }),
		"max":                  extreme("max", 1),
		"min":                  extreme("min", -1),
		"random_sample":        randomSample,
		"random_shuffle":       randomShuffle,
		"sorted_ignorecase":    onItems(sortedIgnoringCase),
		"substring_in_list":    substringInList,
		"symmetric_difference": setOperation(func(inFirst, inSecond bool) bool { return inFirst != inSecond }),
		"union":                setOperation(func(bool, bool) bool { return true }),
		"unique":               unary(unique),
	}
}

// members is a set that also takes lists and dicts, by a slower way.
type members struct {
	hashable value.Set
	others   []value.Value
}

func membersOf(items []value.Value) *members {
	m := &members{}
	for _, item := range items {
		m.add(item)
	}
	return m
}

func (m *members) add(v value.Value) {
	if m.hashable.Add(v) != nil {
		m.others = append(m.others, v)
	}
}

func (m *members) has(v value.Value) bool { return m.hashable.Has(v) || value.Contains(m.others, v) }

// isImmutable decides the type that the set filters return: a set for tuples and strings, else a list.
func isImmutable(v value.Value) bool {
	switch v.(type) {
	case *value.List, *value.Dict, *value.Set:
		return false
	}
	return true
}

func distinct(items []value.Value, asSet bool) value.Value {
	seen, list := &members{}, value.NewList()
	for _, item := range items {
		if !seen.has(item) {
			seen.add(item)
			list.Append(item)
		}
	}
	if asSet && seen.others == nil {
		return &seen.hashable
	}
	return list
}

func unique(v value.Value) (value.Value, error) {
	items, err := py.Collect(v)
	return distinct(items, isImmutable(v)), err
}

func bothItems(a, b value.Value) (first, second []value.Value, err error) {
	if first, err = py.Collect(a); err == nil {
		second, err = py.Collect(b)
	}
	return first, second, err
}

func setOperation(keep func(inFirst, inSecond bool) bool) function {
	return func(c call) (value.Value, error) {
		var a, b value.Value
		if err := c.unpack("lst1", &a, "lst2", &b); err != nil {
			return nil, err
		}
		first, second, err := bothItems(a, b)
		inFirst, inSecond := membersOf(first), membersOf(second)
		kept := slices.DeleteFunc(slices.Concat(first, second), func(v value.Value) bool { return !keep(inFirst.has(v), inSecond.has(v)) })
		return distinct(kept, isImmutable(a) && isImmutable(b)), err
	}
}

func compareLists(c call) (value.Value, error) {
	var a, b value.Value
	if err := c.unpack("old?", &a, "new?", &b); err != nil {
		return nil, err
	}
	before, after, err := bothItems(a, b)
	changes := value.NewDict()
	if added := slices.DeleteFunc(slices.Clone(after), membersOf(before).has); len(added) > 0 {
		changes.Set("new", added)
	}
	if removed := slices.DeleteFunc(slices.Clone(before), membersOf(after).has); len(removed) > 0 {
		changes.Set("old", removed)
	}
	return changes, err
}

func extreme(name string, sign int) function {
	return onItems(func(items []value.Value) (value.Value, error) {
		if len(items) == 0 {
			return nil, py.ValueError("%s() arg is an empty sequence", name)
		}
		best := items[0]
		for _, item := range items[1:] {
			if order, err := value.Compare(item, best); err != nil {
				return nil, err
			} else if order == sign {
				best = item
			}
		}
		return best, nil
	})
}

func average(v value.Value) (value.Value, error) {
	if !isCollection(v) {
		n, err := py.Float(v)
		return value.Float(n), err
	}
	items, err := py.Collect(v)
	if err != nil || len(items) == 0 {
		return nil, py.Errorf("ZeroDivisionError", "division by zero")
	}
	sum := 0.0
	for _, item := range items {
		n, ok := value.AsFloat(item)
		if !ok {
			return nil, py.TypeError("unsupported operand type(s) for +: 'int' and '%s'", item.TypeName())
		}
		sum += n
	}
	return value.Float(sum / float64(len(items))), nil
}

func exactlyTrue(c call) (value.Value, error) {
	var v value.Value
	wanted := 1
	if err := c.unpack("iterable", &v, "amount?", &wanted); err != nil {
		return nil, err
	}
	items, err := py.Collect(v)
	for _, item := range items {
		if value.Truth(item) {
			wanted--
		}
	}
	return value.Bool(wanted == 0), err
}

func flatten(c call) (value.Value, error) {
	var data, limit value.Value
	var keepNulls bool
	if err := c.unpack("data", &data, "levels?", &limit, "preserve_nulls?", &keepNulls); err != nil {
		return nil, err
	}
	if err := py.CheckWeight(data); err != nil {
		return nil, err
	}
	levels, limited := value.AsInt(limit)
	flat := value.NewList()
	var add func(v value.Value, depth int64) error
	add = func(v value.Value, depth int64) error {
		items, err := py.Collect(v)
		for i := 0; i < len(items) && err == nil; i++ {
			switch item := items[i]; {
			case depth > py.MaxNesting:
				return py.Errorf("RecursionError", "Reference cycle detected. Check input list.")
			case !keepNulls && value.Contains(value.Tuple{value.None, value.Str("None"), value.Str("null")}, item):
			case isCollection(item) && (!limited || depth < levels):
				err = add(item, depth+1)
			default:
				flat.Append(item)
			}
		}
		return err
	}
	return flat, add(data, 0)
}

func sortedIgnoringCase(items []value.Value) (value.Value, error) {
	for _, item := range items {
		if _, ok := value.AsText(item); !ok {
			return nil, py.NoAttribute(item, "lower")
		}
	}
	return value.NewList(slices.SortedStableFunc(slices.Values(items), func(a, b value.Value) int {
		return strings.Compare(strings.ToLower(value.String(a)), strings.ToLower(value.String(b)))
	})...), nil
}

func substringInList(c call) (value.Value, error) {
	var wanted string
	var list value.Value
	if err := c.unpack("string_to_search_for", &wanted, "list_to_search", &list); err != nil {
		return nil, err
	}
	items, err := py.Collect(list)
	return value.Bool(slices.ContainsFunc(items, func(item value.Value) bool {
		if text, ok := value.AsText(item); ok {
			return strings.Contains(text, wanted)
		}
		inner, _ := py.Collect(item)
		return value.Contains(inner, value.Str(wanted))
	})), err
}

func randomSample(c call) (value.Value, error) {
	var v, seed value.Value
	var size int
	if err := c.unpack("value", &v, "size", &size, "seed?", &seed); err != nil {
		return nil, err
	}
	items, err := py.Collect(v)
	if err != nil {
		return nil, err
	}
	return pyrand.Sample(items, size, seed)
}

func randomShuffle(c call) (value.Value, error) {
	var v, seed value.Value
	if err := c.unpack("value", &v, "seed?", &seed); err != nil {
		return nil, err
	}
	items, err := py.Collect(v)
	if err != nil {
		return nil, err
	}
	return pyrand.Sample(items, len(items), seed)
}
