package servicestate

import (
	"context"
	"fmt"
	"time"

	"pinch/internal/module"
	"pinch/internal/value"
	"pinch/service"
)

type runArgs struct {
	Name      string      `salt:"name"`
	Enable    value.Value `salt:"enable,default=None"`
	Sig       value.Value `salt:"sig,default=None"`
	InitDelay value.Value `salt:"init_delay,default=None"`
	Kwargs    *value.Dict `salt:"**kwargs"`
}

// running makes sure that a service runs and, if enable is given, that it does or does not start at boot.
// Under a watch it restarts the service, or reloads it with reload: True.
func running(ctx context.Context, env *module.Env, a runArgs) (module.Result, error) {
	return failOn(newRun(env, a, true).apply(ctx))
}

// dead makes sure that a service does not run and, if enable is given, that it does or does not start at boot.
func dead(ctx context.Context, env *module.Env, a runArgs) (module.Result, error) {
	return failOn(newRun(env, a, false).apply(ctx))
}

// run is one running or dead state.
type run struct {
	unit
	args        runArgs
	wantRunning bool
	wantEnabled *bool
}

func newRun(env *module.Env, a runArgs, wantRunning bool) run {
	r := run{unit: unit{env, a.Name, a.Kwargs}, args: a, wantRunning: wantRunning}
	switch a.Enable.(type) {
	case value.Bool, value.Str:
		r.wantEnabled = new(value.IsTrue(a.Enable))
	}
	return r
}

// pick returns the first for running and the second for dead.
func (r run) pick(ifRunning, ifDead string) string {
	if r.wantRunning {
		return ifRunning
	}
	return ifDead
}

func (r run) apply(ctx context.Context) (module.Result, error) {
	if result, done, err := r.precheck(ctx); done || err != nil {
		return result, err
	}
	isRunning, err := r.ask(ctx, "status", r.args.Sig)
	if err != nil {
		return module.Result{}, err
	}
	var unmasking module.Result
	if r.wantRunning && r.kwargs.GetBool("unmask") {
		if unmasking, err = r.setMasked(ctx, false, r.kwargs.GetBool("unmask_runtime")); err != nil {
			return unmasking, err
		}
	}

	switch {
	case isRunning == r.wantRunning:
		return r.settleBoot(ctx, lines(fmt.Sprintf("The service %s is already %s", r.name, r.pick("running", "dead")), unmasking.Comment))
	case r.env.Test:
		return module.Pending(lines(fmt.Sprintf("Service %s is set to %s", r.name, r.pick("start", "be killed")), unmasking.Comment), nil), nil
	}
	var enabling module.Result
	if r.wantRunning {
		if r, enabling, err = r.allowStart(ctx); err != nil || enabling.Outcome == module.Failure {
			return enabling, err
		}
	}
	result, err := r.switchOver(ctx)
	if result.Changes.Len() == 0 {
		result.Changes = enabling.Changes
	}
	result.Comment = lines(result.Comment, unmasking.Comment)
	return result, err
}

// precheck ends the state if there is no service to look at.
func (r run) precheck(ctx context.Context) (result module.Result, done bool, err error) {
	if r.kwargs.Has("enabled") {
		return module.Failedf(`Service %s uses non-existent option "enabled".  Perhaps "enable" option was intended?`, r.name), true, nil
	}
	if r.has("offline") {
		if offline, err := r.env.Call(ctx, "service.offline"); err != nil || value.Truth(offline) {
			return module.Unchanged("Running in OFFLINE mode. Nothing to do"), true, err
		}
	}
	found, err := r.ask(ctx, "available")
	switch {
	case r.env.Test:
		result = r.notYetPresent(r.pick("started", "stopped"))
	case r.wantRunning:
		result = module.Failed(r.notAvailable())
	default:
		result = module.Unchanged(r.notAvailable())
	}
	return result, !found, err
}

// settleBoot is for a service that already runs, or not, as wanted.
func (r run) settleBoot(ctx context.Context, comment string) (module.Result, error) {
	if r.wantEnabled == nil {
		return module.Unchanged(comment), nil
	}
	isEnabled, err := r.ask(ctx, "enabled")
	if isEnabled = isEnabled || (!r.wantRunning && r.startsOnDemand(ctx)); err != nil || isEnabled == *r.wantEnabled {
		return module.Unchanged(comment), err
	}
	result, err := r.setBoot(ctx, *r.wantEnabled, untouched, module.Unchanged(""))
	if !r.wantRunning || result.Changes.Len() == 0 {
		return result, err
	}
	// A state with changes of its own does not get its watch, yet these changes restarted nothing.
	if r.env.Config.Str("requisite_semantics") == "salt" {
		return result.With("swallowed_watch", true), err
	}
	return result.With("force_mod_watch", true), err
}

// switchOver starts or stops the service.
func (r run) switchOver(ctx context.Context) (module.Result, error) {
	began := time.Now()
	accepted, err := r.do(ctx, r.pick("start", "stop"))
	isRunning := !r.wantRunning
	if err == nil && accepted {
		if err = pause(ctx, r.args.InitDelay); err == nil {
			isRunning, err = r.ask(ctx, "status", r.args.Sig)
		}
	}
	if err != nil {
		return module.Result{}, err
	}

	result := module.Failedf("Service %s failed to %s", r.name, r.pick("start", "die"))
	if isRunning == r.wantRunning {
		result = module.Changed(r.pick("Started service "+r.name, "Service "+r.name+" was killed"), value.DictOf(r.name, isRunning))
	}
	if r.wantEnabled != nil {
		if result, err = r.setBoot(ctx, *r.wantEnabled, conditionOf(isRunning), result); err != nil {
			return result, err
		}
	}
	if r.wantRunning && accepted && value.Truth(r.args.InitDelay) {
		result.Comment += fmt.Sprintf("\nDelayed return for %s seconds", value.String(r.args.InitDelay))
	}
	if r.wantRunning && !isRunning && service.SystemdBooted() {
		if journal := (service.Systemd{}).Journal(ctx, r.name, began); journal != "" {
			result.Comment += "\nThe journal says:\n" + journal
		}
	}
	return result, nil
}
