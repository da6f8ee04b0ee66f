package jinja

import (
	"pinch/internal/jinja/syntax"
	"pinch/internal/py"
	"pinch/internal/value"
)

// call is one call of a filter or test. The value that it is applied to is the first argument.
type call struct {
	*frame
	py.Args
	name string
}

// builtin is a filter or test.
type builtin func(c call) (value.Value, error)

func (c call) unpack(params ...any) error { return c.Unpack(c.name, params...) }

// evalArgs evaluates arguments, and puts first before them unless it is nil.
func (f *frame) evalArgs(x *syntax.Args, first value.Value) (py.Args, error) {
	args := py.Args{Pos: make([]value.Value, 0, len(x.Pos)+1)}
	if first != nil {
		args.Pos = append(args.Pos, first)
	}
	for _, arg := range x.Pos {
		v, err := f.eval(arg)
		if err != nil {
			return args, err
		}
		args.Pos = append(args.Pos, v)
	}
	if x.Star != nil {
		if err := f.spreadPositional(&args, x.Star); err != nil {
			return args, err
		}
	}
	if len(x.Keywords) == 0 && x.StarStar == nil {
		return args, nil
	}
	args.Kw = value.NewDict()
	for _, keyword := range x.Keywords {
		v, err := f.eval(keyword.X)
		if err != nil {
			return args, err
		}
		args.Kw.Set(keyword.Name, v)
	}
	if x.StarStar == nil {
		return args, nil
	}
	return args, f.spreadKeywords(args.Kw, x.StarStar)
}

func (f *frame) spreadPositional(args *py.Args, x syntax.Expr) error {
	v, err := f.eval(x)
	if err != nil {
		return err
	} else if !py.IsIterable(v) {
		return py.TypeError("Value after * must be an iterable, not %s", v.TypeName())
	}
	items, err := py.Collect(v)
	args.Pos = append(args.Pos, items...)
	return err
}

func (f *frame) spreadKeywords(keywords *value.Dict, x syntax.Expr) error {
	v, err := f.eval(x)
	if err == nil {
		err = py.Present(v)
	}
	if err != nil {
		return err
	}
	more, ok := py.Base(v).(*value.Dict)
	if !ok {
		return py.TypeError("argument after ** must be a mapping, not %s", v.TypeName())
	}
	for key, item := range more.All() {
		name, ok := py.AsStr(key)
		if !ok {
			return py.TypeError("keywords must be strings")
		} else if keywords.Has(name) {
			return py.TypeError("got multiple values for keyword argument '%s'", name)
		}
		keywords.Set(name, item)
	}
	return nil
}

// evalCall makes a call, with caller as a further keyword unless it is nil.
func (f *frame) evalCall(x *syntax.Call, caller *macro) (value.Value, error) {
	fn, err := f.eval(x.Func)
	if err != nil {
		return nil, err
	}
	args, err := f.evalArgs(&x.Args, nil)
	if err != nil {
		return nil, err
	}
	if caller != nil {
		args.Kw = args.Kw.Copy()
		args.Kw.Set("caller", caller)
	}
	f.caller = f
	return py.Call(f.ctx, fn, args)
}

// evalFilter applies a filter or test. The innermost filter of a block has no operand, and takes captured.
func (f *frame) evalFilter(x *syntax.Filter, captured value.Value) (v value.Value, err error) {
	if x.X == nil {
		v = captured
	} else if captured != nil {
		v, err = f.evalFilter(x.X.(*syntax.Filter), captured)
	} else {
		v, err = f.eval(x.X)
	}
	if err != nil {
		return nil, err
	}
	args, err := f.evalArgs(&x.Args, v)
	if err != nil {
		return nil, err
	}
	fn := f.function(x.Name, x.IsTest)
	if fn == nil {
		return nil, runtimeError("No %s named '%s' found.", functionKind(x.IsTest), x.Name)
	}
	return fn(call{f, args, x.Name})
}

// apply calls a filter or test whose name is a value.
func (f *frame) apply(name value.Value, isTest bool, args py.Args) (value.Value, error) {
	if err := py.Hashable(name); err != nil {
		return nil, err
	}
	text, _ := py.AsStr(name)
	fn := f.function(text, isTest)
	if fn == nil {
		return nil, runtimeError("No %s named %s.", functionKind(isTest), value.Repr(name))
	}
	return fn(call{f, args, text})
}

// HasBuiltIn reports whether a filter or test is one of Jinja2's own.
func HasBuiltIn(name string, isTest bool) bool {
	if isTest {
		return builtinTest(name) != nil
	}
	return builtinFilter(name) != nil
}

// function returns the filter or test of a name, or nil.
func (r *run) function(name string, isTest bool) builtin {
	host, own := r.env.Filter, builtinFilter
	if isTest {
		host, own = r.env.Test, builtinTest
	}
	if host == nil {
		return own(name)
	}
	fn := host(name)
	if fn == nil {
		return own(name)
	}
	return func(c call) (value.Value, error) {
		c.caller = c.frame
		return py.Call(c.ctx, fn, c.Args)
	}
}

func functionKind(isTest bool) string {
	if isTest {
		return "test"
	}
	return "filter"
}
