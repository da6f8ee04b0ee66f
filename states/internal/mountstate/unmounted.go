package mountstate

import (
	"context"
	"fmt"

	"pinch/internal/module"
	"pinch/internal/systool"
	"pinch/internal/value"
)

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
