package servicestate

import (
	"context"
	"fmt"

	"pinch/internal/module"
	"pinch/internal/value"
)

// condition is how a state has left its service, in the words of the comments.
type condition string

const (
	untouched condition = "in the desired state"
	up        condition = "running"
	down      condition = "dead"
)

func conditionOf(isRunning bool) condition {
	if isRunning {
		return up
	}
	return down
}

type bootArgs struct {
	Name   string      `salt:"name"`
	Kwargs *value.Dict `salt:"**kwargs"`
}

// enabled makes sure that a service starts at boot. It does not start it now.
func enabled(ctx context.Context, env *module.Env, a bootArgs) (module.Result, error) {
	u := unit{env, a.Name, a.Kwargs}
	found, err := u.ask(ctx, "available")
	switch {
	case err == nil && found:
		return failOn(u.setBoot(ctx, true, untouched, module.Unchanged("")))
	case env.Test:
		return failOn(u.notYetPresent("enabled"), err)
	}
	return failOn(module.Failed(u.notAvailable()), err)
}

// disabled makes sure that a service does not start at boot. It does not stop it now.
func disabled(ctx context.Context, env *module.Env, a bootArgs) (module.Result, error) {
	u := unit{env, a.Name, a.Kwargs}
	if found, err := u.ask(ctx, "available"); err != nil || !found {
		return failOn(module.Unchanged(u.notAvailable()), err)
	}
	return failOn(u.setBoot(ctx, false, untouched, module.Unchanged("")))
}

// setBoot enables or disables the service, and adds that to the state's result so far.
func (u unit) setBoot(ctx context.Context, enable bool, now condition, result module.Result) (module.Result, error) {
	verb := "disable"
	if enable {
		verb = "enable"
	}
	options := module.Kwargs{Dict: u.kwargs}
	wasEnabled, err := u.ask(ctx, "enabled", options)
	switch {
	case err != nil:
		return result, err
	case wasEnabled == enable && (enable || !u.startsOnDemand(ctx)):
		result.Comment = fmt.Sprintf("Service %s is already %sd, and is %s", u.name, verb, now)
		return result, nil
	case u.env.Test:
		return module.Pending(fmt.Sprintf("Service %s set to be %sd", u.name, verb), nil), nil
	}

	if worked, err := u.ask(ctx, verb, options); err != nil || !worked {
		return module.Failed(u.bootFailure(enable, now, err)).WithChanges(result.Changes), nil
	}
	isEnabled, err := u.ask(ctx, "enabled", options)
	if isEnabled == enable {
		result.Changes = value.DictOf(u.name, true)
	}
	result.Comment = fmt.Sprintf("Service %s has been %sd, and is %s", u.name, verb, now)
	return result, err
}

func (u unit) bootFailure(enable bool, now condition, cause error) string {
	goal, rest := "start", "but the service is running"
	if !enable {
		goal, rest = "not start", "and is running"
	}
	switch now {
	case untouched:
		rest = "but the service was already running"
	case down:
		rest = "and the service is dead"
	}
	comment := fmt.Sprintf("Failed when setting service %s to %s at boot, %s", u.name, goal, rest)
	if cause != nil {
		comment += ". Additional information follows:\n\n" + cause.Error()
	}
	return comment
}
