package jinja

import (
	"strings"

	"pinch/internal/py"
	"pinch/internal/value"
)

func sorted(v value.Value, key getter, reverse bool) (*value.List, error) {
	items, err := py.Collect(v)
	if err == nil {
		items, err = py.Sorted(items, key, reverse)
	}
	return value.NewList(items...), err
}

func filterSort(c call) (value.Value, error) {
	var v, paths value.Value
	var reverse, caseSensitive bool
	if err := c.unpack("value", &v, "reverse?", &reverse, "case_sensitive?", &caseSensitive, "attribute?", &paths); err != nil {
		return nil, err
	}
	var getters []getter
	if text, ok := py.AsStr(paths); ok {
		for path := range strings.SplitSeq(text, ",") {
			getters = append(getters, c.attrGetter(value.Str(path), nil).folded(caseSensitive))
		}
	} else {
		getters = append(getters, c.attrGetter(paths, nil).folded(caseSensitive))
	}
	return sorted(v, func(item value.Value) (_ value.Value, err error) {
		key := make(value.Tuple, len(getters))
		for i := 0; i < len(key) && err == nil; i++ {
			key[i], err = getters[i](item)
		}
		return key, err
	}, reverse)
}

func filterDictSort(c call) (value.Value, error) {
	var v, by value.Value = nil, value.Str("key")
	var caseSensitive, reverse bool
	if err := c.unpack("value", &v, "case_sensitive?", &caseSensitive, "by?", &by, "reverse?", &reverse); err != nil {
		return nil, err
	}
	position := value.Int(0)
	if value.Equal(by, value.Str("value")) {
		position = 1
	} else if !value.Equal(by, value.Str("key")) {
		return nil, py.Errorf(classArgument, `You can only sort by either "key" or "value"`)
	}
	d, err := asMapping(v)
	if err != nil {
		return nil, err
	}
	return sorted(py.Items(d), c.attrGetter(position, nil).folded(caseSensitive), reverse)
}

// asMapping returns the dict whose items a filter needs.
func asMapping(v value.Value) (*value.Dict, error) {
	if d, ok := py.Base(v).(*value.Dict); ok {
		return d, nil
	} else if err := py.Present(v); err != nil {
		return nil, err
	}
	return nil, py.NoAttribute(v, "items")
}

// filterExtreme is "min" and "max".
func filterExtreme(c call) (value.Value, error) {
	var v, path, best, bestKey value.Value
	var caseSensitive bool
	if err := c.unpack("value", &v, "case_sensitive?", &caseSensitive, "attribute?", &path); err != nil {
		return nil, err
	}
	op, keyOf := py.Lt, c.attrGetter(path, nil).folded(caseSensitive)
	if c.name == "max" {
		op = py.Gt
	}
	err := py.Each(v, func(item value.Value) error {
		key, err := keyOf(item)
		better := best == nil
		if err == nil && !better {
			better, err = py.Compare(op, key, bestKey)
		}
		if better {
			best, bestKey = item, key
		}
		return err
	})
	if best == nil {
		best = c.undefined("No aggregated item, sequence was empty.")
	}
	return best, err
}

// group is an item of groupby's result: a pair that also has the attributes "grouper" and "list".
type group struct {
	grouper value.Value
	list    *value.List
}

func (group) TypeName() string           { return "_GroupTuple" }
func (g group) Base() value.Value        { return value.Tuple{g.grouper, g.list} }
func (g group) Repr() string             { return value.Repr(g.Base()) }
func (g group) Parts() []value.Value     { return []value.Value{g.grouper, g.list} }
func (g group) Equal(v value.Value) bool { return value.Equal(g.Base(), py.Base(v)) }

func (g group) Attr(name string) value.Value {
	switch name {
	case "grouper":
		return g.grouper
	case "list":
		return g.list
	}
	return py.Attr(g.Base(), name)
}

func filterGroupBy(c call) (value.Value, error) {
	var v, path, fallback, lastKey value.Value
	var caseSensitive bool
	if err := c.unpack("value", &v, "attribute", &path, "default?", &fallback, "case_sensitive?", &caseSensitive); err != nil {
		return nil, err
	}
	grouperOf := c.attrGetter(path, fallback)
	keyOf := grouperOf.folded(caseSensitive)
	items, err := sorted(v, keyOf, false)
	if err != nil {
		return nil, err
	}
	groups, current := value.NewList(), group{}
	return groups, py.Each(items, func(item value.Value) error {
		key, err := keyOf(item)
		same := false
		if err == nil && lastKey != nil {
			same, err = py.Equal(lastKey, key)
		}
		if err != nil {
			return err
		}
		if !same {
			lastKey, current.list = key, value.NewList()
			current.grouper, err = grouperOf(item)
			groups.Append(current)
		}
		current.list.Append(item)
		return err
	})
}
