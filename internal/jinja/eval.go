package jinja

import (
	"fmt"

	"pinch/internal/jinja/syntax"
	"pinch/internal/py"
	"pinch/internal/value"
)

// eval returns the value of an expression, which is nil only with an error.
func (f *frame) eval(expr syntax.Expr) (value.Value, error) {
	switch x := expr.(type) {
	case nil:
		return value.None, nil
	case *syntax.Const:
		return x.Value, nil
	case *syntax.Name:
		if v := f.load(x.Ref); v != nil {
			return v, nil
		}
		return &undefined{strict: !f.env.AllowUndefined, key: value.Str(x.Name)}, nil
	}
	if f.stack >= maxStack {
		return nil, py.LimitError("recursion", maxStack, "nested statements and expressions")
	}
	f.stack++
	v, err := f.evalCompound(expr)
	f.stack--
	return v, err
}

func (f *frame) evalCompound(expr syntax.Expr) (value.Value, error) {
	switch x := expr.(type) {
	case *syntax.Attr:
		v, err := f.eval(x.X)
		if err != nil {
			return nil, err
		}
		return f.getAttr(v, x.Name)
	case *syntax.Item:
		return f.evalItem(x)
	case *syntax.Call:
		return f.evalCall(x, nil)
	case *syntax.Filter:
		return f.evalFilter(x, nil)
	case *syntax.Tuple:
		items, err := f.evalAll(x.Items...)
		return value.Tuple(items), err
	case *syntax.List:
		items, err := f.evalAll(x.Items...)
		return value.NewList(items...), err
	case *syntax.Dict:
		return f.evalDict(x)
	case *syntax.Cond:
		return f.evalCond(x)
	case *syntax.Logic:
		return f.evalLogic(x)
	case *syntax.Not:
		holds, err := f.truth(x.X)
		return value.Bool(!holds), err
	case *syntax.Compare:
		return f.evalCompare(x)
	case *syntax.Concat:
		return f.evalConcat(x)
	case *syntax.Sign:
		v, err := f.eval(x.X)
		if err != nil {
			return nil, err
		}
		return py.Sign(x.Minus, v)
	case *syntax.Binary:
		a, b, err := f.evalPair(x.X, x.Y)
		if err != nil {
			return nil, err
		}
		return py.Binary(x.Op, a, b)
	}
	panic(fmt.Sprintf("jinja: unknown expression %T", expr))
}

func (f *frame) evalPair(x, y syntax.Expr) (a, b value.Value, err error) {
	if a, err = f.eval(x); err == nil {
		b, err = f.eval(y)
	}
	return a, b, err
}

func (f *frame) evalAll(exprs ...syntax.Expr) (values []value.Value, err error) {
	values = make([]value.Value, len(exprs))
	for i := 0; i < len(exprs) && err == nil; i++ {
		values[i], err = f.eval(exprs[i])
	}
	return values, err
}

func (f *frame) truth(x syntax.Expr) (bool, error) {
	v, err := f.eval(x)
	if err != nil {
		return false, err
	}
	return py.Truth(v)
}

func (f *frame) evalDict(x *syntax.Dict) (value.Value, error) {
	d := value.NewDict()
	for i := range x.Keys {
		key, v, err := f.evalPair(x.Keys[i], x.Values[i])
		if err == nil {
			err = py.SetItem(d, key, v)
		}
		if err != nil {
			return nil, err
		}
	}
	return d, nil
}

func (f *frame) evalCond(x *syntax.Cond) (value.Value, error) {
	switch holds, err := f.truth(x.Test); {
	case err != nil:
		return nil, err
	case holds:
		return f.eval(x.Then)
	case x.Else != nil:
		return f.eval(x.Else)
	}
	// This one is never strict, so that {{ "," if not loop.last }} prints nothing.
	return &undefined{hint: fmt.Sprintf("the inline if-expression on line %d evaluated to false and no else section was defined.", x.Line())}, nil
}

func (f *frame) evalLogic(x *syntax.Logic) (value.Value, error) {
	left, err := f.eval(x.X)
	if err != nil {
		return nil, err
	}
	if holds, err := py.Truth(left); err != nil || holds == x.Or {
		return left, err
	}
	return f.eval(x.Y)
}

func (f *frame) evalCompare(x *syntax.Compare) (value.Value, error) {
	left, err := f.eval(x.X)
	if err != nil {
		return nil, err
	}
	for i, op := range x.Ops {
		right, err := f.eval(x.Operands[i])
		if err != nil {
			return nil, err
		}
		if holds, err := py.Compare(op, left, right); err != nil || !holds {
			return value.False, err
		}
		left = right
	}
	return value.True, nil
}

func (f *frame) evalConcat(x *syntax.Concat) (value.Value, error) {
	items, err := f.evalAll(x.Items...)
	if err != nil {
		return nil, err
	}
	return join(value.Str(""), items, f.autoescape)
}

func (f *frame) evalItem(x *syntax.Item) (value.Value, error) {
	slice, ok := x.Key.(*syntax.Slice)
	if !ok {
		v, key, err := f.evalPair(x.X, x.Key)
		if err != nil {
			return nil, err
		}
		return f.getItem(v, key)
	}
	parts, err := f.evalAll(x.X, slice.Start, slice.Stop, slice.Step)
	if err != nil {
		return nil, err
	}
	part, err := py.Slice(parts[0], parts[1], parts[2], parts[3])
	return keepMarkup(parts[0], part), err
}
