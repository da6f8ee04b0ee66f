// Package beaconsmod is Salt's beacons module: it lists and changes the beacons of the running daemon.
package beaconsmod

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"pinch/internal/beacon"
	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/value"
	"pinch/internal/yaml"
)

// Funcs lists the functions of the module.
func Funcs() []module.Func {
	return []module.Func{
		module.Def("add", add),
		module.Def("delete", remove),
		module.Def("disable", disable),
		module.Def("disable_beacon", disableBeacon),
		module.Def("enable", enable),
		module.Def("enable_beacon", enableBeacon),
		module.Def("list", list),
		module.Def("list_available", listAvailable),
		module.Def("modify", modify),
		module.Def("reset", reset),
		module.Def("save", save),
	}
}

// options are the keywords that all the functions take.
type options struct {
	_       module.Ignored `salt:"**kwargs"`
	Test    bool           `salt:"test,default=False"`
	Timeout float64        `salt:"timeout,default=60"`
}

func (o options) ask(ctx context.Context, env *module.Env, action string, fields ...any) (*value.Dict, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Duration(o.Timeout*float64(time.Second)))
	defer cancel()
	answer, err := env.Minion.AskDaemon(ctx, beacon.ManageEvent, value.DictOf(append(fields, "func", action)...))
	switch {
	case errors.Is(err, module.ErrNoDaemon):
		return nil, module.Errorf("Beacons cannot be managed: %w", err)
	case err != nil && ctx.Err() != nil:
		return nil, module.Errorf("Did not receive the beacon %s complete event before the timeout of %vs", action, o.Timeout)
	}
	return answer, err
}

func (o options) configured(ctx context.Context, env *module.Env, withPillar, withOwn bool) (*value.Dict, error) {
	answer, err := o.ask(ctx, env, "list", "include_pillar", withPillar, "include_opts", withOwn)
	return answer.GetDict("beacons"), err
}

func outcome(result bool, format string, args ...any) *value.Dict {
	return value.DictOf("comment", fmt.Sprintf(format, args...), "result", result)
}

func asYAML(beacons value.Value) (string, error) {
	return yaml.Dump(value.DictOf("beacons", beacons), yaml.DumpOptions{Layout: yaml.LayoutOf(value.False)})
}

type listArgs struct {
	AsYAML     bool `salt:"return_yaml,default=True"`
	WithPillar bool `salt:"include_pillar,default=True"`
	WithOwn    bool `salt:"include_opts,default=True"`
	options
}

// list returns the daemon's beacons, from its config and from pillar, as YAML or as data.
func list(ctx context.Context, env *module.Env, a listArgs) (value.Value, error) {
	beacons, err := a.configured(ctx, env, a.WithPillar, a.WithOwn)
	if err != nil || !a.AsYAML {
		return beacons, err
	}
	text, err := asYAML(beacons)
	return value.Str(text), err
}

type listAvailableArgs struct {
	AsYAML bool `salt:"return_yaml,default=True"`
	options
}

// listAvailable returns the names of the beacon modules that work on this host, a tree's own among them.
func listAvailable(_ context.Context, env *module.Env, a listAvailableArgs) (value.Value, error) {
	names := value.Of(beacon.Available(env))
	if !a.AsYAML {
		return names, nil
	}
	text, err := asYAML(names)
	return value.Str(text), err
}

// save writes the beacons that are not from pillar to minion.d/beacons.conf, so that they outlast a restart.
func save(ctx context.Context, env *module.Env, a options) (value.Value, error) {
	beacons, err := a.configured(ctx, env, false, true)
	text := ""
	if err == nil && beacons.Len() > 0 {
		text, err = asYAML(beacons)
	}
	if err != nil {
		return nil, err
	}
	dir := env.Config.IncludeDir()
	path := filepath.Join(dir, "beacons.conf")
	if err = os.MkdirAll(dir, 0o755); err == nil {
		err = host.WriteFile(path, []byte(text), host.WriteOptions{FollowSymlinks: true})
	}
	if err != nil {
		env.Log.Error("Could not save the beacons", "error", err)
		return outcome(false, "Unable to write to beacons file at %s. Check permissions.", path), nil
	}
	return outcome(true, "Beacons saved to %s.", path), nil
}
