//go:build windows

package chocolateystate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"pinch/internal/module"
	"pinch/internal/pkgjob"
	"pinch/internal/pkgspec"
	"pinch/internal/systool"
	"pinch/internal/value"
)

// survey is the installed packages, and among them the versions of the state's own.
type survey struct {
	all *value.Dict
	own []string
}

func look(ctx context.Context, env *module.Env, name string) (survey, error) {
	all, err := systool.CallDict(ctx, env, "chocolatey.list", module.Kw("local_only", true))
	if err == nil && strings.Contains(strings.ToLower(name), "chocolatey") { // which that list leaves out
		var found *value.Dict
		found, err = systool.CallDict(ctx, env, "chocolatey.version", name)
		if versions := found.GetDict(strings.ToLower(name)).Get("installed"); versions != nil {
			all.Set(name, versions)
		}
	}
	return survey{all, value.Strings(entry(all, name))}, err
}

// has takes 1.2 and 1.2.0 to be the same version, as Chocolatey does.
func (s survey) has(version string) bool {
	return slices.ContainsFunc(s.own, func(own string) bool { return compare(own, version) == 0 })
}

func compare(a, b string) int {
	trim := func(version string) string {
		for strings.HasSuffix(version, ".0") {
			version = strings.TrimSuffix(version, ".0")
		}
		return version
	}
	return pkgspec.CompareLoosely(trim(a), trim(b))
}

// change calls a function of the module on a package, and reports what differs afterwards, even if it fails.
func (s survey) change(ctx context.Context, env *module.Env, function, name string, args ...any) (survey, module.Result) {
	_, err := env.Call(ctx, "chocolatey."+function, append([]any{name}, args...)...)
	after, lookErr := look(ctx, env, name)
	if lookErr != nil {
		return after, module.Failed(lookErr.Error())
	}
	result := module.Changed(fmt.Sprintf("%s %sed successfully", name, strings.TrimSuffix(function, "e")), pkgjob.Changes(s.all, after.all))
	if err != nil {
		result.Outcome, result.Comment = module.Failure, err.Error()
	}
	return after, result
}

type upgradedArgs struct {
	Name         string      `salt:"name"`
	Version      string      `salt:"version,default=None"`
	Source       value.Value `salt:"source,default=None"`
	Force        bool        `salt:"force,default=False"`
	Prerelease   value.Value `salt:"pre_versions,default=False"`
	InstallArgs  value.Value `salt:"install_args,default=None"`
	OverrideArgs value.Value `salt:"override_args,default=False"`
	ForceX86     value.Value `salt:"force_x86,default=False"`
	PackageArgs  value.Value `salt:"package_args,default=None"`
}

// forModule are the arguments after the name that chocolatey.install and chocolatey.upgrade begin with.
func (a upgradedArgs) forModule() []any {
	return []any{a.Version, a.Source, a.Force, a.Prerelease, a.InstallArgs, a.OverrideArgs, a.ForceX86, a.PackageArgs}
}

func (a upgradedArgs) firstInstallation() string {
	if a.Version == "" {
		return fmt.Sprintf("Latest version of %s will be installed", a.Name)
	}
	return fmt.Sprintf("%s %s will be installed", a.Name, a.Version)
}

type installedArgs struct {
	upgradedArgs
	AllowMultiple bool        `salt:"allow_multiple,default=False"`
	Timeout       value.Value `salt:"execution_timeout,default=None"`
	VirusCheck    value.Value `salt:"virus_check,default=None"`
}

// installed makes sure that a package is installed, in any version or in the given one.
func installed(ctx context.Context, env *module.Env, a installedArgs) (module.Result, error) {
	if a.Force && a.AllowMultiple {
		return module.Result{}, module.Invalidf("Cannot use 'force' in conjunction with 'allow_multiple'")
	}
	before, err := look(ctx, env, a.Name)
	if a.Version == "" && len(before.own) > 0 {
		a.Version = before.own[0]
	}
	plan := a.firstInstallation()
	switch {
	case err != nil || before.has(a.Version) && !a.Force:
		return failOn(module.Unchanged(fmt.Sprintf("%s %s is already installed", a.Name, a.Version)), err)
	case before.has(a.Version):
		plan = fmt.Sprintf("%s %s will be reinstalled", a.Name, a.Version)
	case len(before.own) > 0 && a.AllowMultiple:
		plan += fmt.Sprintf(" side by side with %s %s if supported", a.Name, before.own[0])
	case len(before.own) > 0:
		plan, a.Force = plan+fmt.Sprintf(" over %s %s", a.Name, before.own[0]), true
	}
	if env.Test {
		return module.Pending(plan, nil), nil
	}
	_, result := before.change(ctx, env, "install", a.Name, append(a.forModule(), a.AllowMultiple, a.Timeout, a.VirusCheck)...)
	return result, nil
}

// upgraded makes sure that a package is installed in the given or else the newest version, or a later one.
func upgraded(ctx context.Context, env *module.Env, a upgradedArgs) (module.Result, error) {
	before, err := look(ctx, env, a.Name)
	if err == nil && a.Version == "" && len(before.own) > 0 {
		var found *value.Dict
		found, err = systool.CallDict(ctx, env, "chocolatey.version", a.Name, true, a.Source, a.Prerelease)
		a.Version = append(value.Strings(found.GetDict(strings.ToLower(a.Name)).Get("available")), "")[0]
	}
	plan := a.firstInstallation()
	switch {
	case err != nil || len(before.own) > 0 && a.Version == "":
		return failOn(module.Unchanged("No version found to install"), err)
	case len(before.own) == 0:
	case before.has(a.Version) && !a.Force:
		return module.Unchanged(fmt.Sprintf("%s %s is already installed", a.Name, a.Version)), nil
	case before.has(a.Version):
		plan = fmt.Sprintf("%s %s will be reinstalled", a.Name, a.Version)
	case compare(before.own[0], a.Version) > 0:
		return module.Unchanged(fmt.Sprintf("%s %s (newer) is already installed", a.Name, before.own[0])), nil
	default:
		plan = fmt.Sprintf("%s %s will be upgraded to version %s", a.Name, before.own[0], a.Version)
	}
	if env.Test {
		return module.Pending(plan, nil), nil
	}
	_, result := before.change(ctx, env, "upgrade", a.Name, a.forModule()...)
	return result, nil
}

type uninstalledArgs struct {
	Name          string      `salt:"name"`
	Version       string      `salt:"version,default=None"`
	UninstallArgs value.Value `salt:"uninstall_args,default=None"`
	OverrideArgs  value.Value `salt:"override_args,default=False"`
}

// uninstalled makes sure that a package is not installed, or not in the given version.
func uninstalled(ctx context.Context, env *module.Env, a uninstalledArgs) (module.Result, error) {
	isThere := func(s survey) bool { return len(s.own) > 0 && (a.Version == "" || s.has(a.Version)) }
	before, err := look(ctx, env, a.Name)
	switch {
	case err != nil || !isThere(before):
		return failOn(module.Unchanged(fmt.Sprintf("The package %s is not installed", a.Name)), err)
	case env.Test:
		return module.Pending(fmt.Sprintf("%s %s will be removed", a.Name, before.own[0]), nil), nil
	}
	after, result := before.change(ctx, env, "uninstall", a.Name, a.Version, a.UninstallArgs, a.OverrideArgs)
	if result.Outcome != module.Failure && isThere(after) {
		result.Outcome, result.Comment = module.Failure, "Failed to uninstall "+a.Name
	}
	return result, nil
}
