// Package filter holds the filters, tests and globals that Salt adds to Jinja.
package filter

import (
	"context"
	"slices"
	"sync"

	"pinch/internal/jinja"
	"pinch/internal/module"
	"pinch/internal/py"
	"pinch/internal/value"
)

// call is one use of a filter. The filtered value is its first argument.
type call struct {
	py.Args
	ctx  context.Context
	env  *module.Env
	name string
}

func (c call) unpack(params ...any) error { return c.Unpack(c.name, params...) }

type function func(call) (value.Value, error)

func bind(env *module.Env, name string, fn function) py.Func {
	if fn == nil {
		return nil
	}
	return func(ctx context.Context, args py.Args) (value.Value, error) { return fn(call{args, ctx, env, name}) }
}

// plain gives fn arguments that hold only Python's own types, and refuses undefined ones.
func plain(fn function) function {
	return func(c call) (_ value.Value, err error) {
		if c.Args, err = jinja.PlainArgs(c.Args); err != nil {
			return nil, err
		}
		return fn(c)
	}
}

// passUndefined lets an undefined value through, so that a later default filter can replace it.
func passUndefined(fn function) function {
	return func(c call) (value.Value, error) {
		if len(c.Pos) > 0 && jinja.IsUndefined(c.Pos[0]) {
			return c.Pos[0], nil
		}
		return plain(fn)(c)
	}
}

// unary makes a filter of a function of one value.
func unary(fn func(value.Value) (value.Value, error)) function {
	return func(c call) (value.Value, error) {
		var v value.Value
		if err := c.unpack("value", &v); err != nil {
			return nil, err
		}
		return fn(v)
	}
}

// onText makes a filter of a function of one str or bytes.
func onText(fn func(string) (value.Value, error)) function {
	return unary(func(v value.Value) (value.Value, error) {
		text, err := textOf(v)
		if err != nil {
			return nil, err
		}
		return fn(text)
	})
}

// onItems makes a filter of a function of the items of one iterable.
func onItems(fn func([]value.Value) (value.Value, error)) function {
	return unary(func(v value.Value) (value.Value, error) {
		items, err := py.Collect(v)
		if err != nil {
			return nil, err
		}
		return fn(items)
	})
}

// checkTree refuses a value that cannot be copied out in full: one that is too large, or that holds itself.
func checkTree(v value.Value) error {
	if err := py.CheckWeight(v); err != nil {
		return err
	}
	if isDeeperThan(v, py.MaxNesting) {
		return py.NestingError()
	}
	return nil
}

func isDeeperThan(v value.Value, levels int) bool {
	items, _ := value.Items(v)
	dict, _ := v.(*value.Dict)
	for _, item := range dict.All() {
		items = append(items, item)
	}
	return levels < 0 || slices.ContainsFunc(items, func(item value.Value) bool { return isDeeperThan(item, levels-1) })
}

func textOf(v value.Value) (string, error) {
	if text, ok := value.AsText(v); ok {
		return text, nil
	}
	return "", py.TypeError("expected str, bytes, or bytearray not <class '%s'>", value.TypeName(v))
}

// Named returns Salt's filter of that name, or nil.
func Named(env *module.Env, name string) py.Func { return bind(env, name, filters()[name]) }

var filters = sync.OnceValue(func() map[string]function {
	all := map[string]function{
		"is_iter": unary(isIter), "is_list": unary(isList), "method_call": methodCall,
		"sequence": unary(sequence), "skip": unary(skip), "to_bool": unary(toBool),
	}
	for _, group := range []map[string]function{serializers(), combinators()} {
		for name, fn := range group {
			all[name] = passUndefined(fn)
		}
	}
	for _, group := range []map[string]function{textFilters(), dataFilters(), listFilters(), hashFilters(), hostFilters(), networkFilters()} {
		for name, fn := range group {
			all[name] = plain(fn)
		}
	}
	return all
})

// Test returns Salt's test of that name, or nil.
func Test(env *module.Env, name string) py.Func {
	switch name {
	case "list":
		return bind(env, name, unary(isList))
	case "match":
		return bind(env, name, plain(matches))
	}
	return nil
}

// Globals returns Salt's global functions, in a new dict.
func Globals(env *module.Env) *value.Dict {
	return value.DictOf(
		"ifelse", bind(env, "ifelse", plain(ifElse)),
		"odict", bind(env, "OrderedDict", orderedDict),
		"raise", bind(env, "jinja_raise", plain(unary(raise))),
		"show_full_context", bind(env, "show_full_context", showFullContext),
	)
}

func ifElse(c call) (value.Value, error) {
	return c.env.CallArgs(c.ctx, "match.ifelse", module.Args{Positional: c.Pos, Keywords: c.Kw})
}

func raise(message value.Value) (value.Value, error) {
	return nil, py.Errorf("TemplateError", "%s", value.String(message))
}

func orderedDict(c call) (value.Value, error) {
	given, err := py.Dict(c.Args)
	dict := value.NewOrderedDict()
	dict.Update(given)
	return dict, err
}

func showFullContext(c call) (value.Value, error) {
	context := value.NewDict()
	for name, v := range jinja.Variables(c.ctx).All() {
		switch v.(type) {
		case *value.Dict, *value.List, value.Tuple, value.Str, value.Int, value.Float, value.Bool, value.NoneType:
			context.Store(name, v)
		default:
			context.Store(name, value.Str(value.Repr(v)))
		}
	}
	return context, c.unpack()
}
