package render

import (
	"context"
	"errors"
	"strings"

	"pinch/internal/jinja"
	"pinch/internal/module"
	"pinch/internal/py"
	"pinch/internal/saltnames"
	"pinch/internal/value"
)

// functions is a template's salt variable. It takes salt['a.b'], salt.a.b, 'a.b' in salt and salt.get('a.b').
type functions struct {
	env *module.Env
	// missed is the last function that was not found, for the error that may follow.
	missed *module.NotAvailableError
}

func (*functions) TypeName() string { return "salt.utils.templates.AliasedLoader" }

func (f *functions) Item(key value.Value) value.Value {
	name, _ := py.AsStr(key)
	fn, err := f.env.Functions.Lookup(f.env, name)
	if err != nil {
		f.missed, _ = errors.AsType[*module.NotAvailableError](err)
		return nil
	}
	return py.Func(func(ctx context.Context, args py.Args) (value.Value, error) {
		args, err := jinja.PlainArgs(args)
		if err != nil {
			return nil, err
		}
		// A command that fails in a template does not fail the job.
		return fn.Call(ctx, f.env.WithOwnRetcode(), module.Args{Positional: args.Pos, Keywords: args.Kw})
	})
}

// advice returns a line on the fallback, if failure is about the function that was last missed.
func (f *functions) advice(failure error) string {
	if f.missed == nil || f.missed.Advice == "" {
		return ""
	}
	_, function, _ := strings.Cut(f.missed.Name, ".")
	if text := failure.Error(); !strings.HasSuffix(text, "'"+f.missed.Name+"'") && !strings.HasSuffix(text, "'"+function+"'") {
		return ""
	}
	return "\n" + f.missed.Error()
}

func (f *functions) Contains(key value.Value) bool {
	name, _ := py.AsStr(key)
	return f.env.Functions.Has(f.env, name)
}

func (f *functions) Attr(name string) value.Value {
	switch {
	case name == "get":
		return py.Func(f.get)
	case name == "keys":
		return py.Func(f.keys)
	case strings.Contains(name, "."):
		return nil
	case len(f.env.Functions.Names(f.env, name)) == 0:
		if !f.env.Config.Bool(module.FallbackSetting) && saltnames.HasModule(string(module.Modules), name) {
			f.missed = &module.NotAvailableError{Name: name, Advice: module.FallbackHint}
		}
		return nil
	}
	return &moduleFunctions{f, name}
}

func (f *functions) get(_ context.Context, args py.Args) (value.Value, error) {
	var key, fallback value.Value
	if err := args.Unpack("get", "key", &key, "default?", &fallback); err != nil {
		return nil, err
	}
	if fn := f.Item(key); fn != nil {
		return fn, nil
	}
	return value.OrNone(fallback), nil
}

func (f *functions) keys(context.Context, py.Args) (value.Value, error) {
	var names []string
	for _, name := range f.env.Functions.Modules(f.env) {
		names = append(names, f.env.Functions.Names(f.env, name)...)
	}
	return value.Of(names), nil
}

// moduleFunctions is salt.a.
type moduleFunctions struct {
	all  *functions
	name string
}

func (*moduleFunctions) TypeName() string { return "salt.loader.lazy.LoadedMod" }

func (m *moduleFunctions) Attr(name string) value.Value {
	return m.all.Item(value.Str(m.name + "." + name))
}
