package beacon

import (
	"context"
	"errors"
	"runtime/debug"

	"pinch/internal/module"
	"pinch/internal/value"
)

// packages reports a package that has changed between not-installed, installed and upgrade.
type packages struct {
	names []string
	last  map[string]string
}

func newPackages(s settings) (watcher, error) {
	w, found := &packages{last: map[string]string{}}, false
	for _, item := range s.items() {
		entries, isList := value.Items(item.Get("pkgs"))
		found = found || isList
		for _, entry := range entries {
			// pkg.installed passes its own list on, in which a name may come with a version.
			if pinned, ok := entry.(*value.Dict); ok {
				w.names = append(w.names, value.Strings(value.NewList(pinned.Keys()...))...)
			} else {
				w.names = append(w.names, value.String(entry))
			}
		}
	}
	if !found {
		return nil, errors.New("Configuration for pkg beacon requires list of pkgs.")
	}
	return w, nil
}

func (w *packages) poll(ctx context.Context, env *module.Env, emit emitFunc) error {
	// The list of all packages is larger than the rest of the daemon.
	defer debug.FreeOSMemory()
	env = env.Clone()
	env.Memo = &module.Memo{}

	installed, err := versions(ctx, env, "pkg.version", w.names, module.Kw())
	if err != nil {
		return err
	}
	var present []string
	for _, name := range w.names {
		if installed.GetBool(name) {
			present = append(present, name)
		}
	}
	newer, err := versions(ctx, env, "pkg.latest_version", present, module.Kw("refresh", false))
	if err != nil {
		return err
	}
	for _, name := range w.names {
		status, version := "not-installed", value.Value(value.None)
		if newer.GetBool(name) {
			status, version = "upgrade", newer.Get(name)
		} else if installed.GetBool(name) {
			status, version = "installed", installed.Get(name)
		}
		if last := w.last[name]; last != "" && last != status {
			emit(value.DictOf("pkg", name, "version", version, "status", status))
		}
		w.last[name] = status
	}
	return nil
}

// versions asks about all the packages at once. The functions give a dictionary only for several.
func versions(ctx context.Context, env *module.Env, function string, names []string, keywords module.Kwargs) (*value.Dict, error) {
	if len(names) == 0 {
		return nil, nil
	}
	result, err := env.CallArgs(ctx, function, module.Args{Positional: value.Listify(value.Of(names)), Keywords: keywords.Dict})
	if byName, ok := result.(*value.Dict); ok || err != nil {
		return byName, err
	}
	return value.DictOf(names[0], result), nil
}
