// Package pinchstate is the pinch state module.
package pinchstate

import (
	"cmp"
	"context"

	"pinch/internal/module"
	"pinch/internal/value"
)

// Funcs lists the module's functions.
func Funcs() []module.Func {
	return []module.Func{module.DefState("upgraded", upgraded)}
}

type upgradedArgs struct {
	Name       string      `salt:"name"`
	Version    string      `salt:"version,default=None"`
	Timeout    int         `salt:"timeout,default=120"`
	Refresh    bool        `salt:"refresh,default=True"`
	FromRepo   value.Value `salt:"fromrepo,default=None"`
	Source     value.Value `salt:"source,default=None"`
	SourceHash value.Value `salt:"source_hash,default=None"`
}

// upgraded makes sure that Pinch is of a version, which is the name unless version is given, as pinch.upgrade does.
// The run goes on to its later states under the version that started it.
func upgraded(ctx context.Context, env *module.Env, a upgradedArgs) (module.Result, error) {
	ret, err := env.Call(ctx, "pinch.upgrade", cmp.Or(a.Version, a.Name),
		module.Kw("timeout", a.Timeout, "refresh", a.Refresh, "fromrepo", a.FromRepo, "test", env.Test,
			"source", a.Source, "source_hash", a.SourceHash))
	if err != nil {
		return module.Failed(err.Error()), nil
	}
	result, err := module.ResultFrom(ret)
	if versions := result.Extra; versions.GetStr("old") != versions.GetStr("new") {
		result.Changes = versions
	}
	result.Extra = nil
	return result, err
}
