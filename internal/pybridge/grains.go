package pybridge

import (
	"context"
	"maps"
	"slices"

	"pinch/internal/module"
	"pinch/internal/value"
)

// Grains calls each custom grain function, and hands its grains to add, which is to merge them into env.Grains.
// One that fails is logged by name and left out.
func Grains(ctx context.Context, env *module.Env, add func(*value.Dict)) {
	b, ok := from(env)
	if !ok {
		return
	}
	for _, f := range b.current(env).files(grainsKind) {
		for _, funcs := range b.load(ctx, env, f).modules {
			for _, name := range slices.Sorted(maps.Keys(funcs)) {
				found, err := funcs[name].Call(ctx, env, grainArgs(env, funcs[name].Signature()))
				if err != nil {
					env.Log.Error("A custom grain failed", "function", name, "file", f.path, "error", Brief(err))
				} else if grains, ok := found.(*value.Dict); ok {
					add(grains)
				}
			}
		}
	}
}

func grainArgs(env *module.Env, sig *module.Signature) module.Args {
	keywords := value.NewDict()
	if sig.Takes("grains") {
		keywords.Set("grains", env.Grains)
	}
	if sig.Takes("proxy") {
		keywords.Set("proxy", nil)
	}
	return module.Args{Keywords: keywords}
}
