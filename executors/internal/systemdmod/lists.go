package systemdmod

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"pinch/internal/module"
	"pinch/internal/value"
	"pinch/service"
)

type listArgs struct {
	Root string `salt:"root,default=None"`
}

// getAll returns the names of all installed units and init scripts.
func getAll(_ context.Context, _ *module.Env, a listArgs) (value.Value, error) {
	return value.Of(allServices(a.Root)), nil
}

// getRunning returns the names of the running units.
func getRunning(ctx context.Context, _ *module.Env, _ module.NoArgs) (value.Value, error) {
	units, err := service.Systemd{}.RunningUnits(ctx)
	return value.Of(shortNames(units)), err
}

// getEnabled returns the names of the units and init scripts that start at boot.
func getEnabled(ctx context.Context, _ *module.Env, a listArgs) (value.Value, error) {
	return inState(ctx, a.Root, "enabled")
}

// getDisabled returns the names of the units and init scripts that could start at boot, and do not.
func getDisabled(ctx context.Context, _ *module.Env, a listArgs) (value.Value, error) {
	return inState(ctx, a.Root, "disabled")
}

// getStatic returns the names of the units that can be neither enabled nor disabled.
func getStatic(ctx context.Context, _ *module.Env, a listArgs) (value.Value, error) {
	return inState(ctx, a.Root, "static")
}

func inState(ctx context.Context, root, wanted string) (value.Value, error) {
	states, err := service.Systemd{Root: root}.UnitFiles(ctx)
	if err != nil {
		return nil, err
	}
	startedScripts := service.SysV{Root: root}.EnabledScripts(ctx)
	for _, script := range scriptsWithoutUnit(root) {
		states[script+".service"] = "disabled"
		if slices.Contains(startedScripts, script) {
			states[script+".service"] = "enabled"
		}
	}
	var units []string
	for unit, state := range states {
		if state == wanted {
			units = append(units, unit)
		}
	}
	return value.Of(shortNames(units)), nil
}

func allServices(root string) []string {
	names := append(installedUnits(root), scriptsWithoutUnit(root)...)
	slices.Sort(names)
	return names
}

func installedUnits(root string) []string {
	var files []string
	for _, dir := range []string{"/lib/systemd/system", "/usr/lib/systemd/system", "/etc/systemd/system"} {
		entries, _ := os.ReadDir(filepath.Join(root, dir)) // no host has them all
		for _, entry := range entries {
			files = append(files, entry.Name())
		}
	}
	return shortNames(files)
}

// shortNames returns units as Salt lists them: sorted, without slices and scopes, and services without their type.
func shortNames(units []string) []string {
	var names []string
	for _, unit := range units {
		if kind := path.Ext(unit); service.UnitName(unit) == unit && kind != ".slice" && kind != ".scope" {
			names = append(names, strings.TrimSuffix(unit, ".service"))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func scriptsWithoutUnit(root string) []string {
	units := installedUnits(root)
	return slices.DeleteFunc(service.SysV{Root: root}.Scripts(), func(name string) bool { return slices.Contains(units, name) })
}

func isScript(root, name string) bool {
	return slices.Contains(service.SysV{Root: root}.Scripts(), name) && !slices.Contains(installedUnits(root), name)
}
