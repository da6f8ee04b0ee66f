package jinja

import (
	"slices"

	"pinch/internal/py"
	"pinch/internal/value"
)

// Plain returns v with only the types of package value in it, at any depth: Markup and an imported template become a
// str, and views, ranges and generators become lists. A strict undefined value is an error, and any other
// is None. Functions and the host's objects
// stay. A list or dict with nothing to convert is returned itself, so changes to it reach the template.
func Plain(v value.Value) (value.Value, error) {
	if err := py.CheckWeight(v); err != nil {
		return nil, err
	}
	plain, _, err := new(converter).convert(v)
	return plain, err
}

// PlainArgs applies Plain to each argument.
func PlainArgs(args py.Args) (py.Args, error) {
	both, err := Plain(value.Tuple{value.Tuple(args.Pos), args.Kw})
	if err != nil {
		return py.Args{}, err
	}
	parts := both.(value.Tuple)
	return py.Args{Pos: parts[0].(value.Tuple), Kw: parts[1].(*value.Dict)}, nil
}

type converter struct {
	open []value.Value // the containers being converted, to spot one that holds itself
}

func (c *converter) convert(v value.Value) (plain value.Value, changed bool, err error) {
	switch x := v.(type) {
	case value.Str, value.Int, value.Bool:
	case *undefined:
		if x.strict {
			return nil, false, x.Absence()
		}
		return value.None, true, nil
	case *module:
		return value.Str(x.text), true, nil
	case value.Tuple:
		items, changed, err := c.convertAll(x)
		return value.Tuple(items), changed, err
	case *value.List, *value.Dict:
		return c.convertMutable(v)
	case Markup, group:
		plain, _, err = c.convert(py.Base(v))
		return plain, true, err
	case py.Range, *py.Generator, interface {
		py.Iterable
		py.Holder
	}:
		items, err := py.Collect(v)
		if err != nil {
			return nil, false, err
		}
		plain, _, err = c.convertMutable(value.NewList(items...))
		return plain, true, err
	}
	return v, false, nil
}

func (c *converter) convertAll(items []value.Value) (plain []value.Value, changed bool, err error) {
	plain = items
	for i, item := range items {
		converted, differs, err := c.convert(item)
		if err != nil {
			return nil, false, err
		} else if !differs {
			continue
		}
		if !changed {
			plain, changed = slices.Clone(items), true
		}
		plain[i] = converted
	}
	return plain, changed, nil
}

func (c *converter) convertMutable(v value.Value) (value.Value, bool, error) {
	if len(c.open) > py.MaxNesting {
		return nil, false, py.NestingError()
	} else if slices.Contains(c.open, v) {
		return v, false, nil
	}
	c.open = append(c.open, v)
	defer func() { c.open = c.open[:len(c.open)-1] }()
	parts, isList := value.Items(v)
	if !isList {
		parts = make([]value.Value, 0, 2*v.(*value.Dict).Len())
		for key, item := range v.(*value.Dict).All() {
			parts = append(parts, key, item)
		}
	}
	parts, changed, err := c.convertAll(parts)
	if !changed {
		return v, false, err
	} else if isList {
		return value.NewList(parts...), true, nil
	}
	d := value.NewDict()
	for i := 0; i < len(parts) && err == nil; i += 2 {
		err = d.Put(parts[i], parts[i+1])
	}
	return d, true, err
}
