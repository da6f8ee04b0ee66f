// Package mountstate is Salt's mount state module for Linux.
package mountstate

import (
	"context"
	"strings"

	"pinch/internal/module"
	"pinch/internal/pypath"
	"pinch/internal/systool"
	"pinch/internal/value"
)

// Funcs lists the module's functions.
func Funcs() []module.Func {
	return []module.Func{
		module.DefState("fstab_absent", fstabAbsent),
		module.DefState("fstab_present", fstabPresent),
		module.DefState("mod_watch", modWatch),
		module.DefState("mounted", mounted),
		module.DefState("swap", swap),
		module.DefState("unmounted", unmounted),
	}
}

// attempt calls a function that returns True or a complaint, and makes an error of the complaint.
func attempt(ctx context.Context, env *module.Env, function string, args ...any) error {
	ret, err := env.Call(ctx, function, args...)
	if err == nil && ret != value.Bool(true) {
		return module.Errorf("%s", value.String(ret))
	}
	return err
}

// failed ends a state, and keeps the changes that it has made.
func failed(result module.Result, err error) module.Result {
	return module.Failed(err.Error()).WithChanges(result.Changes)
}

func activeMounts(ctx context.Context, env *module.Env) (*value.Dict, error) {
	return systool.CallDict(ctx, env, "mount.active", module.Kw("extended", true))
}

func trimSlashes(point string) string {
	if trimmed := strings.TrimRight(point, "/"); trimmed != "" {
		return trimmed
	}
	return point
}

// withFstabEdit adds an answer of mount.set_fstab to a result.
func withFstabEdit(result module.Result, outcome string) module.Result {
	switch outcome {
	case "new":
		result.Changes.Set("persist", "new")
		result.Comment += ". Added new entry to the fstab."
	case "change":
		result.Changes.Set("persist", "update")
		result.Comment += ". Updated the entry in the fstab."
	}
	return result
}

type watchArgs struct {
	Name   string         `salt:"name"`
	User   value.Value    `salt:"user,default=None"`
	_      module.Ignored `salt:"**kwargs"`
	Sfun   string         `salt:"sfun,default=None"`
	Device string         `salt:"device,default=None"`
	Fstype string         `salt:"fstype,default=None"`
	Opts   value.Value    `salt:"opts,default=defaults"`
}

// modWatch remounts the path of a mount.mounted when a state that it watches has changed.
func modWatch(ctx context.Context, env *module.Env, a watchArgs) (module.Result, error) {
	if a.Sfun != "mounted" {
		return module.Unchanged("Watch not supported in " + a.Sfun + " at this time"), nil
	}
	if env.Test {
		return module.Pending(a.Name+" would be remounted", nil), nil
	}
	if err := attempt(ctx, env, "mount.remount", pypath.Real(a.Name), a.Device, false, a.Fstype, a.Opts, a.User); err != nil {
		return module.Failedf("%s failed to remount: %v", a.Name, err), nil
	}
	return module.Changed(a.Name+" remounted", nil), nil
}
