package mountstate

import (
	"context"
	"fmt"
	"strings"

	"pinch/internal/module"
	"pinch/internal/systool"
	"pinch/internal/value"
)

// spellDevice turns a path or a TAG=value into the form that mountBy names: device, uuid, label and so on.
func spellDevice(ctx context.Context, env *module.Env, device, mountBy string) (string, error) {
	tag, isPath := strings.ToUpper(mountBy), strings.HasPrefix(device, "/")
	if mountBy == "" || (mountBy == "device" && isPath) || strings.HasPrefix(device, tag+"=") {
		return device, nil
	}
	query := []string{"-t", device}
	if isPath {
		query = []string{device}
	}
	found, err := systool.Blkid(ctx, env, query...)
	if err != nil {
		return "", err
	}
	if found.Len() == 1 {
		path := value.String(found.Keys()[0])
		if mountBy == "device" {
			return path, nil
		}
		if tags := found.GetDict(path); tags.Has(tag) {
			return tag + "=" + tags.GetStr(tag), nil
		}
	}
	return "", module.Errorf("Device %s cannot be converted to %s", device, mountBy)
}

type fstabPresentArgs struct {
	Name      string         `salt:"name"`
	Point     string         `salt:"fs_file"`
	Fstype    string         `salt:"fs_vfstype"`
	Opts      value.Value    `salt:"fs_mntops,default=defaults"`
	Dump      string         `salt:"fs_freq,default=0"`
	PassNum   string         `salt:"fs_passno,default=0"`
	MountBy   string         `salt:"mount_by,default=None"`
	Config    string         `salt:"config,default=/etc/fstab"`
	Mount     bool           `salt:"mount,default=True"`
	MatchOn   value.Value    `salt:"match_on,default=auto"`
	NotChange bool           `salt:"not_change,default=False"`
	FsMount   module.Ignored `salt:"fs_mount,default=True"`
}

// fstabPresent makes sure that fstab has an entry for a device. With mount, an entry that is new is also mounted.
func fstabPresent(ctx context.Context, env *module.Env, a fstabPresentArgs) (module.Result, error) {
	a.Point = trimSlashes(a.Point)
	device, err := spellDevice(ctx, env, a.Name, a.MountBy)
	if err != nil {
		return module.Failed(err.Error()), nil
	}
	outcome, err := systool.CallText(ctx, env, "mount.set_fstab", a.Point, device, a.Fstype, a.Opts, a.Dump, a.PassNum,
		a.Config, env.Test, a.MatchOn, a.NotChange)
	say := func(what string) string { return fmt.Sprintf("%s entry %s in %s.", a.Point, what, a.Config) }
	changes, where := value.DictOf("persist", outcome), a.Name+" on "+a.Point
	switch {
	case err != nil:
		return module.Result{}, err
	case env.Test && outcome == "present":
		return module.Unchanged(say("is already")), nil
	case env.Test && outcome == "change":
		return module.Pending(say("will be updated"), nil), nil
	case env.Test && a.Mount:
		return module.Pending(say("will be written")+"\nWill mount "+where, nil), nil
	case env.Test:
		return module.Pending(say("will be written"), nil), nil
	case outcome == "present":
		return module.Unchanged(say("was already")), nil
	case outcome == "change":
		return module.Changed(say("updated"), changes), nil
	case !a.Mount:
		return module.Changed(say("added"), changes), nil
	}
	if err := attempt(ctx, env, "mount.mount", a.Point); err != nil {
		return module.Failed(say("added") + "\nError while mounting " + strings.TrimPrefix(err.Error(), "mount:")).WithChanges(changes), nil
	}
	return module.Changed(say("added")+"\nMounted "+where, changes), nil
}

type fstabAbsentArgs struct {
	Name    string `salt:"name"`
	Point   string `salt:"fs_file"`
	MountBy string `salt:"mount_by,default=None"`
	Config  string `salt:"config,default=/etc/fstab"`
}

// fstabAbsent makes sure that fstab has no entry for a device at a mount point.
func fstabAbsent(ctx context.Context, env *module.Env, a fstabAbsentArgs) (module.Result, error) {
	a.Point = trimSlashes(a.Point)
	// A device that has gone cannot be looked up, and its entry is then known by the mount point alone.
	device, _ := spellDevice(ctx, env, a.Name, a.MountBy)
	entries, err := systool.CallDict(ctx, env, "mount.fstab", a.Config)
	listed := false
	for key := systool.EscapeBlanks(a.Point); entries.Has(key); key += "_" {
		listed = listed || device == "" || entries.GetDict(key).GetStr("device") == systool.EscapeBlanks(device)
	}
	switch {
	case err != nil || !listed:
		return module.Unchanged(fmt.Sprintf("%s entry is already missing in %s.", a.Point, a.Config)), err
	case env.Test:
		return module.Pending(fmt.Sprintf("%s entry will be removed from %s.", a.Point, a.Config), nil), nil
	}
	err = attempt(ctx, env, "mount.rm_fstab", a.Point, device, a.Config)
	return module.Changed(fmt.Sprintf("%s entry removed from %s.", a.Point, a.Config), value.DictOf("persist", "removed")), err
}
