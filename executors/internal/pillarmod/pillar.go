// Package pillarmod is Salt's pillar module.
package pillarmod

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"pinch/internal/module"
	"pinch/internal/nested"
	"pinch/internal/value"
)

// Funcs lists the functions of the module.
func Funcs() []module.Func {
	return []module.Func{
		module.Def("data", items),
		module.Def("ext", ext),
		module.Def("fetch", get),
		module.Def("file_exists", fileExists),
		module.Def("filter_by", filterBy),
		module.Def("get", get),
		module.Def("item", item),
		module.Def("items", items),
		module.Def("keys", keys),
		module.Def("ls", ls),
		module.Def("obfuscate", obfuscate),
		module.Def("raw", raw),
	}
}

type getArgs struct {
	Key        value.Value `salt:"key"`
	Default    value.Value `salt:"default,optional"`
	Merge      bool        `salt:"merge,default=False"`
	MergeLists *bool       `salt:"merge_nested_lists,default=None"`
	Delimiter  string      `salt:"delimiter,default=:"`
	view
}

// get returns a value of the pillar, or the default. A key such as a:b reaches into dicts and lists, and with
// merge the value is merged into the default.
func get(ctx context.Context, env *module.Env, a getArgs) (value.Value, error) {
	pillar, err := a.pillar(ctx, env)
	if err != nil {
		return nil, err
	}
	found := nested.Lookup(pillar, a.Key, a.Delimiter)
	switch {
	case found == nil && a.Default == nil && env.Config.Bool("pillar_raise_on_missing"):
		return nil, notFound(a.Key)
	case found == nil && a.Default == nil:
		found = value.Str("")
	case found == nil:
		found = a.Default
	case a.Merge:
		found = mergeIntoDefault(env, found, a)
	}
	return shown(ctx, env, found, a.Unmask), nil
}

func notFound(key value.Value) error {
	return module.Errorf("Pillar key not found: %s", value.String(key))
}

func mergeIntoDefault(env *module.Env, found value.Value, a getArgs) value.Value {
	mergeLists := env.Config.Bool("pillar_merge_lists")
	if a.MergeLists != nil {
		mergeLists = *a.MergeLists
	}
	switch base := a.Default.(type) {
	case *value.Dict:
		if over, ok := found.(*value.Dict); ok {
			return nested.Merge(base, over, "recurse", mergeLists)
		}
	case *value.List:
		if more, ok := found.(*value.List); ok {
			return nested.Union(base, more)
		}
	}
	env.Log.Error(fmt.Sprintf("pillar.get: cannot merge '%s', of type %s, into a default of type %s. Merge will be skipped.",
		value.String(a.Key), found.TypeName(), value.TypeName(a.Default)))
	return found
}

type itemArgs struct {
	Keys      []value.Value `salt:"*args"`
	Default   value.Value   `salt:"default,default=None"`
	Delimiter string        `salt:"delimiter,default=None"`
	view
}

// item returns the named values of the pillar as a dict.
func item(ctx context.Context, env *module.Env, a itemArgs) (value.Value, error) {
	pillar, err := a.pillar(ctx, env)
	if err != nil {
		return nil, err
	}
	if value.IsNone(a.Default) {
		a.Default = value.Str("")
	}
	picked := value.NewDict()
	for _, key := range a.Keys {
		found := nested.Lookup(pillar, key, a.Delimiter)
		if found == nil {
			found = a.Default
		}
		if err := picked.Put(key, found); err != nil {
			return nil, module.ArgumentErrorf("%w", err)
		}
	}
	return shown(ctx, env, picked, a.Unmask), nil
}

type rawArgs struct {
	Key    value.Value `salt:"key,default=None"`
	Unmask *bool       `salt:"unmask,default=None"`
}

// raw returns the pillar that the minion holds, or one top-level key of it, without compiling it again.
func raw(ctx context.Context, env *module.Env, a rawArgs) (value.Value, error) {
	var found value.Value = env.Pillar
	if value.Truth(a.Key) {
		var ok bool
		if found, ok = env.Pillar.Lookup(a.Key); !ok {
			found = value.NewDict()
		}
	}
	if a.Unmask == nil {
		a.Unmask = new(true)
	}
	return shown(ctx, env, found, a.Unmask), nil
}

type keysArgs struct {
	Key       value.Value    `salt:"key"`
	Delimiter string         `salt:"delimiter,default=:"`
	_         module.Ignored `salt:"unmask,default=None"`
}

// keys returns the keys of a dict in the pillar.
func keys(_ context.Context, env *module.Env, a keysArgs) (value.Value, error) {
	switch found := nested.Lookup(env.Pillar, a.Key, a.Delimiter).(type) {
	case nil:
		return nil, notFound(a.Key)
	case *value.Dict:
		return value.NewList(found.Keys()...), nil
	}
	return nil, module.Errorf("Pillar value in key %s is not a dict", value.String(a.Key))
}

type filterByArgs struct {
	Table   *value.Dict `salt:"lookup_dict"`
	Key     value.Value `salt:"pillar"`
	Merge   value.Value `salt:"merge,default=None"`
	Default value.Value `salt:"default,default=default"`
	Base    value.Value `salt:"base,default=None"`
}

// filterBy chooses an entry of lookup_dict by a value of the pillar, as grains.filter_by does by a grain.
func filterBy(_ context.Context, env *module.Env, a filterByArgs) (value.Value, error) {
	filter := nested.Filter{Table: a.Table, Default: a.Default, Base: a.Base, Merge: a.Merge}
	return filter.Choose(nested.Lookup(env.Pillar, a.Key, nested.Delimiter))
}

type fileExistsArgs struct {
	Path    string `salt:"path"`
	Saltenv string `salt:"saltenv,default=None"`
}

// fileExists says whether a file is in this host's pillar_roots.
func fileExists(_ context.Context, env *module.Env, a fileExistsArgs) (value.Value, error) {
	roots := env.Config.Dict().GetDict("pillar_roots")
	if roots.Len() == 0 {
		return nil, module.Errorf("No pillar_roots found. Are you running this on the master?")
	}
	for saltenv, dirs := range roots.Fields() {
		if a.Saltenv != "" && a.Saltenv != saltenv {
			continue
		}
		for _, dir := range value.Strings(dirs) {
			path := a.Path
			if !filepath.IsAbs(path) {
				path = filepath.Join(dir, path)
			}
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
				return value.True, nil
			}
		}
	}
	return value.False, nil
}
