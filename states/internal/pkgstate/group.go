package pkgstate

import (
	"context"
	"fmt"
	"slices"

	"pinch/internal/module"
	"pinch/internal/value"
)

type groupArgs struct {
	Name    string      `salt:"name"`
	Skip    []string    `salt:"skip,default=None"`
	Include []string    `salt:"include,default=None"`
	Kwargs  *value.Dict `salt:"**kwargs"`
}

// groupInstalled makes sure that a dnf group's mandatory and default packages are installed, less those in skip
// and with those in include.
func groupInstalled(ctx context.Context, env *module.Env, a groupArgs) (module.Result, error) {
	m := manager{env, a.Kwargs}
	if !m.has("group_diff") {
		return module.Failed("pkg.group_install not available for this platform"), nil
	}
	doing := fmt.Sprintf("installing/updating group '%s'", a.Name)
	diff, err := m.dict(ctx, "group_diff", []string{a.Name})
	if err != nil {
		return module.Failedf("An error was encountered while %s: %s.", doing, err), nil
	}
	members := func(kind, state string) []string { return value.Strings(diff.GetDict(kind).Get(state)) }
	skipped := func(name string) bool { return slices.Contains(a.Skip, name) }
	mandatory := members("mandatory", "not installed")
	if refused, _ := partition(slices.Concat(members("mandatory", "installed"), mandatory), skipped); len(refused) > 0 {
		return module.Failed("The following mandatory packages cannot be skipped: " + list(refused)), nil
	}
	extra, err := m.notInstalled(ctx, a.Include)
	if err != nil {
		return module.Failed(err.Error()), nil
	}
	targets := slices.Concat(mandatory, slices.DeleteFunc(members("default", "not installed"), skipped), extra)
	slices.Sort(targets)
	partial := len(slices.Concat(members("mandatory", "installed"), members("default", "installed"), members("optional", "installed"))) > 0
	pending, done := "will be installed", "was installed"
	if partial {
		pending, done = "is partially installed and will be updated", "was updated"
	}
	switch {
	case len(targets) == 0:
		return module.Unchanged(fmt.Sprintf("Group '%s' is already installed", a.Name)), nil
	case env.Test:
		return module.Pending(fmt.Sprintf("Group '%s' %s", a.Name, pending), nil), nil
	}

	changes, err := m.dict(ctx, "install", nil, "pkgs", slices.Compact(targets))
	if err != nil {
		return failure(err, doing), nil
	}
	if failed, err := m.notInstalled(ctx, slices.Concat(mandatory, extra)); err != nil || len(failed) > 0 {
		return module.Failed("Failed to install the following packages: " + list(failed)).WithChanges(changes), nil
	}
	return module.Changed(fmt.Sprintf("Group '%s' %s", a.Name, done), changes), nil
}

func (m manager) notInstalled(ctx context.Context, names []string) ([]string, error) {
	current, err := m.inventory(ctx)
	missing, _ := partition(names, func(name string) bool { return len(current[name]) == 0 })
	return missing, err
}
