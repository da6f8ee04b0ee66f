package jinja

import (
	"context"
	"errors"
	"strings"

	"pinch/internal/jinja/syntax"
	"pinch/internal/py"
	"pinch/internal/value"
)

const (
	maxCalls = 1000   // macros, includes, imports, blocks and recursive loops within each other
	maxStack = 20_000 // statements and expressions within each other, across those
)

// Render runs a template with variables, which may be nil. Its errors are of type *Error.
func (e *Env) Render(ctx context.Context, t *Template, vars *value.Dict) (string, error) {
	r := &run{env: e, done: ctx.Done(), templates: map[string]*Template{}, modules: map[*Template]*module{}}
	r.ctx = context.WithValue(ctx, runKey{}, r)
	if err := r.checkNeeds(t); err != nil {
		return "", err
	}
	given := e.Globals.Copy()
	given.Update(vars)
	var out output
	if err := r.newInstance(t, given).render(t, &out); err != nil {
		return "", err
	}
	return out.String(), nil
}

// run is one call of Render.
type run struct {
	env       *Env
	ctx       context.Context
	done      <-chan struct{}
	templates map[string]*Template
	modules   map[*Template]*module // those imported without context
	caller    *frame                // where the latest call was made
	calls     int
	stack     int
}

type runKey struct{}

// Variables returns the variables of the template that called the host's function that was given ctx.
func Variables(ctx context.Context) *value.Dict {
	if r, ok := ctx.Value(runKey{}).(*run); ok && r.caller != nil {
		return r.caller.visible()
	}
	return value.NewDict()
}

func (r *run) cancelled() error {
	select {
	case <-r.done:
		return context.Cause(r.ctx)
	default:
		return nil
	}
}

// descend runs something that can recur.
func (r *run) descend(body func() error) error {
	if r.calls == maxCalls {
		return py.LimitError("recursion", maxCalls, "nested macro calls, includes or imports")
	}
	if err := r.cancelled(); err != nil {
		return err
	}
	r.calls++
	defer func() { r.calls-- }()
	return body()
}

// checkNeeds fails as Jinja2's compiler does on an unknown filter or test.
func (r *run) checkNeeds(t *Template) error {
	for _, need := range t.tree.Needs {
		if r.function(need.Name, need.IsTest) == nil {
			return t.errorAt(need.Line(), py.Errorf(ClassSyntax, "No %s named '%s'.", functionKind(need.IsTest), need.Name))
		}
	}
	return nil
}

// instance is a template being rendered, together with those that it extends. Jinja2 calls it the context.
type instance struct {
	*run
	given    *value.Dict // never changed
	vars     value.Dict  // assigned at the top level
	exports  value.Dict
	blocks   map[string][]blockCode // from the child's to the oldest parent's
	escaping bool                   // whether an autoescape statement is running
}

func (r *run) newInstance(t *Template, given *value.Dict) *instance {
	in := &instance{run: r, given: given}
	in.addBlocks(t)
	return in
}

// render runs the top level of t, and then that of the template that it extends.
func (in *instance) render(t *Template, out *output) error {
	code := &activation{instance: in, template: t}
	f := code.newFrame(&t.tree.Scope, nil)
	f.isTop = true
	defer func(muted bool) { out.muted = muted }(out.muted)
	out.muted = false
	if err := f.exec(t.tree.Stmts, out); err != nil || code.parent == nil {
		return err
	}
	return f.locate(code.extendsLine, in.descend(func() error { return in.render(code.parent, out) }))
}

// activation is one run of a template's top level or of a block.
type activation struct {
	*instance
	template    *Template
	block       *blockRef // nil at the top level
	parent      *Template // once "extends" has run
	extendsLine int
}

// resolve finds a name that no scope has, or returns nil.
func (a *activation) resolve(name string) value.Value {
	switch {
	case name == "self":
		return templateRef{a.instance}
	case name == "super" && a.block != nil:
		return a.block.super()
	}
	if v := a.vars.Get(name); v != nil {
		return v
	}
	if v := a.given.Get(name); v != nil {
		return v
	}
	return builtinGlobal(name)
}

// frame holds the variables of a running scope. A nil slot is undefined.
type frame struct {
	*activation
	scope      *syntax.Scope
	slots      []value.Value
	outer      *frame
	isTop      bool
	isMacro    bool
	autoescape bool // whether the code stands inside an autoescape statement
}

func (a *activation) newFrame(scope *syntax.Scope, outer *frame) *frame {
	f := &frame{activation: a, scope: scope, slots: make([]value.Value, len(scope.Vars)), outer: outer}
	f.autoescape = outer != nil && outer.autoescape
	for i := range scope.Vars {
		switch v := &scope.Vars[i]; v.Start {
		case syntax.FromContext:
			f.slots[i] = a.resolve(v.Name)
		case syntax.FromOuter:
			f.slots[i] = f.load(v.Outer)
		}
	}
	return f
}

func (f *frame) inner(scope *syntax.Scope) *frame { return f.newFrame(scope, f) }

func (f *frame) load(ref syntax.Ref) value.Value {
	for range ref.Up {
		f = f.outer
	}
	return f.slots[ref.Slot]
}

// store assigns to a name. At the top level, blocks see it too, and other templates can import it if it is public.
func (f *frame) store(name *syntax.Name, v value.Value, public bool) {
	f.slots[name.Slot] = v
	if !f.isTop {
		return
	}
	f.vars.Set(name.Name, v)
	if public && !strings.HasPrefix(name.Name, "_") {
		f.exports.Set(name.Name, v)
	} else {
		f.exports.Delete(name.Name)
	}
}

// visible returns the variables that a template gets if it is included here with context.
func (f *frame) visible() *value.Dict {
	var all *value.Dict
	if f.outer != nil {
		all = f.outer.visible()
	} else {
		all = f.given.Copy()
		all.Update(&f.vars)
	}
	for i, v := range f.scope.Vars {
		if v.Assigned && f.slots[i] != nil {
			all.Set(v.Name, f.slots[i])
		}
	}
	return all
}

// locate gives an error its place or, if it has one, notes that it came through this line.
func (f *frame) locate(line int, err error) error {
	if err == nil || errors.Is(err, errBreak) || errors.Is(err, errContinue) {
		return err
	}
	located, ok := err.(*Error) //nolint:errorlint // one that a host function wrapped belongs to another rendering
	if !ok {
		located = f.template.errorAt(line, err)
	} else if located.unwinding != f.callRoot() {
		located.addVia(Place{f.template.name, line})
	}
	located.unwinding = f.callRoot()
	return located
}

// callRoot returns the outermost frame of the running template, block or macro.
func (f *frame) callRoot() *frame {
	for f.outer != nil && !f.isMacro {
		f = f.outer
	}
	return f
}

// output collects text. It is muted for the rest of a template once that has extended another.
type output struct {
	strings.Builder
	muted bool
}

func (o *output) write(text string) error {
	if o.Len()+len(text) > py.MaxText {
		return py.LimitError("the output", py.MaxText, "bytes")
	}
	o.WriteString(text)
	return nil
}
