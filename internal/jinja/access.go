package jinja

import (
	"context"

	"pinch/internal/py"
	"pinch/internal/value"
)

// getAttr is v.name: an attribute, or else an item.
func (r *run) getAttr(v value.Value, name string) (value.Value, error) {
	if attr, err := r.attribute(v, name); attr != nil || err != nil {
		return attr, err
	}
	key := value.Value(value.Str(name))
	if item, err := py.Item(v, key); item != nil || err != nil {
		return item, err
	}
	return r.missing(v, key), nil
}

// getItem is v[key]: an item, or else an attribute.
func (r *run) getItem(v, key value.Value) (value.Value, error) {
	if err := py.Present(v); err != nil {
		return nil, err
	}
	if item, err := py.Item(v, key); item != nil || err != nil {
		return keepMarkup(v, item), err
	}
	if name, ok := py.AsStr(key); ok {
		if attr, err := r.attribute(v, name); attr != nil || err != nil {
			return attr, err
		}
	}
	return r.missing(v, key), nil
}

// attribute is Python's getattr, or nil.
func (r *run) attribute(v value.Value, name string) (value.Value, error) {
	switch v := v.(type) {
	case *undefined:
		return nil, v.Absence()
	case *loop:
		return v.attr(name)
	case value.Str, Markup:
		if name == "format" || name == "format_map" {
			return r.formatMethod(v, name), nil
		}
	}
	return py.Attr(v, name), nil
}

// formatMethod returns a str.format whose fields follow a template's rules for attributes and items.
func (r *run) formatMethod(format value.Value, name string) py.Func {
	return func(_ context.Context, args py.Args) (value.Value, error) {
		formatter := py.Formatter{Attr: r.getAttr, Item: r.getItem}
		if isMarkup(format) {
			formatter.Escape = escapeFormatted
		}
		text, err := formatter.Method(value.String(format), name, args)
		return keepMarkup(format, text), err
	}
}

// missing returns the undefined value for an attribute or item that owner lacks.
func (r *run) missing(owner, key value.Value) value.Value {
	u := &undefined{strict: !r.env.AllowUndefined, owner: owner, key: key}
	if name, _ := py.AsStr(key); isInternal(name) {
		u.hint = "access to attribute '" + name + "' of '" + owner.TypeName() + "' object is unsafe."
	}
	return u
}

// isInternal reports whether name is one of the attributes that every Python object has, and that the sandbox hides.
func isInternal(name string) bool {
	switch name {
	case "__class__", "__dir__", "__doc__", "__eq__", "__init__", "__repr__", "__str__":
		return true
	}
	return false
}

// undefined returns an undefined value with its own error text.
func (r *run) undefined(hint string) value.Value {
	return &undefined{strict: !r.env.AllowUndefined, hint: hint}
}

// undefined stands for a missing variable, attribute or item. Any use of a strict one is an error. The other kind
// is empty and false, and fails only in arithmetic, lookups and calls.
type undefined struct {
	strict     bool
	owner, key value.Value // owner is nil for a variable
	hint       string
}

// IsUndefined reports whether v stands for a missing variable, attribute or item.
func IsUndefined(v value.Value) bool {
	_, ok := v.(*undefined)
	return ok
}

func (u *undefined) TypeName() string {
	if u.strict {
		return "StrictUndefined"
	}
	return "Undefined"
}

func (u *undefined) Absence() error {
	if u.hint != "" {
		return py.Errorf(ClassUndefined, "%s", u.hint)
	}
	key, err := py.Repr(u.key)
	if err != nil {
		return err
	} else if u.owner == nil {
		return py.Errorf(ClassUndefined, "%s is undefined", key)
	}
	owner := u.owner.TypeName() + " object"
	switch u.owner.(type) {
	case value.NoneType:
		owner = "None"
	case Markup:
		owner = "markupsafe." + owner
	case *namespace, *cycler:
		owner = "jinja2.utils." + owner
	case *loop, *macro:
		owner = "jinja2.runtime." + owner
	case *module:
		owner = "jinja2.environment." + owner
	}
	if _, ok := py.AsStr(u.key); ok {
		return py.Errorf(ClassUndefined, "'%s' has no attribute %s", owner, key)
	}
	return py.Errorf(ClassUndefined, "%s has no element %s", owner, key)
}

func (u *undefined) Refusal() error {
	if u.strict {
		return u.Absence()
	}
	return nil
}

func (u *undefined) Call(context.Context, py.Args) (value.Value, error) { return nil, u.Absence() }

func (*undefined) Equal(v value.Value) bool { return IsUndefined(v) }
func (*undefined) HashKey() value.Value     { return value.Tuple{value.Bytes("Undefined")} }
func (*undefined) Iter() py.Iterator        { return py.Over(nil) }
func (*undefined) Len() int                 { return 0 }
func (*undefined) Truth() bool              { return false }
func (*undefined) String() string           { return "" }
func (*undefined) Repr() string             { return "Undefined" }
