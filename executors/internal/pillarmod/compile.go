package pillarmod

import (
	"cmp"
	"context"

	"pinch/internal/module"
	"pinch/internal/pillar"
	"pinch/internal/value"
	"pinch/internal/yaml"
)

// view holds the arguments that say which pillar to show, and how.
type view struct {
	Pillarenv string `salt:"pillarenv,default=None"`
	Saltenv   string `salt:"saltenv,default=None"`
	Unmask    *bool  `salt:"unmask,default=None"`
}

// pillar is the one that the minion holds, unless an environment is named.
func (v view) pillar(ctx context.Context, env *module.Env) (*value.Dict, error) {
	if v.Pillarenv == "" && v.Saltenv == "" {
		return env.Pillar, nil
	}
	return v.compile(ctx, env, nil)
}

func (v view) compile(ctx context.Context, env *module.Env, override *value.Dict) (*value.Dict, error) {
	configured := env.Config.Str("pillarenv")
	if env.Config.Bool("pillarenv_from_saltenv") {
		configured = cmp.Or(v.Saltenv, env.Config.Str("saltenv"))
	}
	return compile(ctx, env, module.PillarRequest{Pillarenv: cmp.Or(v.Pillarenv, configured), Override: override})
}

// compile lets the pillar's own templates see true values.
func compile(ctx context.Context, env *module.Env, req module.PillarRequest) (*value.Dict, error) {
	return env.Minion.CompilePillar(module.WithCalled(ctx, ""), env, req)
}

type itemsArgs struct {
	Keys     []value.Value `salt:"*args"`
	Override value.Value   `salt:"pillar,default=None"`
	Cipher   string        `salt:"pillar_enc,default=None"`
	view
}

// items compiles the pillar afresh and returns it, leaving the one that the minion holds as it is.
// Given keys, it is pillar.item.
func items(ctx context.Context, env *module.Env, a itemsArgs) (value.Value, error) {
	if len(a.Keys) > 0 {
		return item(ctx, env, itemArgs{Keys: a.Keys, view: a.view})
	}
	override, err := pillar.Override(ctx, env, a.Override, a.Cipher)
	if err != nil {
		return nil, err
	}
	data, err := a.compile(ctx, env, override)
	if err != nil {
		return nil, err
	}
	return shown(ctx, env, data, a.Unmask), nil
}

// ls returns the top-level keys of a freshly compiled pillar.
func ls(ctx context.Context, env *module.Env, a itemsArgs) (value.Value, error) {
	pillar, err := items(ctx, env, a)
	if err != nil {
		return nil, err
	}
	return value.NewList(pillar.(*value.Dict).Keys()...), nil
}

// obfuscate is pillar.items with the name of its type in place of each value.
func obfuscate(ctx context.Context, env *module.Env, a itemsArgs) (value.Value, error) {
	pillar, err := items(ctx, env, a)
	if err != nil {
		return nil, err
	}
	return mapLeaves(pillar, func(v value.Value) value.Value { return value.Str("<" + value.TypeName(v) + ">") }, 0), nil
}

type extArgs struct {
	External value.Value `salt:"external"`
	Override *value.Dict `salt:"pillar,default=None"`
	Unmask   *bool       `salt:"unmask,default=None"`
}

// ext has the master compile the pillar with one more external pillar, which its on_demand_ext_pillar must allow.
func ext(ctx context.Context, env *module.Env, a extArgs) (value.Value, error) {
	if text, ok := a.External.(value.Str); ok {
		var err error
		if a.External, err = yaml.Load(string(text)); err != nil {
			return nil, module.Invalidf("external is not valid YAML: %w", err)
		}
	}
	external, ok := a.External.(*value.Dict)
	if !ok {
		return nil, module.Invalidf("external must be a dictionary, not %s", value.TypeName(a.External))
	}
	pillar, err := compile(ctx, env, module.PillarRequest{Saltenv: env.Config.Str("saltenv"), Ext: external, Override: a.Override})
	if err != nil {
		return nil, err
	}
	return shown(ctx, env, pillar, a.Unmask), nil
}
