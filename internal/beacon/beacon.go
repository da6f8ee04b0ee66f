// Package beacon watches things on the host, and reports them to the master as events.
package beacon

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"

	"pinch/internal/module"
	"pinch/internal/pybridge"
	"pinch/internal/value"
)

// A watcher is one configured beacon, with what it remembers between runs. Only one goroutine uses it.
type watcher interface {
	// poll emits the data of each event. A "tag" in the data ends the event's tag.
	poll(ctx context.Context, env *module.Env, emit emitFunc) error
}

type emitFunc = func(data *value.Dict)

// A watcher may also be any of these.
type (
	// A starter notes how things stand as soon as it is configured, so that it misses nothing before its first run.
	starter interface{ start(env *module.Env) }
	// A forgetter can drop what it has seen during a state run.
	forgetter interface {
		forget(ctx context.Context, env *module.Env)
	}
	closer interface {
		close(ctx context.Context, env *module.Env)
	}
)

// A kind is a built-in beacon module.
type kind struct {
	name string
	// needs is a function that it calls, or "" for none.
	needs string
	// build checks the config, and does nothing else. Its errors are Salt's messages.
	build func(settings) (watcher, error)
}

func kinds() []kind {
	all := []kind{
		{"diskusage", probesNeed, newDiskUsage},
		{"log", "", newLog},
		{"memusage", probesNeed, newMemUsage},
		{"pkg", "pkg.latest_version", newPackages},
		{"ps", probesNeed, newProcesses},
		{"service", "service.status", newServices},
		{"status", "", newStatus},
	}
	if runtime.GOOS != "windows" {
		all = append(all, kind{"load", "status.loadavg", newLoad})
	}
	return append(all, platformKinds()...)
}

func kindNamed(name string) (kind, bool) {
	for _, k := range kinds() {
		if k.name == name {
			return k, true
		}
	}
	return kind{}, false
}

func (k kind) worksIn(env *module.Env) bool { return k.needs == "" || env.Functions.Has(env, k.needs) }

// Available returns the sorted names of the beacon modules that work on this host.
func Available(env *module.Env) []string {
	var names []string
	for _, k := range kinds() {
		if k.worksIn(env) {
			names = append(names, k.name)
		}
	}
	if env.Python != nil {
		for _, name := range env.Python.Modules(env, pybridge.Beacons) {
			if funcs, _ := env.Python.Funcs(env, pybridge.Beacons, name, false); funcs[name+".beacon"] != nil {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// ModuleOf returns the name of the module that runs a beacon.
func ModuleOf(name string, config value.Value) string { return settingsOf(name, config).module() }

// Validate says what is wrong with a beacon's config, if anything is.
func Validate(ctx context.Context, env *module.Env, name string, config value.Value) error {
	_, err := build(ctx, env, settingsOf(name, config))
	return err
}

// build returns a watcher that has not started. A tree's own module wins over a built-in one.
func build(ctx context.Context, env *module.Env, s settings) (watcher, error) {
	k, isBuiltIn := kindNamed(s.module())
	var reason error
	if env.Python != nil {
		var funcs map[string]*module.Func
		if funcs, reason = env.Python.Funcs(env, pybridge.Beacons, s.module(), isBuiltIn); funcs[s.module()+".beacon"] != nil {
			return newCustom(ctx, env, s, funcs)
		}
	}
	switch {
	case isBuiltIn && k.worksIn(env):
	case reason != nil:
		return nil, fmt.Errorf("Beacon %q is not available: %w", s.module(), reason)
	case isBuiltIn:
		return nil, fmt.Errorf("Beacon %q is not available: %s is missing.", s.module(), k.needs)
	default:
		return nil, fmt.Errorf("Beacon %q is not available.", s.module())
	}
	if !s.isList() {
		return nil, fmt.Errorf("Configuration for %s beacon must be a list.", k.name)
	}
	w, err := k.build(s)
	if err == nil {
		err = s.check()
	}
	return w, err
}

// dictFrom is for the result of a function that returns a dictionary.
func dictFrom(result value.Value, err error) (*value.Dict, error) {
	d, ok := result.(*value.Dict)
	if err == nil && !ok {
		err = errors.New("expected a dictionary, and got " + value.Repr(result))
	}
	return d, err
}
