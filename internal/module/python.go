package module

import (
	"context"

	"pinch/internal/value"
)

// Kind is a sort of custom module, by the name of its folder: "modules" for _modules.
type Kind string

// The kinds that have a Table.
const (
	Modules Kind = "modules"
	States  Kind = "states"
)

// Python supplies the functions that a tree brings along. They win over the built-in ones.
type Python interface {
	// Funcs returns one module's custom functions by full name, or why there are none.
	// A name that is not builtIn is searched for harder.
	Funcs(env *Env, kind Kind, moduleName string, builtIn bool) (map[string]*Func, error)
	// Modules returns the names of the custom modules that work.
	Modules(env *Env, kind Kind) []string
	// Borrow returns a function of the installed Salt. If that has none it is nil, with the reason if there is one.
	Borrow(env *Env, kind Kind, name string) (*Func, error)
	// Borrowable returns the sorted full names of the functions in one module of that Salt.
	Borrowable(env *Env, kind Kind, moduleName string) []string
	// Close ends the interpreter, if one runs. A later call starts another.
	Close()
}

// DefForeign declares a function that binds its own arguments.
func DefForeign(name, doc string, sig *Signature, call func(context.Context, *Env, Args) (value.Value, error)) *Func {
	return &Func{Name: name, foreign: &foreign{doc, sig, call}}
}

type foreign struct {
	doc       string
	signature *Signature
	call      func(context.Context, *Env, Args) (value.Value, error)
}

// ForeignDoc returns the docstring of a function from DefForeign, and whether it is one.
func (f *Func) ForeignDoc() (string, bool) {
	if f.foreign == nil {
		return "", false
	}
	return f.foreign.doc, true
}

// NewSignature describes a function for DefForeign. The first positional of params may be given by position.
func NewSignature(params []Param, positional int, varArgs, varKeywords string) *Signature {
	sig := &Signature{Params: params, VarArgs: varArgs, VarKeywords: varKeywords, positional: positional, byName: map[string]int{}}
	for i, param := range params {
		sig.byName[param.Name] = i
	}
	return sig
}
