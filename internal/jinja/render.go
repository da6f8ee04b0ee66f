package jinja

import (
	"context"
	"errors"

	"pinch/internal/py"
	"pinch/internal/value"
)

// Render runs a template with variables, which may be nil. Its errors are of type *Error.
func (e *Env) Render(ctx context.Context, t *Template, vars *value.Dict) (string, error) {
	return "", errors.ErrUnsupported
}

// Markup is a str that is safe from HTML escaping, and that escapes a str that is added to it.
type Markup string

// TypeName implements value.Value.
func (Markup) TypeName() string { return "Markup" }

// Plain returns v with only the types of package value in it, at any depth: Markup and an imported template become a
// str, and views, ranges and generators become lists. An undefined value is an error. Functions and the host's objects
// stay. A list or dict with nothing to convert is returned itself, so changes to it reach the template.
func Plain(v value.Value) (value.Value, error) { return v, nil }

// PlainArgs applies Plain to each argument.
func PlainArgs(args py.Args) (py.Args, error) { return args, nil }

// IsUndefined reports whether v stands for a missing variable, attribute or item.
func IsUndefined(v value.Value) bool { return false }

// Variables returns the variables of the template that called the host's function that was given ctx.
func Variables(ctx context.Context) *value.Dict { return nil }
