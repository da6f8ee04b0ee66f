package servicestate

import (
	"context"

	"pinch/internal/module"
	"pinch/internal/value"
)

type watchArgs struct {
	Name        string      `salt:"name"`
	StateFunc   value.Value `salt:"sfun,default=None"`
	Sig         value.Value `salt:"sig,default=None"`
	Reload      bool        `salt:"reload,default=False"`
	FullRestart bool        `salt:"full_restart,default=False"`
	InitDelay   value.Value `salt:"init_delay,default=None"`
	Force       bool        `salt:"force,default=False"`
	Kwargs      *value.Dict `salt:"**kwargs"`
}

// reaction is a function of the service module, and its name in comments.
type reaction struct{ function, verb, participle string }

// modWatch restarts, reloads or stops a service when something that its state watches has changed.
func modWatch(ctx context.Context, env *module.Env, a watchArgs) (module.Result, error) {
	u := unit{env, a.Name, a.Kwargs}
	stateFunc := value.String(a.StateFunc)
	if stateFunc != "running" && stateFunc != "dead" {
		return module.Failed("Unable to trigger watch for service." + stateFunc), nil
	}
	isRunning, err := u.ask(ctx, "status", a.Sig)
	if err != nil || (stateFunc == "dead" && !isRunning) {
		return failOn(module.Unchanged("Service is already stopped"), err)
	}
	r := a.reactionFor(u, isRunning)
	if env.Test {
		return module.Pending("Service is set to be "+r.participle, nil), nil
	}
	return failOn(u.react(ctx, r, a.InitDelay))
}

func (a watchArgs) reactionFor(u unit, isRunning bool) reaction {
	switch {
	case value.String(a.StateFunc) == "dead":
		return reaction{"stop", "stop", "stopped"}
	case !isRunning:
		return reaction{"start", "start", "started"}
	case a.Reload && a.Force && u.has("force_reload"):
		return reaction{"force_reload", "forcefully reload", "forcefully reloaded"}
	case a.Reload && u.has("reload"):
		return reaction{"reload", "reload", "reloaded"}
	case a.FullRestart && u.has("full_restart"):
		return reaction{"full_restart", "fully restart", "fully restarted"}
	}
	return reaction{"restart", "restart", "restarted"}
}

func (u unit) react(ctx context.Context, r reaction, delay value.Value) (module.Result, error) {
	if r.function == "start" {
		// A service that is half up would take the start as done, and keep its old configuration.
		if _, err := u.ask(ctx, "stop"); err != nil {
			return module.Result{}, err
		}
	}
	worked, err := u.do(ctx, r.function)
	if err == nil {
		err = pause(ctx, delay)
	}
	changes := value.DictOf(u.name, worked)
	if !worked {
		return module.Failedf("Failed to %s the service", r.verb).WithChanges(changes), err
	}
	return module.Changed("Service "+r.participle, changes), err
}
