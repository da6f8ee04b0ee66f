//go:build !windows

package beacon

import (
	"context"

	"pinch/internal/module"
	"pinch/internal/pyre"
	"pinch/internal/value"
)

// probesNeed is a function of the module that the probes call.
const probesNeed = "ps.pgrep"

func mountPoints(ctx context.Context, env *module.Env) ([]string, error) {
	partitions, err := env.Call(ctx, "ps.disk_partitions", true)
	var mounts []string
	for _, partition := range value.Listify(partitions) {
		fields, _ := partition.(*value.Dict)
		mounts = append(mounts, fields.GetStr("mountpoint"))
	}
	return mounts, err
}

func diskPercent(ctx context.Context, env *module.Env, mount string) (float64, error) {
	return percentIn(env.Call(ctx, "ps.disk_usage", mount))
}

func memoryPercent(ctx context.Context, env *module.Env) (float64, error) {
	return percentIn(env.Call(ctx, "ps.virtual_memory"))
}

func percentIn(result value.Value, err error) (float64, error) {
	usage, err := dictFrom(result, err)
	percent, _ := number(usage.Get("percent"))
	return percent, err
}

func isRunning(ctx context.Context, env *module.Env, name string) (bool, error) {
	pids, err := env.Call(ctx, "ps.pgrep", "^"+pyre.Escape(name)+"$", module.Kw("pattern_is_regex", true))
	return value.Truth(pids), err
}
