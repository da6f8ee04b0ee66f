package servicestate

import (
	"context"
	"runtime"

	"pinch/internal/module"
	"pinch/internal/systool"
)

// startsOnDemand reports whether this is a Windows service that is neither enabled nor disabled.
// For service.disabled and service.dead such a one counts as enabled, since something may still start it.
func (u unit) startsOnDemand(ctx context.Context) bool { return u.startType(ctx) == "Manual" }

// startType is "" except on Windows.
func (u unit) startType(ctx context.Context) string {
	if runtime.GOOS != "windows" {
		return ""
	}
	info, err := systool.CallDict(ctx, u.env, "service.info", u.name)
	if err != nil {
		return ""
	}
	return info.GetStr("StartType")
}

// allowStart enables a Windows service before its start, if that is wanted, and refuses to start one that stays disabled.
// It returns the state without what it has done.
func (r run) allowStart(ctx context.Context) (run, module.Result, error) {
	startType := r.startType(ctx)
	switch {
	case startType == "" || startType == "Auto":
	case r.wantEnabled != nil && *r.wantEnabled:
		r.wantEnabled = nil
		result, err := r.setBoot(ctx, true, down, module.Unchanged(""))
		return r, result, err
	case startType == "Disabled":
		return r, module.Failedf("The service %s is disabled but enable is not True. Set enable to True to successfully start the service.", r.name), nil
	}
	return r, module.Unchanged(""), nil
}
