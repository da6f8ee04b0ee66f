package pybridge

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"pinch/internal/module"
	"pinch/internal/value"
)

// imported is what importing a file gave.
type imported struct {
	modules map[string]map[string]*module.Func // by each name of the module, and then by full name
	err     error
}

// Funcs imports the files that may supply a module. Of several that have a function, the first wins.
func (b *Bridge) Funcs(env *module.Env, kind module.Kind, name string, builtIn bool) (funcs map[string]*module.Func, reason error) {
	for _, f := range candidates(b.current(env).files(kind), name, builtIn) {
		if !builtIn && b.leavesToSalt(env, f) {
			continue
		}
		found := b.load(context.Background(), env, f)
		if found.err != nil && slices.Contains(f.mayBe, name) {
			reason = found.err
		}
		for full, fn := range found.modules[name] {
			if funcs == nil {
				funcs = map[string]*module.Func{}
			}
			if funcs[full] == nil {
				funcs[full] = fn
			}
		}
	}
	if len(funcs) > 0 {
		return funcs, nil
	}
	return nil, reason
}

// Modules imports all the files of a kind.
func (b *Bridge) Modules(env *module.Env, kind module.Kind) []string {
	var names []string
	for _, f := range b.current(env).files(kind) {
		for name := range b.load(context.Background(), env, f).modules {
			names = append(names, name)
		}
	}
	return names
}

// load imports a file once. A failure is remembered too, so that a file that hangs costs its time only once.
func (b *Bridge) load(ctx context.Context, env *module.Env, f *file) *imported {
	if known := f.imported.Load(); known != nil {
		return known
	}
	if slices.Contains(b.loading, f.path) {
		return &imported{}
	}
	fields := value.DictOf("op", "describe", "kind", string(f.kind), "path", f.path)
	// A command that fails in __virtual__ does not fail the job.
	reply, err := b.do(ctx, env.WithOwnRetcode(), request{"importing " + f.path, loadTimeout, fields})
	description, _ := reply.(*value.Dict)
	found := &imported{modules: map[string]map[string]*module.Func{}, err: Brief(err)}
	if description.Has("declined") {
		found.err = errors.New(description.GetStr("declined"))
	} else if err != nil && IsLackOfSalt(found.err.Error()) && b.cfg.Bool(module.FallbackSetting) && canBorrow(f.kind) {
		env.Log.Info("Leaving a custom module to the Python fallback", "file", f.path, "reason", found.err)
	} else if err != nil {
		env.Log.Error("Could not load a custom module", "file", f.path, "error", found.err)
	}
	for _, name := range value.Strings(description.Get("names")) {
		found.modules[name] = map[string]*module.Func{}
		for _, function := range value.Listify(description.Get("functions")) {
			fields, _ := function.(*value.Dict)
			fn := b.define(env, f, name, fields)
			found.modules[name][fn.Name] = fn
		}
	}
	f.imported.CompareAndSwap(nil, found)
	return f.imported.Load()
}

func (b *Bridge) define(env *module.Env, f *file, moduleName string, described *value.Dict) *module.Func {
	name := fmt.Sprintf("%s.%s", moduleName, described.GetStr("name"))
	place := value.DictOf("path", f.path, "attribute", described.Get("attribute"))
	op, timeout := "call", callTimeout
	switch f.kind {
	case renderersKind:
		op = "render"
	case grainsKind:
		timeout = loadTimeout
	}
	call := func(ctx context.Context, env *module.Env, args module.Args) (value.Value, error) {
		fields := value.DictOf("op", op, "kind", string(f.kind), "args", value.NewList(args.Positional...), "kwargs", args.Keywords.Copy())
		fields.Update(place)
		caller, _ := from(env)
		result, err := caller.do(ctx, env, request{name, timeout, fields})
		return result, asBugInState(f.kind, err)
	}
	fn := module.DefForeign(name, described.GetStr("doc"), signatureFrom(described), call)
	fn.Outputter = described.GetStr("outputter")
	b.current(env).places.Store(fn, place)
	return fn
}

func signatureFrom(described *value.Dict) *module.Signature {
	var params []module.Param
	for _, param := range value.Listify(described.Get("params")) {
		fields, _ := param.(*value.Dict)
		params = append(params, module.Param{Name: fields.GetStr("name"), Required: !fields.Has("default"), Default: fields.Get("default")})
	}
	positional, _ := value.AsInt(described.Get("positional"))
	return module.NewSignature(params, int(positional), described.GetStr("varargs"), described.GetStr("varkw"))
}
