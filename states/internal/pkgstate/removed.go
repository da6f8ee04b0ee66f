package pkgstate

import (
	"context"
	"fmt"
	"slices"

	"pinch/internal/module"
	"pinch/internal/pkgjob"
	"pinch/internal/pkgspec"
	"pinch/internal/value"
)

type removedArgs struct {
	Name        string      `salt:"name"`
	Version     string      `salt:"version,default=None"`
	Pkgs        value.Value `salt:"pkgs,default=None"`
	Normalize   bool        `salt:"normalize,default=True"`
	IgnoreEpoch *bool       `salt:"ignore_epoch,default=None"`
	Kwargs      *value.Dict `salt:"**kwargs"`
}

// removed makes sure that packages are not installed or, with a version, not in that version. Their configuration stays.
func removed(ctx context.Context, env *module.Env, a removedArgs) (module.Result, error) {
	return removal{newManager(env, a.Kwargs), a, "remove"}.apply(ctx)
}

// purged makes sure that packages are not installed and, on Debian, have left no configuration.
func purged(ctx context.Context, env *module.Env, a removedArgs) (module.Result, error) {
	return removal{newManager(env, a.Kwargs), a, "purge"}.apply(ctx)
}

// removal is one run of removed or purged.
type removal struct {
	manager
	args   removedArgs
	action string
}

func (r removal) apply(ctx context.Context) (module.Result, error) {
	unwanted, err := r.targets(ctx)
	if len(unwanted) == 0 {
		return module.Failed("Invalidly formatted pkgs parameter. See minion log."), err
	}
	present, absent, err := r.find(ctx, unwanted)
	names := slices.Sorted(slices.Values(present.Names()))
	switch {
	case err != nil:
		return module.Failed(err.Error()), nil
	case len(present) == 0:
		return module.Unchanged(r.nothingToDo(ctx, unwanted)), nil
	case r.env.Test:
		changes := value.NewDict()
		for _, name := range names {
			changes.Set(name, change("", r.action+"d"))
		}
		return module.Pending(fmt.Sprintf("The following packages will be %sd: %s.", r.action, list(names)), changes), nil
	}

	changes, err := r.dict(ctx, r.action, nil, "pkgs", present.Arg())
	if err != nil {
		return failure(err, r.action[:len(r.action)-1]+"ing package(s)"), nil
	}
	left, _, err := r.find(ctx, present)
	switch {
	case err != nil:
		return module.Failed(err.Error()).WithChanges(changes), nil
	case len(left) > 0:
		return module.Failedf("The following packages failed to %s: %s.", r.action, sortedList(left.Names())).WithChanges(changes), nil
	case len(absent) > 0:
		return module.Changed(fmt.Sprintf("The following packages were not installed: %s The following packages were %sd: %s.",
			sortedList(absent.Names()), r.action, list(names)), changes), nil
	}
	return module.Changed(fmt.Sprintf("All targeted packages were %sd.", r.action), changes), nil
}

func (r removal) targets(ctx context.Context) (pkgspec.Targets, error) {
	var normalize pkgspec.Normalizer
	if r.args.Normalize {
		normalize = r.normalizer(ctx)
	}
	if value.Truth(r.args.Pkgs) {
		return pkgspec.FromPkgs(r.args.Pkgs, normalize)
	}
	return pkgspec.FromName(r.args.Name, r.args.Version, normalize), nil
}

// find divides targets into those that have something to remove, and the rest.
func (r removal) find(ctx context.Context, targets pkgspec.Targets) (present, absent pkgspec.Targets, err error) {
	current, err := r.inventory(ctx)
	var remnants pkgjob.Inventory
	if err == nil && r.action == "purge" {
		remnants, err = r.inventory(ctx, "removed", true)
	}
	matcher := r.matcher(ctx, r.args.IgnoreEpoch)
	present, absent = partition(targets, func(t pkgspec.Target) bool {
		return r.meets(ctx, matcher, current, t) || len(remnants[t.Name]) > 0
	})
	return present, absent, err
}

func (r removal) nothingToDo(ctx context.Context, unwanted pkgspec.Targets) string {
	if r.action == "purge" {
		return "None of the targeted packages are installed or partially installed"
	}
	current, _ := r.inventory(ctx) // it has just been read
	if slices.ContainsFunc(unwanted, func(t pkgspec.Target) bool { return len(current[t.Name]) > 0 }) {
		return "All specified packages (matching specified versions) are already absent"
	}
	return "All specified packages are already absent"
}
