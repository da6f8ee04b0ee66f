package jinja

import (
	"errors"
	"fmt"
	"strings"

	"pinch/internal/jinja/syntax"
	"pinch/internal/py"
	"pinch/internal/value"
)

// module is an imported template: its output, with its public variables and macros as attributes.
type module struct {
	name    string
	text    string
	exports *value.Dict
}

func (*module) TypeName() string               { return "TemplateModule" }
func (m *module) Attr(name string) value.Value { return m.exports.Get(name) }
func (m *module) String() string               { return m.text }
func (m *module) Repr() string                 { return "<TemplateModule " + value.Repr(value.Str(m.name)) + ">" }

func notFound(format string, args ...any) error { return py.Errorf(ClassNotFound, format, args...) }

// loadTemplate asks the host for each name only once.
func (f *frame) loadTemplate(written value.Value) (*Template, error) {
	if err := py.Present(written); err != nil {
		return nil, err
	}
	name, ok := py.AsStr(written)
	if !ok {
		return nil, py.TypeError("a template name must be str, not %s", written.TypeName())
	} else if f.env.Load == nil {
		return nil, py.TypeError("no loader for this environment specified")
	}
	if t, ok := f.templates[name]; ok {
		return t, nil
	}
	t, err := f.env.Load(f.ctx, name)
	if errors.Is(err, ErrNotFound) {
		return nil, notFound("%s", name)
	} else if err != nil {
		return nil, err
	}
	if err := f.checkNeeds(t); err != nil {
		return nil, err
	}
	f.templates[name] = t
	return t, nil
}

// isNotFound reports whether err says that the template asked for is missing, not one that it needs.
func isNotFound(err error) bool {
	_, located := errors.AsType[*Error](err)
	return !located && py.ClassOf(err) == ClassNotFound
}

// selectTemplate returns the template of a name, or the first that exists of a list.
func (f *frame) selectTemplate(names value.Value) (*Template, error) {
	if _, isName := py.AsStr(names); isName || IsUndefined(names) {
		return f.loadTemplate(names)
	} else if !value.Truth(names) {
		return nil, notFound("Tried to select from an empty list of templates.")
	}
	choices, err := py.Collect(names)
	if err != nil {
		return nil, err
	}
	var tried []string
	for _, name := range choices {
		if err := py.Present(name); err != nil {
			tried = append(tried, err.Error())
		} else if t, err := f.loadTemplate(name); isNotFound(err) {
			tried = append(tried, value.String(name))
		} else {
			return t, err
		}
	}
	return nil, notFound("none of the templates given were found: %s", strings.Join(tried, ", "))
}

// makeModule runs a template. Without context it sees only the globals, and runs once.
func (f *frame) makeModule(t *Template, withContext bool) (*module, error) {
	var given *value.Dict
	if withContext {
		given = f.visible()
	} else if m, ok := f.modules[t]; ok {
		return m, nil
	} else {
		given = f.env.Globals.Copy()
	}
	in := f.newInstance(t, given)
	var out output
	if err := f.descend(func() error { return in.render(t, &out) }); err != nil {
		return nil, err
	}
	m := &module{t.name, out.String(), &in.exports}
	if !withContext {
		f.modules[t] = m
	}
	return m, nil
}

func (f *frame) include(s *syntax.Include, out *output) error {
	names, err := f.eval(s.Template)
	if err != nil {
		return err
	}
	t, err := f.selectTemplate(names)
	if s.IgnoreMissing && isNotFound(err) {
		return nil
	} else if err != nil {
		return err
	}
	m, err := f.makeModule(t, s.WithContext)
	if err != nil {
		return err
	}
	return out.write(m.text)
}

func (f *frame) execImport(s *syntax.Import) error {
	name, err := f.eval(s.Template)
	if err != nil {
		return err
	} else if s.Tag != nil {
		return f.around(s.Tag, name, func() error { return f.importNamed(s, name) })
	}
	return f.importNamed(s, name)
}

func (f *frame) importNamed(s *syntax.Import, name value.Value) error {
	t, err := f.loadTemplate(name)
	if err != nil {
		return err
	}
	m, err := f.makeModule(t, s.WithContext)
	if err != nil {
		return err
	}
	if s.Tag != nil {
		v, err := f.apply(value.Str(s.Tag.Filter), false, py.Positional(value.Str(m.text)))
		if err == nil {
			f.store(s.Target, v, true)
		}
		return err
	}
	if s.Target != nil {
		f.store(s.Target, m, false)
	}
	for _, imported := range s.Names {
		v := m.exports.Get(imported.Name)
		if v == nil {
			v = f.undefined(fmt.Sprintf("the template %s (imported on line %d) does not export the requested name '%s'",
				value.Repr(value.Str(m.name)), s.Line(), imported.Name))
		}
		f.store(imported.Target, v, false)
	}
	return nil
}
