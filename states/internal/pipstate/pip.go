// Package pipstate is Salt's pip state module.
package pipstate

import (
	"context"

	"pinch/internal/module"
	"pinch/internal/pep440"
	"pinch/internal/systool"
	"pinch/internal/value"
)

// Funcs lists the module's functions.
func Funcs() []module.Func {
	return []module.Func{
		module.DefState("installed", installed),
		module.DefState("removed", removed),
		module.DefState("uptodate", uptodate),
	}
}

// complaint returns what a failed pip.install or pip.uninstall said, or "" if it worked.
func complaint(result *value.Dict) string {
	switch {
	case !result.Has("retcode"):
		return "Error: " + result.GetStr("comment")
	case result.GetBool("retcode"):
		return "Error: " + result.GetStr("stdout") + " " + result.GetStr("stderr")
	}
	return ""
}

type removedArgs struct {
	Name         string         `salt:"name"`
	Requirements value.Value    `salt:"requirements,default=None"`
	BinEnv       string         `salt:"bin_env,default=None"`
	Log          value.Value    `salt:"log,default=None"`
	Proxy        value.Value    `salt:"proxy,default=None"`
	Timeout      value.Value    `salt:"timeout,default=None"`
	User         string         `salt:"user,default=None"`
	Cwd          string         `salt:"cwd,default=None"`
	_            module.Ignored `salt:"use_vt,default=False"`
}

// removed makes sure that a Python package is not installed.
func removed(ctx context.Context, env *module.Env, a removedArgs) (module.Result, error) {
	place := module.Kw("bin_env", a.BinEnv, "user", a.User, "cwd", a.Cwd)
	packages, err := systool.CallDict(ctx, env, "pip.list", place)
	switch {
	case err != nil:
		return module.Failedf("Error uninstalling '%s': %v", a.Name, err), nil
	case !packages.Has(pep440.Normalize(a.Name)):
		return module.Unchanged("Package is not installed."), nil
	case env.Test:
		return module.Pending("Package "+a.Name+" is set to be removed", nil), nil
	}
	result, err := systool.CallDict(ctx, env, "pip.uninstall", a.Name, a.Requirements, place,
		module.Kw("log", a.Log, "proxy", a.Proxy, "timeout", a.Timeout, "saltenv", env.DefaultSaltenv()))
	if err != nil || complaint(result) != "" {
		return module.Failed("Could not remove package. " + complaint(result)), err
	}
	return module.Changed("Package was successfully removed.", value.DictOf(a.Name, "Removed")), nil
}

type uptodateArgs struct {
	Name   string         `salt:"name"`
	BinEnv string         `salt:"bin_env,default=None"`
	User   string         `salt:"user,default=None"`
	Cwd    string         `salt:"cwd,default=None"`
	_      module.Ignored `salt:"use_vt,default=False"`
}

// uptodate brings every Python package of an environment to its latest version.
func uptodate(ctx context.Context, env *module.Env, a uptodateArgs) (module.Result, error) {
	outdated, err := systool.CallDict(ctx, env, "pip.list_upgrades", a.BinEnv, a.User, a.Cwd)
	switch {
	case err != nil:
		return module.Failedf("%v", err), nil
	case outdated.Len() == 0:
		return module.Unchanged("System is already up-to-date."), nil
	case env.Test:
		return module.Pending("System update will be performed", nil), nil
	}
	upgrade, err := systool.CallDict(ctx, env, "pip.upgrade", a.BinEnv, a.User, a.Cwd)
	if err != nil || !upgrade.GetBool("result") {
		return module.Failed(upgrade.GetStr("comment")).WithChanges(upgrade.GetDict("changes")), err
	}
	return module.Changed("Upgrade successful.", upgrade), nil
}
