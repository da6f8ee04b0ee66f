package jinja

import (
	"slices"
	"strings"

	"pinch/internal/py"
	"pinch/internal/value"
)

// The filters of this file return generators, as Jinja2's do: they have no length, are always true, can be read
// once, and fail only when they are read.

// transform returns an iterator over what step makes of each item of v. It leaves out those where that is nil.
func (r *run) transform(v value.Value, step getter) (py.Iterator, error) {
	next, err := py.Iter(v)
	return func() (value.Value, error) {
		for {
			if err := r.cancelled(); err != nil {
				return nil, err
			}
			item, err := next()
			if item == nil || err != nil {
				return nil, err
			}
			if item, err = step(item); item != nil || err != nil {
				return item, err
			}
		}
	}, err
}

// transformIfTrue returns the generator of "map" and "select", which take any false value as empty.
func (c call) transformIfTrue(prepare func(args py.Args) (getter, error)) (value.Value, error) {
	v := c.Pos[0]
	return py.NewGenerator(v, func() (py.Iterator, error) {
		if holds, err := py.Truth(v); !holds || err != nil {
			return py.Over(nil), err
		}
		step, err := prepare(py.Args{Pos: c.Pos[1:], Kw: c.Kw})
		if err != nil {
			return nil, err
		}
		return c.transform(v, step)
	})
}

// applier returns a getter that calls the filter or test named by the first argument, with the others.
func (f *frame) applier(isTest bool, args py.Args) getter {
	return func(item value.Value) (value.Value, error) {
		return f.apply(args.Pos[0], isTest, py.Args{Pos: append([]value.Value{item}, args.Pos[1:]...), Kw: args.Kw})
	}
}

func filterMap(c call) (value.Value, error) {
	return c.transformIfTrue(func(args py.Args) (getter, error) {
		if len(args.Pos) > 0 {
			return c.applier(false, args), nil
		} else if !args.Kw.Has("attribute") {
			return nil, py.Errorf(classArgument, "map requires a filter argument")
		}
		others := args.Kw.Copy()
		get := c.attrGetter(others.Delete("attribute"), others.Delete("default"))
		if others.Len() > 0 {
			return nil, py.Errorf(classArgument, "Unexpected keyword argument %s", value.Repr(others.Keys()[0]))
		}
		return get, nil
	})
}

// filterSelect is "select", "reject", "selectattr" and "rejectattr".
func filterSelect(c call) (value.Value, error) {
	return c.transformIfTrue(func(args py.Args) (getter, error) {
		var path value.Value
		if strings.HasSuffix(c.name, "attr") {
			if len(args.Pos) == 0 {
				return nil, py.Errorf(classArgument, "Missing parameter for attribute name")
			}
			path, args.Pos = args.Pos[0], args.Pos[1:]
		}
		get, test, wanted := c.attrGetter(path, nil), c.applier(true, args), strings.HasPrefix(c.name, "select")
		return func(item value.Value) (value.Value, error) {
			verdict, err := get(item)
			if err == nil && len(args.Pos) > 0 {
				verdict, err = test(verdict)
			}
			if err != nil {
				return nil, err
			}
			if holds, err := py.Truth(verdict); holds != wanted || err != nil {
				return nil, err
			}
			return item, nil
		}, nil
	})
}

func filterUnique(c call) (value.Value, error) {
	var v, path value.Value
	var caseSensitive bool
	if err := c.unpack("value", &v, "case_sensitive?", &caseSensitive, "attribute?", &path); err != nil {
		return nil, err
	}
	keyOf, seen := c.attrGetter(path, nil).folded(caseSensitive), new(value.Set)
	return py.NewGenerator(v, func() (py.Iterator, error) {
		return c.transform(v, func(item value.Value) (value.Value, error) {
			key, err := keyOf(item)
			if err == nil {
				err = py.Hashable(key)
			}
			if err != nil || seen.Has(key) {
				return nil, err
			}
			return item, seen.Add(key)
		})
	})
}

func filterBatch(c call) (value.Value, error) {
	var v, fill value.Value
	var size int
	if err := c.unpack("value", &v, "linecount", &size, "fill_with?", &fill); err != nil {
		return nil, err
	}
	return py.NewGenerator(v, func() (py.Iterator, error) {
		items, err := py.Collect(v)
		if err != nil || len(items) == 0 {
			return py.Over(nil), err
		}
		batches := []value.Value{value.NewList()}
		last := batches[0].(*value.List)
		for _, item := range items {
			if len(last.Items) == size {
				last = value.NewList()
				batches = append(batches, last)
			}
			last.Append(item)
		}
		if !value.IsNone(fill) && size > len(last.Items) {
			if err := py.CheckItems(size); err != nil {
				return nil, err
			}
			last.Append(slices.Repeat([]value.Value{fill}, size-len(last.Items))...)
		}
		return py.Over(batches), nil
	})
}

func filterSlice(c call) (value.Value, error) {
	var v, fill value.Value
	var count int
	if err := c.unpack("value", &v, "slices", &count, "fill_with?", &fill); err != nil {
		return nil, err
	}
	return py.NewGenerator(v, func() (py.Iterator, error) {
		items, err := py.Collect(v)
		if err != nil {
			return nil, err
		} else if count == 0 {
			return nil, py.Errorf("ZeroDivisionError", "integer division or modulo by zero")
		}
		size, longer := len(items)/count, len(items)%count
		return c.transform(py.Range{Stop: count, Step: 1}, func(index value.Value) (value.Value, error) {
			i := int(index.(value.Int))
			column := value.NewList(slices.Clone(items[i*size+min(i, longer) : (i+1)*size+min(i+1, longer)])...)
			if i >= longer && !value.IsNone(fill) {
				column.Append(fill)
			}
			return column, py.CheckItems(i)
		})
	})
}
