package jinja

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"pinch/internal/py"
	"pinch/internal/value"
)

// getter takes a part of an item, or derives its sort key.
type getter func(item value.Value) (value.Value, error)

// attrGetter follows a path such as "a.0.b". A fallback other than None replaces what is undefined.
func (r *run) attrGetter(path, fallback value.Value) getter {
	var keys []value.Value
	if text, ok := py.AsStr(path); ok {
		for part := range strings.SplitSeq(text, ".") {
			if n, err := strconv.ParseUint(part, 10, 63); err == nil {
				keys = append(keys, value.Int(n))
			} else {
				keys = append(keys, value.Str(part))
			}
		}
	} else if !value.IsNone(path) {
		keys = append(keys, path)
	}
	return func(item value.Value) (_ value.Value, err error) {
		for _, key := range keys {
			if item, err = r.getItem(item, key); err != nil {
				return nil, err
			}
			if IsUndefined(item) && !value.IsNone(fallback) {
				item = fallback
			}
		}
		return item, nil
	}
}

// folded makes a getter give text in lower case, unless case matters.
func (get getter) folded(caseSensitive bool) getter {
	if caseSensitive {
		return get
	}
	return func(item value.Value) (value.Value, error) {
		key, err := get(item)
		if text, ok := py.AsStr(key); ok {
			key = markupIf(isMarkup(key), py.Lower(text))
		}
		return key, err
	}
}

// all applies a getter to each item of v.
func (get getter) all(v value.Value) ([]value.Value, error) {
	items, err := py.Collect(v)
	for i := 0; i < len(items) && err == nil; i++ {
		items[i], err = get(items[i])
	}
	return items, err
}

func filterLength(v value.Value) (value.Value, error) {
	length, err := py.Len(v)
	return value.Int(length), err
}

func filterList(v value.Value) (value.Value, error) {
	items, err := py.Collect(v)
	return value.NewList(items...), err
}

func filterItems(v value.Value) (value.Value, error) {
	return py.NewGenerator(v, func() (py.Iterator, error) {
		if d, ok := py.Base(v).(*value.Dict); ok {
			return py.Iter(py.Items(d))
		} else if IsUndefined(v) {
			return py.Over(nil), nil
		}
		return nil, py.TypeError("Can only get item pairs from a mapping.")
	})
}

func filterReverse(v value.Value) (value.Value, error) {
	if isA[value.Str](v) {
		reversed, err := py.Slice(v, nil, nil, value.Int(-1))
		return keepMarkup(v, reversed), err
	}
	if reversed, err := py.Reversed(v); py.ClassOf(err) != "TypeError" {
		return reversed, err
	}
	items, err := py.Collect(v)
	if py.ClassOf(err) == "TypeError" {
		return nil, py.Errorf(classArgument, "argument must be iterable")
	}
	slices.Reverse(items)
	return value.NewList(items...), err
}

// filterEnd is "first" and "last".
func filterEnd(c call) (item value.Value, err error) {
	var v value.Value
	if err := c.unpack("seq", &v); err != nil {
		return nil, err
	}
	source := v
	if c.name == "last" {
		if v, err = py.Reversed(v); err != nil {
			return nil, err
		}
	}
	next, err := py.Iter(v)
	if err != nil {
		return nil, err
	}
	if item, err = next(); item == nil {
		return c.undefined("No " + c.name + " item, sequence was empty."), err
	} else if c.name == "last" {
		item = keepMarkup(source, item)
	}
	return item, err
}

func filterRandom(c call) (value.Value, error) {
	var v value.Value
	if err := c.unpack("seq", &v); err != nil {
		return nil, err
	}
	length, err := py.Len(v)
	if length == 0 || err != nil {
		return c.undefined("No random item, sequence was empty."), err
	}
	return c.getItem(v, value.Int(rand.IntN(length)))
}

func filterJoin(c call) (value.Value, error) {
	var v, separator, path value.Value = nil, value.Str(""), nil
	if err := c.unpack("value", &v, "d?", &separator, "attribute?", &path); err != nil {
		return nil, err
	}
	items, err := c.attrGetter(path, nil).all(v)
	if err != nil {
		return nil, err
	}
	return join(separator, items, c.escaping)
}

func filterSum(c call) (value.Value, error) {
	var v, path, total value.Value = nil, nil, value.Int(0)
	if err := c.unpack("iterable", &v, "attribute?", &path, "start?", &total); err != nil {
		return nil, err
	}
	if isA[value.Str](total) && py.IsIterable(v) {
		return nil, py.TypeError("sum() can't sum strings [use ''.join(seq) instead]")
	}
	get := c.attrGetter(path, nil)
	err := py.Each(v, func(item value.Value) (err error) {
		if item, err = get(item); err == nil {
			total, err = py.Binary(py.Add, total, item)
		}
		return err
	})
	return total, err
}
