package minemod

import (
	"context"
	"strings"

	"pinch/internal/module"
	"pinch/internal/value"
)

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
	answer, err := askMaster(ctx, env, "_mine_get", value.DictOf("tgt", a.Target, "fun", a.Function, "tgt_type", a.TargetType))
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
	store, err := readDataStore(env)
	if err != nil {
		return nil, err
	}
	mine := store.GetDict(localKey)
	names, several := value.Strings(a.Function), true
	if text, ok := a.Function.(value.Str); ok {
		names = strings.Split(string(text), ",")
		several = len(names) > 1
	}
	for _, name := range names {
		stored := mine.Get(name)
		if stored == nil {
			continue
		}
		if wrapped := mine.GetDict(name); wrapped.Has(aclKey) {
			stored = wrapped.Get(dataKey)
		}
		byID := value.DictOf(env.Config.Get("id"), stored)
		if !several {
			return byID, nil
		}
		found.Set(name, byID)
	}
	return found, nil
}
