// Package mountstate is Salt's mount state module for Linux.
package mountstate

import (
	"context"
	"fmt"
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

type unmountedArgs struct {
	Name    string         `salt:"name"`
	Device  string         `salt:"device,default=None"`
	Config  string         `salt:"config,default=/etc/fstab"`
	Persist bool           `salt:"persist,default=False"`
	User    value.Value    `salt:"user,default=None"`
	_       module.Ignored `salt:"**kwargs"`
}

// unmounted makes sure that nothing is mounted at a path, and with persist that fstab has no entry for it.
func unmounted(ctx context.Context, env *module.Env, a unmountedArgs) (module.Result, error) {
	if a.Name == "" {
		return module.Failed("Must provide name to mount.unmounted"), nil
	}
	a.Name = trimSlashes(a.Name)
	active, err := activeMounts(ctx, env)
	if err != nil {
		return module.Result{}, err
	}
	result := module.Changed("Target was already unmounted", value.NewDict())
	if active.Has(systool.EscapeBlanks(a.Name)) {
		if env.Test {
			return module.Pending(fmt.Sprintf("Mount point %s is mounted but should not be", a.Name), nil), nil
		}
		if err := attempt(ctx, env, "mount.umount", a.Name, a.Device, a.User); err != nil {
			result = failed(result, err)
		} else {
			result = module.Changed("Target was successfully unmounted", value.DictOf("umount", true))
		}
		if err := attempt(ctx, env, "mount.delete_mount_cache", a.Name); err != nil {
			return failed(result, err), nil
		}
	}
	if !a.Persist {
		return result, nil
	}
	return a.purge(ctx, env, result), nil
}

func (a unmountedArgs) purge(ctx context.Context, env *module.Env, result module.Result) module.Result {
	entries, err := systool.CallDict(ctx, env, "mount.fstab", a.Config)
	switch entry := entries.GetDict(systool.EscapeBlanks(a.Name)); {
	case err != nil:
		return failed(result, err)
	case entry == nil:
		result.Comment += ". fstab entry not found"
	case a.Device != "" && entry.GetStr("device") != systool.EscapeBlanks(a.Device):
		result.Comment += ". fstab entry for device " + a.Device + " not found"
	case env.Test:
		return module.Pending(fmt.Sprintf("Mount point %s is unmounted but needs to be purged from %s to be made persistent", a.Name, a.Config), nil)
	default:
		if err := attempt(ctx, env, "mount.rm_fstab", a.Name, a.Device, a.Config); err != nil {
			return failed(result, err)
		}
		result.Comment += ". Removed target from fstab"
		result.Changes.Set("persist", "purged")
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
