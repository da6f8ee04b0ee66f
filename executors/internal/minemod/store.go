package minemod

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/msgpack"
	"pinch/internal/value"
)

// A minion without a master keeps its mine under this key of Salt's data store.
const localKey = "mine_cache"

func dataStorePath(env *module.Env) string {
	return filepath.Join(env.Config.Str("cachedir"), "datastore")
}

func readDataStore(env *module.Env) (*value.Dict, error) {
	data, err := os.ReadFile(dataStorePath(env))
	if errors.Is(err, fs.ErrNotExist) {
		return value.NewDict(), nil
	} else if err != nil {
		return nil, err
	}
	store, err := msgpack.UnmarshalDict(data)
	if err != nil {
		return nil, module.Errorf("%s: %w", dataStorePath(env), err)
	}
	return store, nil
}

func editLocal(env *module.Env, edit func(mine *value.Dict)) (value.Value, error) {
	store, err := readDataStore(env)
	if err != nil {
		return nil, err
	}
	if store.GetDict(localKey) == nil {
		store.Set(localKey, value.NewDict())
	}
	edit(store.GetDict(localKey))
	data, err := msgpack.Marshal(store)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(env.Config.Str("cachedir"), 0o755); err != nil {
		return nil, err
	}
	return value.True, host.WriteFile(dataStorePath(env), data, host.WriteOptions{NewMode: 0o600})
}

// askMaster fails in a custom grain, which runs before there is a master.
func askMaster(ctx context.Context, env *module.Env, command string, fields *value.Dict) (value.Value, error) {
	if env.Master == nil {
		return nil, module.Errorf("There is no mine before the minion has signed in")
	}
	return env.Master.Request(ctx, command, fields)
}

func tellMaster(ctx context.Context, env *module.Env, command string, fields *value.Dict) (value.Value, error) {
	_, err := askMaster(ctx, env, command, fields)
	return value.True, err
}

// put flushes in a step of its own, since a 3008 master fails on a request that asks for both.
func put(ctx context.Context, env *module.Env, items *value.Dict, flushFirst bool) (value.Value, error) {
	if flushFirst {
		if _, err := flush(ctx, env, module.NoArgs{}); err != nil {
			return nil, err
		}
	}
	if env.Config.Masterless() {
		return editLocal(env, func(mine *value.Dict) { mine.Update(items) })
	}
	return tellMaster(ctx, env, "_mine", value.DictOf("data", items, "clear", false))
}

type deleteArgs struct {
	Name string `salt:"fun"`
}

// deleteItem removes what this minion has put in the mine under a name.
func deleteItem(ctx context.Context, env *module.Env, a deleteArgs) (value.Value, error) {
	if env.Config.Masterless() {
		return editLocal(env, func(mine *value.Dict) { mine.Delete(a.Name) })
	}
	return tellMaster(ctx, env, "_mine_delete", value.DictOf("fun", a.Name))
}

// flush removes all that this minion has put in the mine.
func flush(ctx context.Context, env *module.Env, _ module.NoArgs) (value.Value, error) {
	if env.Config.Masterless() {
		return editLocal(env, (*value.Dict).Clear)
	}
	return tellMaster(ctx, env, "_mine_flush", value.NewDict())
}
