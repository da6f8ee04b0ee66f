package module

import (
	"context"
	"reflect"
	"strings"

	"pinch/internal/value"
)

// Func is an execution or state function.
type Func struct {
	// Name is "run" in a provider's list, and "cmd.run" once it comes from a Table.
	Name string
	// Outputter is the hint that the master uses to print the return, such as "highstate".
	Outputter string

	foreign *foreign // set instead of the rest by DefForeign
	isState bool
	body    any // the Go function that was declared
	args    reflect.Type
	call    func(ctx context.Context, env *Env, args any) (value.Value, error)
}

// NoArgs is the argument struct of a function without parameters.
type NoArgs struct{}

// Def declares an execution function. A is a struct with one tagged field per parameter: see Signature.
// The doc comment of fn is what sys.doc shows.
func Def[A any](name string, fn func(context.Context, *Env, A) (value.Value, error)) Func {
	return Func{Name: name, body: fn, args: reflect.TypeFor[A](), call: func(ctx context.Context, env *Env, args any) (value.Value, error) {
		return fn(ctx, env, *args.(*A))
	}}
}

// DefState declares a state function. It returns the dict that Salt's states return.
// An error from fn means what an exception does in Salt; an expected failure is a Failed result.
func DefState[A any](name string, fn func(context.Context, *Env, A) (Result, error)) Func {
	def := Def(name, func(ctx context.Context, env *Env, args A) (value.Value, error) {
		result, err := fn(ctx, env, args)
		if err != nil {
			return nil, err
		}
		return result.Dict(), nil
	})
	def.isState, def.body = true, fn
	return def
}

// WithOutputter returns f with an outputter hint.
func (f Func) WithOutputter(outputter string) Func {
	f.Outputter = outputter
	return f
}

// Signature describes the parameters of f.
func (f *Func) Signature() *Signature {
	if f.foreign != nil {
		return f.foreign.signature
	}
	return signatureOf(f.args)
}

// Call binds args and runs the function. It never returns a nil value without an error.
func (f *Func) Call(ctx context.Context, env *Env, args Args) (value.Value, error) {
	if f.foreign != nil {
		return f.foreign.call(ctx, env, args)
	}
	bound := reflect.New(f.args)
	_, short, _ := strings.Cut(f.Name, ".")
	if err := f.Signature().bind(ctx, env, short, args, bound.Elem()); err != nil {
		return nil, err
	}
	ret, err := f.call(ctx, env, bound.Interface())
	if err != nil {
		return nil, err
	}
	if f.isState {
		nameResult(ret.(*value.Dict), args, bound.Elem())
	}
	return value.OrNone(ret), nil
}

// nameResult gives a state's result the name that the state was called with, unless it chose another.
// A path is given with its ~ expanded.
func nameResult(result *value.Dict, args Args, bound reflect.Value) {
	if !value.IsNone(result.Get("name")) {
		return
	}
	name := args.Keywords.Get("name")
	if len(args.Positional) > 0 {
		name = args.Positional[0]
	}
	if text, _ := value.AsText(name); strings.HasPrefix(text, "~") {
		if field := bound.FieldByName("Name"); field.IsValid() && field.Type() == reflect.TypeFor[Path]() {
			name = value.Str(field.String())
		}
	}
	result.Set("name", name)
}

// Args are the arguments of one call.
type Args struct {
	Positional []value.Value
	Keywords   *value.Dict // may be nil
}

// Kwargs marks a dict as keyword arguments in Env.Call.
type Kwargs struct{ Dict *value.Dict }

// Kw makes keyword arguments from alternating names and values.
func Kw(pairs ...any) Kwargs { return Kwargs{value.DictOf(pairs...)} }

// ArgsOf sorts Go values into positional and keyword arguments. A later Kwargs overrides an earlier one.
func ArgsOf(args ...any) Args {
	sorted := Args{Keywords: value.NewDict()}
	for _, arg := range args {
		if keywords, ok := arg.(Kwargs); ok {
			sorted.Keywords.Update(keywords.Dict)
		} else {
			sorted.Positional = append(sorted.Positional, value.Of(arg))
		}
	}
	return sorted
}
