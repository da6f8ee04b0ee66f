// Package minemod is Salt's mine module: data that minions leave on the master for each other.
package minemod

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"pinch/internal/module"
	"pinch/internal/msgpack"
	"pinch/internal/value"
)

// Funcs lists the module's functions.
func Funcs() []module.Func {
	return []module.Func{
		module.Def("get", get),
	}
}

type getArgs struct {
	Target        value.Value `salt:"tgt"`
	Function      value.Value `salt:"fun"`
	TargetType    string      `salt:"tgt_type,default=glob"`
	ExcludeMinion bool        `salt:"exclude_minion,default=False"`
}

// get returns, by minion id, what the targeted minions have put in the mine under a name.
// For several names it returns that for each name.
func get(ctx context.Context, env *module.Env, a getArgs) (value.Value, error) {
	if env.Config.Masterless() {
		return getLocal(ctx, env, a)
	}
	answer, err := env.Master.Request(ctx, "_mine_get", value.DictOf("tgt", a.Target, "fun", a.Function, "tgt_type", a.TargetType))
	if byID, ok := answer.(*value.Dict); ok && a.ExcludeMinion {
		byID.Delete(env.Config.Str("id"))
	}
	return answer, err
}

func getLocal(ctx context.Context, env *module.Env, a getArgs) (value.Value, error) {
	found := value.NewDict()
	if matched, err := env.Call(ctx, "match."+a.TargetType, a.Target); err != nil || !value.Truth(matched) {
		return found, err
	}
	mine, err := localMine(env)
	if err != nil {
		return nil, err
	}
	names, several := value.Strings(a.Function), true
	if text, ok := a.Function.(value.Str); ok {
		names = strings.Split(string(text), ",")
		several = len(names) > 1
	}
	for _, name := range names {
		item := mine.Get(name)
		if item == nil {
			continue
		}
		if wrapped := mine.GetDict(name); wrapped.Has("__saltmine_acl__") {
			item = wrapped.Get("__data__")
		}
		byID := value.DictOf(env.Config.Get("id"), item)
		if !several {
			return byID, nil
		}
		found.Set(name, byID)
	}
	return found, nil
}

// localMine reads the mine that a minion without a master keeps in Salt's data store.
func localMine(env *module.Env) (*value.Dict, error) {
	path := filepath.Join(env.Config.Str("cachedir"), "datastore")
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	store, err := msgpack.UnmarshalDict(data)
	if err != nil {
		return nil, module.Errorf("%s: %w", path, err)
	}
	return store.GetDict("mine_cache"), nil
}
