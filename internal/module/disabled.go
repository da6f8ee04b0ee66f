package module

import (
	"errors"
	"slices"
)

// errDisabled says that disable_modules names the file of the provider that this host would use.
var errDisabled = errors.New("disabled")

// disables reports whether disable_modules, or disable_states for a table of states, lists the name.
func (t *Table) disables(env *Env, name string) bool {
	return name != "" && slices.Contains(env.Config.Strings("disable_"+string(t.kind)), name)
}

// shutOut reports whether the settings forbid a module by the name that it is called by.
func (t *Table) shutOut(env *Env, moduleName string) bool {
	allowed := env.Config.Strings("whitelist_modules")
	return t.disables(env, moduleName) || (t.kind == Modules && len(allowed) > 0 && !slices.Contains(allowed, moduleName))
}

// lacksExecutor says why a built-in state module must not run, if the execution module behind it is turned off.
// Salt's states fail then, while ours may share a library with that module and never call it.
func lacksExecutor(env *Env, stateModule string) error {
	if !env.Config.Bool("disable_modules") && !env.Config.Bool("whitelist_modules") {
		return nil
	}
	needed := stateModule
	switch stateModule {
	case "test", "module":
		return nil
	case "host":
		needed = "hosts"
	case "pkgrepo":
		needed = "pkg"
	case "ssh_auth", "ssh_known_hosts":
		needed = "ssh"
	}
	if !slices.ContainsFunc(env.Functions.providers, func(p Provider) bool { return p.Name == needed }) {
		return nil
	}
	if _, reason := env.Functions.loadBuiltIn(env, needed); errors.Is(reason, errDisabled) || env.Functions.shutOut(env, needed) {
		return errors.New("the " + needed + " module is turned off by disable_modules or whitelist_modules")
	}
	return nil
}
