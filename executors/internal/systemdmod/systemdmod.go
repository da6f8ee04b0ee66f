// Package systemdmod is the service module on hosts with systemd.
package systemdmod

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/value"
	"pinch/service"
)

// Available holds where systemd runs, or is installed and offline, as in a chroot or an image being built.
func Available(*module.Env) error {
	if !service.SystemdBooted() && host.Which("systemctl") == "" {
		return errors.New("The systemd execution module failed to load: only available on Linux systems which have been booted with systemd.")
	}
	return nil
}

// Funcs lists the functions of the module.
func Funcs() []module.Func {
	return []module.Func{
		module.Def("available", available),
		module.Def("disable", disable),
		module.Def("disabled", disabled),
		module.Def("enable", enable),
		module.Def("enabled", enabled),
		module.Def("execs", execs),
		module.Def("force_reload", forceReload),
		module.Def("get_all", getAll),
		module.Def("get_disabled", getDisabled),
		module.Def("get_enabled", getEnabled),
		module.Def("get_running", getRunning),
		module.Def("get_static", getStatic),
		module.Def("mask", mask),
		module.Def("masked", masked),
		module.Def("missing", missing),
		module.Def("offline", offline),
		module.Def("reload", reload),
		module.Def("restart", restart),
		module.Def("show", show),
		module.Def("start", start),
		module.Def("status", status),
		module.Def("stop", stop),
		module.Def("systemctl_reload", systemctlReload),
		module.Def("unmask", unmask),
	}
}

// currentUnit returns the state of a unit, after a daemon reload if its files are new or have changed.
func currentUnit(ctx context.Context, name string) (service.Unit, error) {
	systemd := service.Systemd{}
	if !service.SystemdBooted() {
		return service.Unit{}, nil
	}
	unit, err := systemd.Unit(ctx, name)
	if err != nil {
		return unit, err
	}
	if !unit.Stale && (unit.Found || !hasLocalFile(name)) {
		return unit, nil
	}
	if err := daemonReload(ctx); err != nil {
		return unit, err
	}
	return systemd.Unit(ctx, name)
}

func hasLocalFile(name string) bool {
	_, err := os.Stat(filepath.Join("/etc/systemd/system", service.UnitName(name)))
	return err == nil
}

func daemonReload(ctx context.Context) error {
	if err := (service.Systemd{}).DaemonReload(ctx); err != nil {
		return module.Errorf("Problem performing systemctl daemon-reload: %w", err)
	}
	return nil
}

// systemctlReload makes systemd read all unit files again.
func systemctlReload(ctx context.Context, _ *module.Env, _ module.NoArgs) (value.Value, error) {
	return value.True, daemonReload(ctx)
}

// offline reports whether systemd is installed but not running, by returning the path of systemctl.
func offline(context.Context, *module.Env, module.NoArgs) (value.Value, error) {
	path := host.Which("systemctl")
	if path == "" || service.SystemdBooted() {
		return value.False, nil
	}
	return value.Str(path), nil
}

// falseIfRefused is the return of the functions that log systemd's refusal instead of failing with it.
func falseIfRefused(env *module.Env, err error) (value.Value, error) {
	if _, refused := errors.AsType[*service.Error](err); refused {
		env.Log.Error(err.Error())
		return value.False, nil
	}
	return value.True, err
}
