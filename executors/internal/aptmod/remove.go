package aptmod

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"pinch/internal/module"
	"pinch/internal/pkgjob"
	"pinch/internal/value"
)

type removeArgs struct {
	Name string         `salt:"name,default=None"`
	Pkgs value.Value    `salt:"pkgs,default=None"`
	_    module.Ignored `salt:"**kwargs"`
	Env  value.Value    `salt:"env,default=None"`
}

// remove removes packages, whose names may have wildcards, and keeps their configuration.
func remove(ctx context.Context, env *module.Env, a removeArgs) (value.Value, error) {
	return uninstall(ctx, env, a, "remove")
}

// purge removes packages, whose names may have wildcards, with their configuration.
func purge(ctx context.Context, env *module.Env, a removeArgs) (value.Value, error) {
	return uninstall(ctx, env, a, "purge")
}

func uninstall(ctx context.Context, env *module.Env, a removeArgs, action string) (value.Value, error) {
	targets, targetErr := pkgjob.Request{Name: a.Name, Pkgs: a.Pkgs}.Targets(normalizer(env))
	before, listErr := inventory(ctx, env, isInstalled)
	remnants, err := inventory(ctx, env, isRemoved)
	if err := cmp.Or(targetErr, listErr, err); err != nil {
		return nil, err
	}
	var names []string
	for _, t := range targets {
		names = append(names, before.Matching(t.Name)...)
		if action == "purge" {
			names = append(names, remnants.Matching(t.Name)...)
		}
	}
	if len(names) == 0 {
		return value.NewDict(), nil
	}

	apt := newApt(ctx, env)
	apt.Env = pkgjob.Environment(a.Env)
	complaints := pkgjob.Complaints(apt.Get(ctx, append([]string{"-q", "-y", action}, names...)...))
	changes, err := changesSince(ctx, env, before)
	if err == nil && action == "purge" {
		var left pkgjob.Inventory
		left, err = inventory(ctx, env, isRemoved)
		changes = value.DictOf("removed", pkgjob.Changes(remnants.Dict(false), left.Dict(false)), "installed", changes)
	}
	return changes, cmp.Or(err, pkgjob.Failure("Problem encountered removing package(s)", complaints, changes))
}

type autoremoveArgs struct {
	ListOnly bool `salt:"list_only,default=False"`
	Purge    bool `salt:"purge,default=False"`
}

// autoremove removes the packages that came as dependencies and are no longer needed, or with list_only names them.
func autoremove(ctx context.Context, env *module.Env, a autoremoveArgs) (value.Value, error) {
	before, err := inventory(ctx, env, isInstalled)
	if err != nil {
		return nil, err
	}
	args := slices.Concat(flagIf(a.ListOnly, "--just-print"), flagIf(a.Purge, "--purge"), []string{"-q", "-y", "autoremove"})
	result, err := newApt(ctx, env).Get(ctx, args...)
	complaints := pkgjob.Complaints(result, err)
	if a.ListOnly && complaints == nil {
		var names []string
		for _, line := range pkgjob.Lines(result.Stdout) {
			if f := strings.Fields(line); len(f) > 1 && (f[0] == "Remv" || f[0] == "Purg") {
				names = append(names, f[1])
			}
		}
		slices.Sort(names)
		return value.Of(names), nil
	}
	changes, err := changesSince(ctx, env, before)
	return changes, cmp.Or(err, pkgjob.Failure("Problem encountered removing package(s)", complaints, changes))
}
