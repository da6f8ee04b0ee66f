//go:build windows

// Package chocolateystate is the chocolatey state module.
package chocolateystate

import (
	"context"
	"fmt"
	"strings"

	"pinch/internal/module"
	"pinch/internal/pkgjob"
	"pinch/internal/systool"
	"pinch/internal/value"
)

// Funcs lists the functions of the module.
func Funcs() []module.Func {
	return []module.Func{
		module.DefState("bootstrapped", bootstrapped),
		module.DefState("installed", installed),
		module.DefState("source_present", sourcePresent),
		module.DefState("unbootstrapped", unbootstrapped),
		module.DefState("uninstalled", uninstalled),
		module.DefState("upgraded", upgraded),
	}
}

// entry finds a package or source, whose names ignore case.
func entry(all *value.Dict, name string) value.Value {
	for other, found := range all.Fields() {
		if strings.EqualFold(name, other) {
			return found
		}
	}
	return nil
}

type sourceArgs struct {
	Name     string             `salt:"name"`
	Location value.Value        `salt:"source_location"`
	Username value.Value        `salt:"username,default=None"`
	Password module.Unsupported `salt:"password,default=None"`
	Force    bool               `salt:"force,default=False"`
	Priority value.Value        `salt:"priority,default=None"`
}

// sourcePresent makes sure that Chocolatey has a source of that name. With force it sets the source anew.
func sourcePresent(ctx context.Context, env *module.Env, a sourceArgs) (module.Result, error) {
	before, err := systool.CallDict(ctx, env, "chocolatey.list_sources")
	switch exists := entry(before, a.Name) != nil; {
	case err != nil || exists && !a.Force:
		return failOn(module.Unchanged(a.Name+" is already present"), err)
	case env.Test && exists:
		return module.Pending(a.Name+" will be updated", nil), nil
	case env.Test:
		return module.Pending(a.Name+" will be added", nil), nil
	}
	if _, err := env.Call(ctx, "chocolatey.add_source", a.Name, a.Location, a.Username, module.Kw("priority", a.Priority)); err != nil {
		return module.Failed(err.Error()), nil
	}
	after, err := systool.CallDict(ctx, env, "chocolatey.list_sources")
	return failOn(module.Changed(fmt.Sprintf("Source %s added successfully", a.Name), pkgjob.Changes(before, after)), err)
}

// failOn makes an error of the module the state's failure.
func failOn(result module.Result, err error) (module.Result, error) {
	if err != nil {
		return module.Failed(err.Error()), nil
	}
	return result, nil
}

// ownVersion is None without a Chocolatey.
func ownVersion(ctx context.Context, env *module.Env) value.Value {
	if version, err := env.Call(ctx, "chocolatey.chocolatey_version", true); err == nil {
		return version
	}
	return value.None
}

type bootstrapArgs struct {
	Name    module.Ignored `salt:"name"`
	Force   bool           `salt:"force,default=False"`
	Source  value.Value    `salt:"source,default=None"`
	Version string         `salt:"version,default=None"`
}

// bootstrapped makes sure that Chocolatey is installed. The version counts only for a new installation.
func bootstrapped(ctx context.Context, env *module.Env, a bootstrapArgs) (module.Result, error) {
	const advice = "\nUse \"choco upgrade chocolatey --version 2.1.0\" to change the version"
	old := ownVersion(ctx, env)
	switch {
	case value.Truth(old) && !a.Force:
		return module.Unchanged("Chocolatey " + value.String(old) + " is already installed." + advice), nil
	case env.Test && value.Truth(old):
		return module.Pending("Chocolatey "+value.String(old)+" will be reinstalled"+advice, nil), nil
	case env.Test && a.Version == "":
		return module.Pending("The latest version of Chocolatey will be installed", nil), nil
	case env.Test:
		return module.Pending("Chocolatey "+a.Version+" will be installed", nil), nil
	}
	_, err := env.Call(ctx, "chocolatey.bootstrap", a.Force, a.Source, a.Version)
	switch now := ownVersion(ctx, env); {
	case err != nil || !value.Truth(now):
		return failOn(module.Failed("Failed to install chocolatey"), err)
	case now == old:
		return module.Unchanged("Re-installed chocolatey " + value.String(now)), nil
	default:
		return module.Changed("Installed chocolatey "+value.String(now), value.DictOf("old", old, "new", now)), nil
	}
}

type nameArgs struct {
	Name module.Ignored `salt:"name"`
}

// unbootstrapped makes sure that Chocolatey is not installed.
func unbootstrapped(ctx context.Context, env *module.Env, _ nameArgs) (module.Result, error) {
	old := ownVersion(ctx, env)
	switch {
	case !value.Truth(old):
		return module.Unchanged("Chocolatey not found on this system"), nil
	case env.Test:
		return module.Pending("Chocolatey "+value.String(old)+" will be removed", nil), nil
	}
	_, err := env.Call(ctx, "chocolatey.unbootstrap")
	if now := ownVersion(ctx, env); err != nil || value.Truth(now) {
		return failOn(module.Failedf("Failed to uninstall chocolatey %s\nFound version %s", value.String(old), value.String(now)), err)
	}
	return module.Changed("Uninstalled chocolatey "+value.String(old), value.DictOf("new", nil, "old", old)), nil
}
