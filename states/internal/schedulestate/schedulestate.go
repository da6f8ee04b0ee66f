// Package schedulestate is the schedule state module.
package schedulestate

import (
	"context"

	"pinch/internal/module"
	"pinch/internal/value"
)

// Funcs lists the module's functions.
func Funcs() []module.Func {
	return []module.Func{
		module.DefState("absent", absent),
		module.DefState("disabled", disabled),
		module.DefState("enabled", enabled),
		module.DefState("present", present),
	}
}

type jobArgs struct {
	Name    string      `salt:"name"`
	Options *value.Dict `salt:"**kwargs"`
}

func isScheduled(ctx context.Context, env *module.Env, a jobArgs) (bool, error) {
	listed, err := env.Call(ctx, "schedule.list", module.Kw("show_all", true, "return_yaml", false, "offline", a.Options.GetBool("offline")))
	jobs, _ := listed.(*value.Dict)
	return jobs.Has(a.Name), err
}

// apply calls a function of the schedule module, and gives its outcome as a state's. As in Salt, a dry run succeeds.
func apply(ctx context.Context, env *module.Env, function string, a jobArgs, done string) (module.Result, error) {
	answer, err := env.Call(ctx, function, a.Name, module.Kwargs{Dict: a.Options}, module.Kw("test", env.Test))
	outcome, _ := answer.(*value.Dict)
	switch {
	case err != nil || !outcome.GetBool("result"):
		return module.Failed(outcome.GetStr("comment")), err
	case env.Test || !outcome.GetBool("changes"):
		return module.Changed(outcome.GetStr("comment"), outcome.GetDict("changes")), nil
	}
	return module.Changed(done, outcome.GetDict("changes")), nil
}

// present makes sure that a job is scheduled with these arguments, which are those of schedule.add.
func present(ctx context.Context, env *module.Env, a jobArgs) (module.Result, error) {
	scheduled, err := isScheduled(ctx, env, a)
	if err != nil {
		return module.Result{}, err
	}
	if scheduled {
		return apply(ctx, env, "schedule.modify", a, "Modifying job "+a.Name+" in schedule")
	}
	result, err := apply(ctx, env, "schedule.add", a, "Adding new job "+a.Name+" to schedule")
	if result.Outcome == module.Success {
		result.Changes = value.DictOf(a.Name, "added")
	}
	return result, err
}

func applyIfScheduled(ctx context.Context, env *module.Env, function string, a jobArgs, verb string) (module.Result, error) {
	if scheduled, err := isScheduled(ctx, env, a); err != nil || !scheduled {
		return module.Unchanged("Job " + a.Name + " not present in schedule"), err
	}
	return apply(ctx, env, function, a, verb+" job "+a.Name+" from schedule")
}

// absent makes sure that no job of this name is scheduled.
func absent(ctx context.Context, env *module.Env, a jobArgs) (module.Result, error) {
	return applyIfScheduled(ctx, env, "schedule.delete", a, "Removed")
}

// enabled makes sure that a job is enabled, if it is scheduled. As in Salt, it reports no changes.
func enabled(ctx context.Context, env *module.Env, a jobArgs) (module.Result, error) {
	result, err := applyIfScheduled(ctx, env, "schedule.enable_job", a, "Enabled")
	return result.WithChanges(nil), err
}

// disabled makes sure that a job is disabled, if it is scheduled. As in Salt, it reports no changes.
func disabled(ctx context.Context, env *module.Env, a jobArgs) (module.Result, error) {
	result, err := applyIfScheduled(ctx, env, "schedule.disable_job", a, "Disabled")
	return result.WithChanges(nil), err
}
