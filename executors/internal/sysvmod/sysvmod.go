// Package sysvmod is the service module on hosts that run init scripts without systemd.
package sysvmod

import (
	"context"
	"errors"
	"os"
	"slices"

	"pinch/internal/glob"
	"pinch/internal/module"
	"pinch/internal/systool"
	"pinch/internal/value"
	"pinch/service"
)

// Available holds where there are init scripts and systemd does not run.
func Available(*module.Env) error {
	if _, err := os.Stat("/etc/init.d"); err != nil || service.SystemdBooted() {
		return errors.New("this host is not run by init scripts")
	}
	return nil
}

// AvailableOnRedHat is Available for that family alone, where Salt has another name for the module.
func AvailableOnRedHat(env *module.Env) error {
	if systool.Family(env) != "RedHat" {
		return errors.New("this host is not of Red Hat's family")
	}
	return Available(env)
}

// Funcs lists the functions of the module.
func Funcs() []module.Func {
	return []module.Func{
		module.Def("available", available),
		module.Def("disable", disable),
		module.Def("disabled", disabled),
		module.Def("enable", enable),
		module.Def("enabled", enabled),
		module.Def("force_reload", forceReload),
		module.Def("get_all", getAll),
		module.Def("get_disabled", getDisabled),
		module.Def("get_enabled", getEnabled),
		module.Def("missing", missing),
		module.Def("reload", reload),
		module.Def("restart", restart),
		module.Def("start", start),
		module.Def("status", status),
		module.Def("stop", stop),
	}
}

type nameArgs struct {
	Name string `salt:"name"`
}

type bootArgs struct {
	Name string         `salt:"name"`
	_    module.Ignored `salt:"**kwargs"`
}

// worked logs a script's failure, since the return says only whether there was one.
func worked(env *module.Env, err error) (value.Value, error) {
	if _, failed := errors.AsType[*service.Error](err); failed {
		env.Log.Error(err.Error())
		env.SetRetcode(1)
		return value.False, nil
	}
	return value.True, err
}

// start starts a service, and returns whether it could.
func start(ctx context.Context, env *module.Env, a nameArgs) (value.Value, error) {
	return worked(env, service.SysV{}.Do(ctx, service.Start, a.Name))
}

// stop stops a service, and returns whether it could.
func stop(ctx context.Context, env *module.Env, a nameArgs) (value.Value, error) {
	return worked(env, service.SysV{}.Do(ctx, service.Stop, a.Name))
}

// restart restarts a service, and returns whether it could.
func restart(ctx context.Context, env *module.Env, a nameArgs) (value.Value, error) {
	return worked(env, service.SysV{}.Do(ctx, service.Restart, a.Name))
}

// reload has a service read its configuration again, and returns whether it could.
func reload(ctx context.Context, env *module.Env, a nameArgs) (value.Value, error) {
	return worked(env, service.SysV{}.Do(ctx, service.Reload, a.Name))
}

// forceReload reloads a service, or restarts it if it cannot reload.
func forceReload(ctx context.Context, env *module.Env, a nameArgs) (value.Value, error) {
	return worked(env, service.SysV{}.Do(ctx, service.ForceReload, a.Name))
}

// enable makes a service start at boot.
func enable(ctx context.Context, env *module.Env, a bootArgs) (value.Value, error) {
	return worked(env, service.SysV{}.SetEnabled(ctx, a.Name, true))
}

// disable keeps a service from starting at boot.
func disable(ctx context.Context, env *module.Env, a bootArgs) (value.Value, error) {
	return worked(env, service.SysV{}.SetEnabled(ctx, a.Name, false))
}

// enabled reports whether a service starts at boot.
func enabled(ctx context.Context, _ *module.Env, a bootArgs) (value.Value, error) {
	return value.Bool(slices.Contains(service.SysV{}.EnabledScripts(ctx), a.Name)), nil
}

// disabled reports whether a service exists and does not start at boot.
func disabled(ctx context.Context, _ *module.Env, a nameArgs) (value.Value, error) {
	return value.Bool(slices.Contains(disabledScripts(ctx), a.Name)), nil
}

// available reports whether there is an init script of that name.
func available(_ context.Context, _ *module.Env, a nameArgs) (value.Value, error) {
	return value.Bool(slices.Contains(service.SysV{}.Scripts(), a.Name)), nil
}

// missing is the opposite of available.
func missing(_ context.Context, _ *module.Env, a nameArgs) (value.Value, error) {
	return value.Bool(!slices.Contains(service.SysV{}.Scripts(), a.Name)), nil
}

// getAll returns the names of all init scripts.
func getAll(context.Context, *module.Env, module.NoArgs) (value.Value, error) {
	return value.Of(service.SysV{}.Scripts()), nil
}

// getEnabled returns the names of the services that start at boot.
func getEnabled(ctx context.Context, _ *module.Env, _ module.NoArgs) (value.Value, error) {
	return value.Of(service.SysV{}.EnabledScripts(ctx)), nil
}

// getDisabled returns the names of the services that do not start at boot.
func getDisabled(ctx context.Context, _ *module.Env, _ module.NoArgs) (value.Value, error) {
	return value.Of(disabledScripts(ctx)), nil
}

func disabledScripts(ctx context.Context) []string {
	started := service.SysV{}.EnabledScripts(ctx)
	return slices.DeleteFunc(service.SysV{}.Scripts(), func(name string) bool { return slices.Contains(started, name) })
}

type statusArgs struct {
	Name string `salt:"name"`
	Sig  string `salt:"sig,default=None"`
}

// status reports whether a service runs: by its script or, with sig, by finding that text in the process list.
// For a name with wildcards it returns the answer for each match.
func status(ctx context.Context, env *module.Env, a statusArgs) (value.Value, error) {
	if a.Sig != "" {
		pids, err := env.Call(ctx, "status.pid", a.Sig)
		return value.Bool(value.Truth(pids)), err
	}
	if !glob.HasMagic(a.Name) {
		running, err := service.SysV{}.Running(ctx, a.Name)
		return value.Bool(running), err
	}
	byName := value.NewDict()
	for _, name := range glob.Filter(a.Name, service.SysV{}.Scripts()) {
		running, err := service.SysV{}.Running(ctx, name)
		if err != nil {
			return nil, err
		}
		byName.Set(name, running)
	}
	return byName, nil
}
