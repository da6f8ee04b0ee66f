package beacon

import (
	"context"
	"slices"
	"strings"

	"pinch/internal/module"
	"pinch/internal/wininfo"
)

// probesNeed is empty because the probes ask Windows itself.
const probesNeed = ""

func mountPoints(context.Context, *module.Env) ([]string, error) { return wininfo.Drives() }

func diskPercent(_ context.Context, _ *module.Env, mount string) (float64, error) {
	usage, err := wininfo.DiskUsage(mount)
	return usage.Percent(), err
}

func memoryPercent(context.Context, *module.Env) (float64, error) {
	physical, _, err := wininfo.Memory()
	return physical.Percent(), err
}

func isRunning(_ context.Context, _ *module.Env, name string) (bool, error) {
	all, err := wininfo.Processes()
	return slices.ContainsFunc(all, func(p wininfo.Process) bool { return strings.EqualFold(p.Name, name) }), err
}
