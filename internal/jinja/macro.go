package jinja

import (
	"context"

	"pinch/internal/jinja/syntax"
	"pinch/internal/py"
	"pinch/internal/value"
)

// macro is a macro, or the body of a call block, with the scope where it was defined.
type macro struct {
	code *syntax.Macro
	home *frame
}

func (*macro) TypeName() string { return "Macro" }

func (m *macro) name() value.Value {
	if m.code.Name == nil {
		return value.None
	}
	return value.Str(m.code.Name.Name)
}

func (m *macro) Repr() string {
	if m.code.Name == nil {
		return "<Macro anonymous>"
	}
	return "<Macro " + value.Repr(m.name()) + ">"
}

func (m *macro) Attr(name string) value.Value {
	switch name {
	case "name":
		return m.name()
	case "arguments":
		names := make(value.Tuple, len(m.code.Params))
		for i, param := range m.code.Params {
			names[i] = value.Str(param.Name)
		}
		return names
	case "catch_kwargs":
		return value.Bool(m.code.Kwargs != nil)
	case "catch_varargs":
		return value.Bool(m.code.Varargs != nil)
	case "caller":
		return value.Bool(m.code.Caller != nil)
	}
	return nil
}

func (m *macro) Call(_ context.Context, args py.Args) (value.Value, error) {
	f := m.home.inner(&m.code.Body.Scope)
	f.isMacro = true
	escaping := f.caller != nil && f.caller.escaping
	if err := m.bind(f, args); err != nil {
		return nil, err
	}
	var out output
	err := f.descend(func() error {
		if err := m.fillDefaults(f); err != nil {
			return f.locate(m.code.Line(), err)
		}
		return f.exec(m.code.Body.Stmts, &out)
	})
	return markupIf(escaping, out.String()), err
}

func (m *macro) bind(f *frame, args py.Args) error {
	code, keywords := m.code, args.Kw.Copy()
	for i, param := range code.Params {
		if i < len(args.Pos) {
			f.slots[param.Slot] = value.OrNone(args.Pos[i])
		} else if keywords.Len() > 0 {
			f.slots[param.Slot] = keywords.Delete(param.Name)
		}
	}
	if code.Caller != nil {
		if f.slots[code.Caller.Slot] = keywords.Delete("caller"); value.IsNone(f.slots[code.Caller.Slot]) {
			f.slots[code.Caller.Slot] = f.undefined("No caller defined")
		}
	}
	switch {
	case code.Kwargs != nil:
		f.slots[code.Kwargs.Slot] = keywords
	case keywords.Has("caller"):
		return py.TypeError("macro %s was invoked with two values for the special caller argument. This is most likely a bug.", value.Repr(m.name()))
	case keywords.Len() > 0:
		return py.TypeError("macro %s takes no keyword argument %s", value.Repr(m.name()), value.Repr(keywords.Keys()[0]))
	}
	surplus := args.Pos[min(len(code.Params), len(args.Pos)):]
	if code.Varargs != nil {
		f.slots[code.Varargs.Slot] = value.Tuple(surplus)
	} else if len(surplus) > 0 {
		return py.TypeError("macro %s takes not more than %d argument(s)", value.Repr(m.name()), len(code.Params))
	}
	return nil
}

// fillDefaults gives a value to each parameter that has none. A default sees the parameters before it.
func (m *macro) fillDefaults(f *frame) (err error) {
	required := len(m.code.Params) - len(m.code.Defaults)
	for i, param := range m.code.Params {
		if f.slots[param.Slot] != nil {
			continue
		}
		if i < required {
			f.slots[param.Slot] = f.undefined("parameter '" + param.Name + "' was not provided")
		} else if f.slots[param.Slot], err = f.eval(m.code.Defaults[i-required]); err != nil {
			return err
		}
	}
	return nil
}

func (f *frame) callBlock(s *syntax.CallBlock, out *output) error {
	v, err := f.evalCall(s.Call, &macro{s.Caller, f})
	if err != nil {
		return err
	}
	return out.print(v)
}
