// Package matchmod is Salt's match module: it tries targets on this minion.
package matchmod

import (
	"cmp"
	"context"

	"pinch/internal/match"
	"pinch/internal/module"
	"pinch/internal/value"
)

// Funcs lists the functions of the module.
func Funcs() []module.Func {
	return []module.Func{
		module.Def("compound", compound),
		module.Def("filter_by", filterBy),
		module.Def("glob", glob),
		module.Def("grain", grain),
		module.Def("grain_pcre", grainPCRE),
		module.Def("ifelse", ifelse),
		module.Def("ipcidr", ipcidr),
		module.Def("list", list),
		module.Def("pcre", pcre),
		module.Def("pillar", pillar),
		module.Def("pillar_pcre", pillarPCRE),
		module.Def("search_by", searchBy),
	}
}

// matches logs a malformed target, and takes it as one that does not match.
func matches(env *module.Env, tgt value.Value, tgtType, id, delimiter string) value.Bool {
	minion := match.New(env.Config, env.Grains, env.Pillar)
	minion.ID = cmp.Or(id, minion.ID)
	matched, err := minion.Matches(tgt, tgtType, delimiter)
	if err != nil {
		env.Log.Error(err.Error())
	}
	return value.Bool(matched)
}

type idArgs struct {
	Target value.Value `salt:"tgt"`
	ID     string      `salt:"minion_id,default=None"`
}

// glob says whether the id matches a glob.
func glob(_ context.Context, env *module.Env, a idArgs) (value.Value, error) {
	return matches(env, a.Target, "glob", a.ID, ""), nil
}

// pcre says whether the start of the id matches a regex.
func pcre(_ context.Context, env *module.Env, a idArgs) (value.Value, error) {
	return matches(env, a.Target, "pcre", a.ID, ""), nil
}

// list says whether the id is in a list, which may be text with commas.
func list(_ context.Context, env *module.Env, a idArgs) (value.Value, error) {
	return matches(env, a.Target, "list", a.ID, ""), nil
}

// compound says whether the minion matches a compound target such as 'web* and G@os:Debian'.
func compound(_ context.Context, env *module.Env, a idArgs) (value.Value, error) {
	return matches(env, a.Target, "compound", a.ID, ""), nil
}

type dataArgs struct {
	Target    value.Value `salt:"tgt"`
	Delimiter string      `salt:"delimiter,default=:"`
}

// grain says whether the grains match key:glob.
func grain(_ context.Context, env *module.Env, a dataArgs) (value.Value, error) {
	return matches(env, a.Target, "grain", "", a.Delimiter), nil
}

// grainPCRE says whether the grains match key:regex.
func grainPCRE(_ context.Context, env *module.Env, a dataArgs) (value.Value, error) {
	return matches(env, a.Target, "grain_pcre", "", a.Delimiter), nil
}

// pillar says whether the pillar matches key:glob.
func pillar(_ context.Context, env *module.Env, a dataArgs) (value.Value, error) {
	return matches(env, a.Target, "pillar", "", a.Delimiter), nil
}

// pillarPCRE says whether the pillar matches key:regex.
func pillarPCRE(_ context.Context, env *module.Env, a dataArgs) (value.Value, error) {
	return matches(env, a.Target, "pillar_pcre", "", a.Delimiter), nil
}

type ipcidrArgs struct {
	Target value.Value `salt:"tgt"`
}

// ipcidr says whether the minion has an address, or one in a network.
func ipcidr(_ context.Context, env *module.Env, a ipcidrArgs) (value.Value, error) {
	return matches(env, a.Target, "ipcidr", "", ""), nil
}
