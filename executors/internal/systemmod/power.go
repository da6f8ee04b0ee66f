package systemmod

import (
	"context"

	"pinch/internal/module"
	"pinch/internal/value"
)

// halt stops the host.
func halt(ctx context.Context, env *module.Env, _ module.NoArgs) (value.Value, error) {
	return env.Call(ctx, "cmd.run", []string{"halt"})
}

// poweroff stops the host and turns it off.
func poweroff(ctx context.Context, env *module.Env, _ module.NoArgs) (value.Value, error) {
	return env.Call(ctx, "cmd.run", []string{"poweroff"})
}

type runlevelArgs struct {
	Runlevel string `salt:"runlevel"`
}

// changeRunlevel has init change to another runlevel.
func changeRunlevel(ctx context.Context, env *module.Env, a runlevelArgs) (value.Value, error) {
	return env.Call(ctx, "cmd.run", []string{"init", a.Runlevel})
}

type whenArgs struct {
	At value.Value `salt:"at_time,default=None"`
}

func (a whenArgs) shutdown(ctx context.Context, env *module.Env, option string) (value.Value, error) {
	when := "now"
	if value.Truth(a.At) {
		when = value.String(a.At)
	}
	return env.Call(ctx, "cmd.run", []string{"shutdown", option, when})
}

// reboot restarts the host, now or in at_time minutes.
func reboot(ctx context.Context, env *module.Env, a whenArgs) (value.Value, error) {
	return a.shutdown(ctx, env, "-r")
}

// shutdown shuts the host down, now or in at_time minutes.
func shutdown(ctx context.Context, env *module.Env, a whenArgs) (value.Value, error) {
	return a.shutdown(ctx, env, "-h")
}
