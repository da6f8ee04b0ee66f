// Package eventmod is the event execution module.
package eventmod

import (
	"context"
	"errors"
	"os"
	"strings"

	"pinch/internal/module"
	"pinch/internal/value"
)

// Funcs lists the module's functions.
func Funcs() []module.Func {
	return []module.Func{
		module.Def("fire", fire),
		module.Def("fire_master", fireMaster),
		module.Def("send", send),
	}
}

type fireArgs struct {
	Data value.Value `salt:"data"`
	Tag  string      `salt:"tag"`
}

// fire hands an event to this host's daemon.
func fire(ctx context.Context, env *module.Env, a fireArgs) (value.Value, error) {
	if _, isDict := a.Data.(*value.Dict); !isDict || a.Tag == "" {
		env.Log.Error("A local event needs a tag, and a dictionary as its data")
		return value.False, nil
	}
	return sent(env, a.Tag, env.Minion.FireLocal(ctx, a.Tag, a.Data))
}

type fireMasterArgs struct {
	fireArgs
	Preload *value.Dict `salt:"preload,default=None"`
}

// fireMaster puts an event on the master's bus. The keys of preload stand beside data in the event.
func fireMaster(ctx context.Context, env *module.Env, a fireMasterArgs) (value.Value, error) {
	if env.Config.Masterless() {
		env.Log.Warn("Local mode detected. Event with tag " + a.Tag + " will NOT be sent.")
		return value.False, nil
	}
	if a.Preload.Len() == 0 || env.Master == nil {
		return sent(env, a.Tag, env.Minion.FireMaster(ctx, a.Tag, a.Data))
	}
	load := value.DictOf("tag", a.Tag, "data", a.Data)
	load.Update(a.Preload)
	_, err := env.Master.Request(ctx, "_minion_event", load)
	return sent(env, a.Tag, err)
}

func sent(env *module.Env, tag string, err error) (value.Value, error) {
	if err != nil && !errors.Is(err, module.ErrNoDaemon) {
		env.Log.Error("Could not send an event", "tag", tag, "error", err)
	}
	return value.Bool(err == nil), nil
}

type sendArgs struct {
	Tag         string      `salt:"tag"`
	Data        value.Value `salt:"data,default=None"`
	Preload     *value.Dict `salt:"preload,default=None"`
	WithEnv     value.Value `salt:"with_env,default=False"`
	WithGrains  value.Value `salt:"with_grains,default=False"`
	WithPillar  value.Value `salt:"with_pillar,default=False"`
	WithEnvOpts bool        `salt:"with_env_opts,default=False"`
	Kwargs      *value.Dict `salt:"**kwargs"`
}

// send puts an event on the master's bus, or the local one without a master. Each with_ argument adds that data:
// all of it for True, or the keys in a list.
func send(ctx context.Context, env *module.Env, a sendArgs) (value.Value, error) {
	data := value.NewDict()
	addChosen(data, "environ", environ(), a.WithEnv)
	addChosen(data, "grains", env.Grains, a.WithGrains)
	addChosen(data, "pillar", env.Pillar, a.WithPillar)
	if a.WithEnvOpts {
		data.Set("saltenv", env.Config.Get("saltenv"))
		data.Set("pillarenv", env.Config.Get("pillarenv"))
	}
	data.Update(a.Kwargs)
	if given, ok := a.Data.(*value.Dict); ok {
		data.Update(given)
	}
	if env.Config.Masterless() {
		return fire(ctx, env, fireArgs{data, a.Tag})
	}
	return fireMaster(ctx, env, fireMasterArgs{fireArgs{data, a.Tag}, a.Preload})
}

func addChosen(data *value.Dict, name string, source *value.Dict, choice value.Value) {
	if !value.Truth(choice) {
		return
	}
	keys, onlySome := value.Items(choice)
	chosen := value.NewDict()
	for key, v := range source.All() {
		if !onlySome || value.Contains(keys, key) {
			chosen.Store(key, v)
		}
	}
	data.Set(name, chosen)
}

func environ() *value.Dict {
	variables := value.NewDict()
	for _, entry := range os.Environ() {
		name, text, _ := strings.Cut(entry, "=")
		variables.Set(name, text)
	}
	return variables
}
