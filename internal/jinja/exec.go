package jinja

import (
	"errors"
	"fmt"

	"pinch/internal/jinja/syntax"
	"pinch/internal/py"
	"pinch/internal/value"
)

// These carry "break" and "continue" to their loop.
var (
	errBreak    = errors.New("break")
	errContinue = errors.New("continue")
)

func (f *frame) exec(stmts []syntax.Stmt, out *output) (err error) {
	f.stack++
	for _, stmt := range stmts {
		if err = f.execOne(stmt, out); err != nil {
			err = f.locate(stmt.Line(), err)
			break
		}
	}
	f.stack--
	return err
}

func (f *frame) execOne(stmt syntax.Stmt, out *output) error {
	switch s := stmt.(type) {
	case *syntax.Text:
		if out.muted {
			return nil
		}
		return out.write(s.Text)
	case *syntax.Print:
		return f.print(s, out)
	case *syntax.Do:
		_, err := f.eval(s.X)
		return err
	case *syntax.If:
		return f.execIf(s, out)
	case *syntax.For:
		return f.execFor(s, out)
	case *syntax.Break:
		return errBreak
	case *syntax.Continue:
		return errContinue
	case *syntax.Set:
		return f.set(s)
	case *syntax.SetBlock:
		return f.setBlock(s)
	case *syntax.FilterBlock:
		return f.filterBlock(s, out)
	case *syntax.With:
		return f.with(s, out)
	case *syntax.Autoescape:
		return f.execAutoescape(s, out)
	case *syntax.Macro:
		f.store(s.Name, &macro{s, f}, true)
		return nil
	case *syntax.CallBlock:
		return f.callBlock(s, out)
	case *syntax.Include:
		return f.include(s, out)
	case *syntax.Import:
		return f.execImport(s)
	case *syntax.Extends:
		return f.extends(s, out)
	case *syntax.Block:
		return f.execBlock(s, out)
	case *syntax.Labelled:
		return f.labelled(s, out)
	}
	panic(fmt.Sprintf("jinja: unknown statement %T", stmt))
}

func (f *frame) print(s *syntax.Print, out *output) error {
	if out.muted {
		return nil
	}
	v, err := f.eval(s.X)
	if err != nil {
		return err
	}
	if finalize := f.env.Finalize; finalize != nil {
		if v, err = finalize(v); err != nil {
			return err
		}
	}
	if f.autoescape {
		if v, err = escape(v); err != nil {
			return err
		}
	}
	return out.print(v)
}

func (o *output) print(v value.Value) error {
	text, err := py.Str(v)
	if err != nil {
		return err
	}
	return o.write(text)
}

func (f *frame) execIf(s *syntax.If, out *output) error {
	for _, branch := range s.Branches {
		if holds, err := f.truth(branch.Test); err != nil {
			return f.locate(branch.Test.Line(), err)
		} else if holds {
			return f.exec(branch.Stmts, out)
		}
	}
	return f.exec(s.Else, out)
}

func (f *frame) set(s *syntax.Set) error {
	v, err := f.eval(s.X)
	if err != nil {
		return err
	}
	return f.assign(s.Target, v)
}

func (f *frame) assign(target syntax.Expr, v value.Value) error {
	switch target := target.(type) {
	case *syntax.Name:
		f.store(target, v, true)
	case *syntax.NamespaceRef:
		ns, ok := f.load(target.X.Ref).(*namespace)
		if !ok {
			return runtimeError("cannot assign attribute on non-namespace object")
		}
		ns.attrs.Set(target.Attr, v)
	case *syntax.Tuple:
		items, err := py.Destructure(v, len(target.Items))
		for i := 0; i < len(items) && err == nil; i++ {
			err = f.assign(target.Items[i], value.OrNone(items[i]))
		}
		return err
	}
	return nil
}

// capture returns the output of a body, after a filter if there is one.
func (f *frame) capture(body *syntax.Body, filter *syntax.Filter) (value.Value, error) {
	var out output
	inner := f.inner(&body.Scope)
	if err := inner.exec(body.Stmts, &out); err != nil {
		return nil, err
	}
	text := markupIf(f.autoescape, out.String())
	if filter == nil {
		return text, nil
	}
	return inner.evalFilter(filter, text)
}

func (f *frame) setBlock(s *syntax.SetBlock) error {
	v, err := f.capture(&s.Body, s.Filter)
	if err != nil {
		return err
	}
	if text, ok := v.(value.Str); ok {
		v = markupIf(f.escaping, string(text))
	}
	return f.assign(s.Target, v)
}

func (f *frame) filterBlock(s *syntax.FilterBlock, out *output) error {
	v, err := f.capture(&s.Body, s.Filter)
	if err != nil || out.muted {
		return err
	}
	return out.print(v)
}

func (f *frame) with(s *syntax.With, out *output) error {
	inner := f.inner(&s.Body.Scope)
	for i, target := range s.Targets {
		v, err := f.eval(s.Values[i])
		if err == nil {
			err = inner.assign(target, v)
		}
		if err != nil {
			return err
		}
	}
	return inner.exec(s.Body.Stmts, out)
}

func (f *frame) execAutoescape(s *syntax.Autoescape, out *output) error {
	on, err := f.truth(s.On)
	if err != nil {
		return err
	}
	defer func(was bool) { f.escaping = was }(f.escaping)
	inner := f.inner(&s.Body.Scope)
	inner.autoescape, f.escaping = on, on
	return inner.exec(s.Body.Stmts, out)
}

func (f *frame) labelled(s *syntax.Labelled, out *output) error {
	label, err := f.eval(s.Label)
	if err != nil {
		return err
	}
	return f.around(s.Tag, label, func() error { return f.exec(s.Stmts, out) })
}

func (r *run) around(tag *syntax.Tag, label value.Value, body func() error) error {
	if tag.Around == nil {
		return body()
	}
	return tag.Around(r.ctx, label, body)
}
