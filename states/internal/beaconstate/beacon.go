// Package beaconstate is Salt's beacon state: it manages the beacons of the running daemon.
// As in Salt, only a modified beacon counts as a change.
package beaconstate

import (
	"context"
	"fmt"

	"pinch/internal/beacon"
	"pinch/internal/module"
	"pinch/internal/value"
)

// Funcs lists the functions of the module.
func Funcs() []module.Func {
	return []module.Func{
		module.DefState("absent", absent),
		module.DefState("disabled", disabled),
		module.DefState("enabled", enabled),
		module.DefState("present", present),
	}
}

// configOf returns nil for a beacon that is not configured.
func configOf(ctx context.Context, env *module.Env, name string) (value.Value, error) {
	listed, err := env.Call(ctx, "beacons.list", false)
	beacons, _ := listed.(*value.Dict)
	return beacons.Get(name), err
}

// call runs a function of the beacons module. Its own comment is kept for a dry run and for a failure.
func call(ctx context.Context, env *module.Env, done, function string, args ...any) module.Result {
	returned, err := env.Call(ctx, "beacons."+function, append(args, module.Kw("test", env.Test))...)
	switch fields, _ := returned.(*value.Dict); {
	case err != nil:
		return module.Failed(err.Error())
	case !fields.GetBool("result"):
		return module.Failed(fields.GetStr("comment"))
	case env.Test:
		return module.Unchanged(fields.GetStr("comment"))
	default:
		return module.Changed(done, fields.GetDict("changes"))
	}
}

// saveAfter saves the beacons if that is wanted and the state has not failed.
func saveAfter(ctx context.Context, env *module.Env, wanted bool, name string, result module.Result) module.Result {
	switch {
	case !wanted || result.Outcome == module.Failure:
	case env.Test:
		result.Comment += fmt.Sprintf("\nBeacon %s would be saved", name)
	default:
		saved := call(ctx, env, fmt.Sprintf("Beacon %s saved", name), "save")
		result.Outcome, result.Comment = saved.Outcome, result.Comment+"\n"+saved.Comment
	}
	return result
}

type presentArgs struct {
	Name     string      `salt:"name"`
	Save     bool        `salt:"save,default=False"`
	Settings *value.Dict `salt:"**kwargs"`
}

// present has the daemon run a beacon, whose config is the other arguments. With save, it outlasts a restart.
func present(ctx context.Context, env *module.Env, a presentArgs) (module.Result, error) {
	current, err := configOf(ctx, env, a.Name)
	if err != nil {
		return module.Failed(err.Error()), nil
	}
	config := value.NewList()
	for key, setting := range a.Settings.Fields() {
		config.Append(value.DictOf(key, setting))
	}
	var result module.Result
	switch {
	case current == nil:
		result = call(ctx, env, fmt.Sprintf("Adding %s to beacons", a.Name), "add", a.Name, config)
	case beacon.SameConfig(current, config):
		result = module.Unchanged(fmt.Sprintf("Job %s in correct state", a.Name))
	case env.Test:
		result = module.Pending(fmt.Sprintf("Beacon: %s would be modified.", a.Name), value.DictOf("old", current, "new", config))
	default:
		result = call(ctx, env, fmt.Sprintf("Modifying %s in beacons", a.Name), "modify", a.Name, config)
	}
	return saveAfter(ctx, env, a.Save, a.Name, result), nil
}

// ifConfigured calls a function for a beacon that exists. The comments are formats for its name.
func ifConfigured(ctx context.Context, env *module.Env, name, function, done, unknown string) module.Result {
	switch current, err := configOf(ctx, env, name); {
	case err != nil:
		return module.Failed(err.Error())
	case current == nil:
		return module.Unchanged(fmt.Sprintf(unknown, name))
	}
	return call(ctx, env, fmt.Sprintf(done, name), function, name)
}

type absentArgs struct {
	Name string         `salt:"name"`
	Save bool           `salt:"save,default=False"`
	_    module.Ignored `salt:"**kwargs"`
}

// absent removes a beacon from the daemon. With save, it stays away after a restart.
func absent(ctx context.Context, env *module.Env, a absentArgs) (module.Result, error) {
	result := ifConfigured(ctx, env, a.Name, "delete", "Removed %s from beacons", "%s not configured in beacons")
	return saveAfter(ctx, env, a.Save, a.Name, result), nil
}

type nameArgs struct {
	Name string         `salt:"name"`
	_    module.Ignored `salt:"**kwargs"`
}

// enabled starts a configured beacon that was disabled.
func enabled(ctx context.Context, env *module.Env, a nameArgs) (module.Result, error) {
	return ifConfigured(ctx, env, a.Name, "enable_beacon", "Enabled %s from beacons", "%s not a configured beacon"), nil
}

// disabled stops a beacon, and keeps its config.
func disabled(ctx context.Context, env *module.Env, a nameArgs) (module.Result, error) {
	return ifConfigured(ctx, env, a.Name, "disable_beacon", "Disabled beacon %s.", "Job %s is not configured."), nil
}
