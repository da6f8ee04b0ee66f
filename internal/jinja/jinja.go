// Package jinja renders Jinja2 3.1 templates, with Python's values and semantics, as Jinja2's sandboxed environment
// does with the "do" and loop control extensions.
//
// Parse reads a template once. An Env renders it any number of times, also concurrently. A host adds its own
// objects by implementing the interfaces of package py.
package jinja

import (
	"cmp"
	"context"
	"errors"

	"pinch/internal/jinja/syntax"
	"pinch/internal/py"
	"pinch/internal/value"
)

// Env is what a template can reach besides its variables. The zero Env has Jinja2's own filters, tests and globals.
type Env struct {
	// Load returns the template of a name, or an error that wraps ErrNotFound. One rendering asks once for each name.
	// It may change Globals, and the template that it returns then sees the change.
	Load func(ctx context.Context, name string) (*Template, error)

	// Globals are seen by every template, even one imported without context. Each template takes a shallow copy
	// when it starts.
	Globals *value.Dict
	// Filter and Test return the host's function of a name, or nil for Jinja2's own. The function gets the value
	// as its first argument. Its arguments may be any of a template's values: see Plain.
	Filter func(name string) py.Func
	Test   func(name string) py.Func

	// Finalize, if set, replaces the value of each {{ expression }} before it is printed.
	Finalize func(value.Value) (value.Value, error)

	// AllowUndefined chooses Jinja2's Undefined, which prints as nothing, over StrictUndefined.
	AllowUndefined bool
}

// ErrNotFound is what Env.Load returns for a template that does not exist.
var ErrNotFound = errors.New("template not found")

// Template is a parsed template. It is never changed.
type Template struct {
	name, newline string
	tree          *syntax.Template
}

// Parse reads a template. The name is for errors, which are of type *Error.
func Parse(name, text string, options syntax.Options) (*Template, error) {
	t := &Template{name: name, newline: cmp.Or(options.NewlineSequence, "\n")}
	tree, err := syntax.Parse(text, options)
	if bad, ok := errors.AsType[*syntax.Error](err); ok {
		return nil, t.errorAt(bad.Line, py.Errorf(ClassSyntax, "%s", bad.Message))
	}
	t.tree = tree
	return t, err
}
