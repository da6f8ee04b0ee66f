//go:build windows

// Package winservicemod is the service module on Windows.
package winservicemod

import (
	"context"
	"errors"
	"slices"
	"strings"

	"golang.org/x/sys/windows"

	"pinch/internal/glob"
	"pinch/internal/module"
	"pinch/internal/scm"
	"pinch/internal/value"
	"pinch/service"
)

// Funcs lists the functions of the module.
func Funcs() []module.Func {
	return []module.Func{
		module.Def("available", available),
		module.Def("create", create),
		module.Def("delete", deleteService),
		module.Def("disable", disable),
		module.Def("disabled", disabled),
		module.Def("enable", enable),
		module.Def("enabled", enabled),
		module.Def("get_all", getAll),
		module.Def("get_disabled", getDisabled),
		module.Def("get_enabled", getEnabled),
		module.Def("get_service_name", getServiceName),
		module.Def("getsid", getSID),
		module.Def("info", info),
		module.Def("missing", missing),
		module.Def("modify", modify),
		module.Def("restart", restart),
		module.Def("start", start),
		module.Def("status", status),
		module.Def("stop", stop),
	}
}

type nameArgs struct {
	Name string `salt:"name"`
}

type nameKwargs struct {
	Name string         `salt:"name"`
	_    module.Ignored `salt:"**kwargs"`
}

// failedTo words a refusal of the manager, and passes nil through.
func failedTo(verb, name string, err error) error {
	if err == nil {
		return nil
	}
	return module.Errorf("Failed To %s %s: %v", verb, name, err)
}

func configOf(name string) (scm.Config, error) {
	config, err := scm.QueryConfig(name)
	return config, failedTo("Open", name, err)
}

func allNames() ([]string, error) {
	entries, err := scm.List()
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name
	}
	return names, err
}

// exists ignores case, as the manager does.
func exists(name string) (bool, error) {
	names, err := allNames()
	return slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(name, other) }), err
}

// getAll returns the names of all services.
func getAll(context.Context, *module.Env, module.NoArgs) (value.Value, error) {
	names, err := allNames()
	return value.Of(names), err
}

// getEnabled returns the services that start at boot.
func getEnabled(context.Context, *module.Env, module.NoArgs) (value.Value, error) {
	return withStartType(windows.SERVICE_AUTO_START)
}

// getDisabled returns the services that are disabled or start only on demand.
func getDisabled(context.Context, *module.Env, module.NoArgs) (value.Value, error) {
	return withStartType(windows.SERVICE_DEMAND_START, windows.SERVICE_DISABLED)
}

// withStartType passes over a service that cannot be read, or has just gone.
func withStartType(startTypes ...uint32) (value.Value, error) {
	names, err := allNames()
	return value.Of(slices.DeleteFunc(names, func(name string) bool {
		config, err := scm.QueryConfig(name)
		return err != nil || !slices.Contains(startTypes, config.StartType)
	})), err
}

// available reports whether there is a service of that name.
func available(_ context.Context, _ *module.Env, a nameArgs) (value.Value, error) {
	found, err := exists(a.Name)
	return value.Bool(found), err
}

// missing reports whether there is no service of that name.
func missing(_ context.Context, _ *module.Env, a nameArgs) (value.Value, error) {
	found, err := exists(a.Name)
	return value.Bool(!found), err
}

type serviceNameArgs struct {
	Names []value.Value `salt:"*args"`
}

// getServiceName maps display names to service names, for all services or for those given by either name.
func getServiceName(_ context.Context, _ *module.Env, a serviceNameArgs) (value.Value, error) {
	entries, err := scm.List()
	wanted := func(name string) bool { return value.Contains(a.Names, value.Str(name)) }
	names := value.NewDict()
	for _, entry := range entries {
		if len(a.Names) == 0 || wanted(entry.DisplayName) || wanted(entry.Name) || wanted(strings.ToLower(entry.Name)) {
			names.Set(entry.DisplayName, entry.Name)
		}
	}
	return names, err
}

type statusArgs struct {
	Name string         `salt:"name"`
	Rest []value.Value  `salt:"*args"`
	_    module.Ignored `salt:"**kwargs"`
}

// status reports whether a service runs, or gives "Not Found". For a glob it maps each matching service to that.
func status(_ context.Context, _ *module.Env, a statusArgs) (value.Value, error) {
	if !glob.HasMagic(a.Name) {
		return statusOf(a.Name)
	}
	names, err := allNames()
	if err != nil {
		return nil, err
	}
	all := value.NewDict()
	for _, name := range names {
		if glob.MatchCase(strings.ToLower(a.Name), strings.ToLower(name)) {
			one, _ := statusOf(name)
			all.Set(name, one)
		}
	}
	return all, nil
}

func statusOf(name string) (value.Value, error) {
	isRunning, err := service.Windows{}.Running(name)
	switch {
	case err == nil:
		return value.Bool(isRunning), nil
	case errors.Is(err, windows.ERROR_SERVICE_DOES_NOT_EXIST):
		err = nil
	}
	return value.Str("Not Found"), failedTo("Open", name, err)
}
