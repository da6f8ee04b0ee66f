// Package userstate is Salt's user state module.
package userstate

import (
	"context"
	"fmt"

	"pinch/internal/module"
	"pinch/internal/systool"
	"pinch/internal/value"
)

// Funcs lists the module's functions.
func Funcs() []module.Func {
	return []module.Func{
		module.DefState("absent", absent),
		module.DefState("present", present),
	}
}

// lookUp returns user.info, from the local file alone if local is set.
func lookUp(ctx context.Context, env *module.Env, name string, local bool) (*value.Dict, error) {
	if local {
		return systool.CallDict(ctx, env, "user.info", name, module.Kw("root", "/"))
	}
	return systool.CallDict(ctx, env, "user.info", name)
}

// sortOutGroups tells the groups that exist from those that do not.
func sortOutGroups(ctx context.Context, env *module.Env, groups []string) (existing, missing []string) {
	for _, group := range groups {
		if _, ok := env.Accounts.Group(ctx, group); ok {
			existing = append(existing, group)
		} else {
			missing = append(missing, group)
		}
	}
	return existing, missing
}

type absentArgs struct {
	Name  string `salt:"name"`
	Purge bool   `salt:"purge,default=False"`
	Force bool   `salt:"force,default=False"`
	Local bool   `salt:"local,default=False"`
}

// absent makes sure that a user does not exist. With purge the home goes too, and with force a user who is logged in.
func absent(ctx context.Context, env *module.Env, a absentArgs) (module.Result, error) {
	info, err := lookUp(ctx, env, a.Name, a.Local)
	if err != nil || info.Len() == 0 {
		return module.Unchanged(fmt.Sprintf("User %s is not present", a.Name)), err
	}
	if env.Test {
		return module.Pending(fmt.Sprintf("User %s set for removal", a.Name), nil), nil
	}
	removed, err := env.Call(ctx, "user.delete", a.Name, a.Purge, a.Force, module.Kw("local", a.Local))
	if err != nil || !value.Truth(removed) {
		return module.Failedf("Failed to remove user %s", a.Name), err
	}
	changes := value.NewDict()
	_, gone := sortOutGroups(ctx, env, value.Strings(info.Get("groups")))
	for _, group := range gone {
		changes.Set(group+" group", "removed")
	}
	changes.Set(a.Name, "removed")
	return module.Changed("Removed user "+a.Name, changes), nil
}
