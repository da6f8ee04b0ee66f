// Package eventstate is Salt's event state module.
package eventstate

import (
	"context"

	"pinch/internal/module"
	"pinch/internal/value"
)

// Funcs lists the functions of the module.
func Funcs() []module.Func {
	return []module.Func{
		module.DefState("fire_master", send),
		module.DefState("mod_watch", send),
		module.DefState("send", send),
		module.DefState("wait", wait),
	}
}

type sendArgs struct {
	Tag         string      `salt:"name"`
	Data        value.Value `salt:"data,default=None"`
	Preload     value.Value `salt:"preload,default=None"`
	WithEnv     value.Value `salt:"with_env,default=False"`
	WithGrains  value.Value `salt:"with_grains,default=False"`
	WithPillar  value.Value `salt:"with_pillar,default=False"`
	ShowChanged bool        `salt:"show_changed,default=True"`
	Kwargs      *value.Dict `salt:"**kwargs"`
}

// send fires an event on the master, with the state's name as its tag.
func send(ctx context.Context, env *module.Env, a sendArgs) (module.Result, error) {
	var changes *value.Dict
	if a.ShowChanged {
		changes = value.DictOf("tag", a.Tag, "data", a.Data)
	}
	if env.Test {
		return module.Pending("Event would have been fired", changes), nil
	}
	a.Kwargs.Delete("__reqs__") // the arguments of other states, which may hold secrets
	sent, err := env.Call(ctx, "event.send", a.Tag, module.Kwargs{Dict: a.Kwargs}, module.Kw("data", a.Data, "preload", a.Preload,
		"with_env", a.WithEnv, "with_grains", a.WithGrains, "with_pillar", a.WithPillar))
	if err != nil {
		return module.Result{}, err
	}
	if !value.Truth(sent) {
		return module.Failed("Event fired").WithChanges(changes), nil
	}
	return module.Changed("Event fired", changes), nil
}

type waitArgs struct {
	Name module.Ignored `salt:"name"`
	Sfun module.Ignored `salt:"sfun,default=None"`
	Data module.Ignored `salt:"data,default=None"`
}

// wait fires its event only when a state that it watches has changed.
func wait(context.Context, *module.Env, waitArgs) (module.Result, error) {
	return module.Unchanged(""), nil
}
