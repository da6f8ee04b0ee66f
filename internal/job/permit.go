package job

import (
	"context"
	"slices"

	"pinch/internal/module"
	"pinch/internal/value"
)

func callIfPermitted(ctx context.Context, env *module.Env, name string, args []value.Value) (Result, error) {
	if err := permit(env, name); err != nil {
		noteRefusal(env, name)
		return Result{}, err
	}
	return Call(ctx, env, name, args)
}

// permit says why the master's job may not call this function, if it may not. salt-call is not held to this.
func permit(env *module.Env, name string) error {
	for _, data := range []*value.Dict{env.Pillar, env.Grains} {
		allowed := append(value.Strings(data.Get("minion_blackout_whitelist")), "saltutil.refresh_pillar")
		if data.GetBool("minion_blackout") && !slices.Contains(allowed, name) {
			return module.Invalidf("Minion in blackout mode. Set 'minion_blackout' to False in pillar or grains " +
				"to resume operations. Only saltutil.refresh_pillar allowed in blackout mode.")
		}
	}
	// To run the job all the same would be to run it on the whole fleet at once, or as another user than was meant.
	for _, executor := range value.Strings(env.Job.Get("module_executors")) {
		if executor != "direct_call" {
			return module.Invalidf("Executor '%s' is not available", executor)
		}
	}
	return nil
}
