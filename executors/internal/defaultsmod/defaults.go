// Package defaultsmod is Salt's defaults module, with which formulas layer their settings.
package defaultsmod

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"strings"

	"pinch/internal/json"
	"pinch/internal/module"
	"pinch/internal/nested"
	"pinch/internal/textenc"
	"pinch/internal/value"
	"pinch/internal/yaml"
)

// Funcs lists the module's functions.
func Funcs() []module.Func {
	return []module.Func{
		module.Def("deepcopy", deepCopy),
		module.Def("get", get),
		module.Def("merge", merge),
		module.Def("update", update),
	}
}

type getArgs struct {
	Key     string      `salt:"key"`
	Default value.Value `salt:"default,default=''"`
}

// get reads a value from a formula's defaults.yaml or defaults.json. The key starts with the formula's folder,
// as in "core:users:root".
func get(ctx context.Context, env *module.Env, a getArgs) (value.Value, error) {
	formula, key, _ := strings.Cut(a.Key, ":")
	data, err := load(ctx, env, formula+"/defaults.yaml", yaml.Load)
	if errors.Is(err, fs.ErrNotExist) {
		data, err = load(ctx, env, formula+"/defaults.json", json.Load)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if key == "" {
		return data, nil
	}
	if found := nested.Get(value.OrNone(data), key, ":"); found != nil {
		return found, nil
	}
	return a.Default, nil
}

func load(ctx context.Context, env *module.Env, name string, parse func(string) (value.Value, error)) (value.Value, error) {
	local, err := env.Files.Cache(ctx, "base", name)
	if err != nil {
		return nil, err
	}
	content, err := os.ReadFile(local)
	if err != nil {
		return nil, err
	}
	text, err := textenc.DecodeLoosely("salt://"+name, content)
	if err != nil {
		return nil, err
	}
	data, err := parse(text)
	if err != nil {
		return nil, module.Errorf("salt://%s: %w", name, err)
	}
	if !value.Truth(data) {
		return value.NewDict(), nil
	}
	return data, nil
}

type deepCopyArgs struct {
	Source value.Value `salt:"source"`
}

// deepCopy returns a copy that shares no list or dict with its source.
func deepCopy(_ context.Context, _ *module.Env, a deepCopyArgs) (value.Value, error) {
	return value.DeepCopy(a.Source), nil
}

type mergeArgs struct {
	Dest        *value.Dict `salt:"dest"`
	Src         *value.Dict `salt:"src"`
	MergeLists  bool        `salt:"merge_lists,default=False"`
	InPlace     bool        `salt:"in_place,default=True"`
	ConvertNone bool        `salt:"convert_none,default=True"`
}

// merge merges src into dest at every depth, and returns dest. With in_place=False it works on a copy.
func merge(_ context.Context, _ *module.Env, a mergeArgs) (value.Value, error) {
	switch {
	case !a.ConvertNone && (a.Dest == nil || a.Src == nil):
		return nil, module.ArgumentErrorf("Cannot update using non-dict types in dictupdate.update()")
	case !a.InPlace:
		a.Dest = a.Dest.DeepCopy()
	case a.Dest == nil:
		return nil, module.ArgumentErrorf("Can't perform in-place merge into NoneType")
	}
	return nested.Update(a.Dest, a.Src, a.MergeLists), nil
}

type updateArgs struct {
	Dest        *value.Dict `salt:"dest"`
	Defaults    *value.Dict `salt:"defaults"`
	MergeLists  bool        `salt:"merge_lists,default=True"`
	InPlace     bool        `salt:"in_place,default=True"`
	ConvertNone bool        `salt:"convert_none,default=True"`
}

// update gives each value of dest the defaults that it does not override, and returns dest.
func update(ctx context.Context, env *module.Env, a updateArgs) (value.Value, error) {
	if !a.InPlace {
		a.Dest = a.Dest.DeepCopy()
	} else if a.Dest == nil {
		return nil, module.ArgumentErrorf("Can't perform in-place update into NoneType")
	}
	for name, node := range a.Dest.All() {
		own, isDict := node.(*value.Dict)
		if !isDict && !value.IsNone(node) {
			return nil, module.ArgumentErrorf("Cannot update using non-dict types in dictupdate.update()")
		}
		merged, err := merge(ctx, env, mergeArgs{Dest: a.Defaults, Src: own, MergeLists: a.MergeLists, ConvertNone: a.ConvertNone})
		if err != nil {
			return nil, err
		}
		a.Dest.Store(name, merged)
	}
	return a.Dest, nil
}
