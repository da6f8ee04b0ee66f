// Package knownhostsstate is Salt's ssh_known_hosts state module.
package knownhostsstate

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"

	"pinch/internal/module"
	"pinch/internal/value"
)

// Funcs lists the module's functions.
func Funcs() []module.Func {
	return []module.Func{
		module.DefState("absent", absent),
		module.DefState("present", present),
	}
}

const relativeConfig = `If not specifying a "user", specify an absolute "config".`

// fileFor returns the file to manage, and whether it is clear where that is.
func fileFor(user, config string) (string, bool) {
	if user != "" {
		return cmp.Or(config, ".ssh/known_hosts"), true
	}
	config = cmp.Or(config, "/etc/ssh/ssh_known_hosts")
	return config, filepath.IsAbs(config)
}

// refused reads the failure that the ssh module returns rather than raises.
func refused(ret value.Value) (module.Result, bool) {
	status, _ := ret.(*value.Dict)
	return module.Failed(status.GetStr("error")), status.Has("error")
}

type presentArgs struct {
	Name           string      `salt:"name"`
	User           string      `salt:"user,default=None"`
	Fingerprint    string      `salt:"fingerprint,default=None"`
	Key            string      `salt:"key,default=None"`
	Port           value.Value `salt:"port,default=None"`
	Enc            string      `salt:"enc,default=None"`
	Config         string      `salt:"config,default=None"`
	HashKnownHosts bool        `salt:"hash_known_hosts,default=True"`
	Timeout        value.Value `salt:"timeout,default=5"`
	HashType       value.Value `salt:"fingerprint_hash_type,default=None"`
}

// present makes sure that known_hosts has a host's key: the given one, or else those that the host shows, checked
// against the fingerprint if that is given. Without a user it manages the system's file.
func present(ctx context.Context, env *module.Env, a presentArgs) (module.Result, error) {
	var ok bool
	if a.Config, ok = fileFor(a.User, a.Config); !ok {
		return module.Failed(relativeConfig), nil
	}
	kwargs := module.Kw("key", a.Key, "fingerprint", a.Fingerprint, "config", a.Config, "port", a.Port, "fingerprint_hash_type", a.HashType)
	if env.Test {
		return a.forecast(ctx, env, kwargs)
	}
	ret, err := env.Call(ctx, "ssh.set_known_host", a.User, a.Name, kwargs,
		module.Kw("enc", a.Enc, "hash_known_hosts", a.HashKnownHosts, "timeout", a.Timeout))
	if failure, ok := refused(ret); ok || err != nil {
		return failure, err
	}
	outcome, _ := ret.(*value.Dict)
	if outcome.GetStr("status") == "exists" {
		return module.Unchanged(fmt.Sprintf("%s already exists in %s", a.Name, a.Config)), nil
	}
	return module.Changed(a.saved(outcome.Get("new")), value.DictOf("old", outcome.Get("old"), "new", outcome.Get("new"))), nil
}

func (a presentArgs) forecast(ctx context.Context, env *module.Env, kwargs module.Kwargs) (module.Result, error) {
	if a.Key != "" && a.Fingerprint != "" {
		return module.Failed(`Specify either "key" or "fingerprint", not both.`), nil
	}
	if a.Key != "" && a.Enc == "" {
		return module.Failed(`Required argument "enc" if using "key" argument.`), nil
	}
	status, err := env.Call(ctx, "ssh.check_known_host", a.User, a.Name, kwargs)
	if failure, ok := refused(status); ok || err != nil {
		return failure, err
	}
	switch value.String(status) {
	case "exists":
		return module.Unchanged(fmt.Sprintf("Host %s is already in %s", a.Name, a.Config)), nil
	case "add":
		return module.Pending(fmt.Sprintf("Key for %s is set to be added to %s", a.Name, a.Config), nil), nil
	}
	return module.Pending(fmt.Sprintf("Key for %s is set to be updated in %s", a.Name, a.Config), nil), nil
}

func (a presentArgs) saved(entries value.Value) string {
	var first *value.Dict
	if items := value.Listify(entries); len(items) > 0 {
		first, _ = items[0].(*value.Dict)
	}
	switch {
	case a.Key != "":
		return fmt.Sprintf("%s's key saved to %s (key: %s)", a.Name, a.Config, a.Key)
	case a.Fingerprint != "":
		return fmt.Sprintf("%s's key saved to %s (fingerprint: %s)", a.Name, a.Config, a.Fingerprint)
	case a.Enc != "":
		return fmt.Sprintf("%s's %s key saved to %s (key: %s)", a.Name, a.Enc, a.Config, first.GetStr("key"))
	}
	return fmt.Sprintf("%s's key(s) saved to %s", a.Name, a.Config)
}

type absentArgs struct {
	Name   string `salt:"name"`
	User   string `salt:"user,default=None"`
	Config string `salt:"config,default=None"`
}

// absent makes sure that known_hosts has no key for a host.
func absent(ctx context.Context, env *module.Env, a absentArgs) (module.Result, error) {
	config, ok := fileFor(a.User, a.Config)
	if !ok {
		return module.Failed(relativeConfig), nil
	}
	known, err := env.Call(ctx, "ssh.get_known_host_entries", a.User, a.Name, config)
	if err != nil || !value.Truth(known) {
		return module.Unchanged("Host is already absent"), err
	}
	if env.Test {
		return module.Pending(fmt.Sprintf("Key for %s is set to be removed from %s", a.Name, config), nil), nil
	}
	ret, err := env.Call(ctx, "ssh.rm_known_host", a.User, a.Name, config)
	if failure, ok := refused(ret); ok || err != nil {
		return failure, err
	}
	outcome, _ := ret.(*value.Dict)
	return module.Changed(outcome.GetStr("comment"), value.DictOf("old", known, "new", nil)), nil
}
