package jinja

import (
	"context"

	"pinch/internal/py"
	"pinch/internal/value"
)

// maxRange is the limit of Jinja2's sandbox.
const maxRange = 100_000

func builtinGlobal(name string) value.Value {
	switch name {
	case "range":
		return py.Func(newRange)
	case "dict":
		return py.Func(func(_ context.Context, args py.Args) (value.Value, error) { return py.Dict(args) })
	case "namespace":
		return py.Func(newNamespace)
	case "cycler":
		return py.Func(newCycler)
	case "joiner":
		return py.Func(newJoiner)
	case "lipsum":
		return py.Func(loremIpsum)
	}
	return nil
}

func newRange(_ context.Context, args py.Args) (value.Value, error) {
	var bounds []value.Value
	if err := args.Unpack("range", "*", &bounds); err != nil {
		return nil, err
	}
	r, err := py.NewRange(bounds)
	if r.Len() > maxRange {
		return nil, py.Errorf("OverflowError", "Range too big. The sandbox blocks ranges larger than MAX_RANGE (%d).", maxRange)
	}
	return r, err
}

// namespace is the one object whose attributes a template can set.
type namespace struct{ attrs *value.Dict }

func newNamespace(_ context.Context, args py.Args) (value.Value, error) {
	attrs, err := py.Dict(args)
	return &namespace{attrs}, err
}

func (*namespace) TypeName() string               { return "Namespace" }
func (n *namespace) Attr(name string) value.Value { return n.attrs.Get(name) }
func (n *namespace) Repr() string                 { return "<Namespace " + value.Repr(n.attrs) + ">" }

func (n *namespace) Parts() []value.Value { return []value.Value{n.attrs} }

type cycler struct {
	items []value.Value
	pos   int
}

func newCycler(_ context.Context, args py.Args) (value.Value, error) {
	c := new(cycler)
	if err := args.Unpack("cycler", "*", &c.items); err != nil {
		return nil, err
	} else if len(c.items) == 0 {
		return nil, py.Errorf("RuntimeError", "at least one item has to be provided")
	}
	return c, nil
}

func (*cycler) TypeName() string { return "Cycler" }

func (c *cycler) Attr(name string) value.Value {
	switch name {
	case "items":
		return value.Tuple(c.items)
	case "pos":
		return value.Int(c.pos)
	case "current":
		return c.items[c.pos]
	case "next":
		return py.Func(func(_ context.Context, args py.Args) (value.Value, error) {
			item := c.items[c.pos]
			c.pos = (c.pos + 1) % len(c.items)
			return item, args.Unpack(name)
		})
	case "reset":
		return py.Func(func(_ context.Context, args py.Args) (value.Value, error) {
			c.pos = 0
			return value.None, args.Unpack(name)
		})
	}
	return nil
}

// newJoiner returns a function that gives nothing at first and a separator from then on.
func newJoiner(_ context.Context, args py.Args) (value.Value, error) {
	var separator, next value.Value = value.Str(", "), value.Str("")
	return py.Func(func(_ context.Context, args py.Args) (result value.Value, _ error) {
		result, next = next, separator
		return result, args.Unpack("joiner")
	}), args.Unpack("joiner", "sep?", &separator)
}
