// Package slsutilmod is Salt's slsutil module: helpers for templates.
package slsutilmod

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"strings"

	"pinch/internal/module"
	"pinch/internal/nested"
	"pinch/internal/render"
	"pinch/internal/serial"
	"pinch/internal/source"
	"pinch/internal/value"
)

// Funcs lists the module's functions.
func Funcs() []module.Func {
	return []module.Func{
		module.Def("banner", banner),
		module.Def("boolstr", boolStr),
		module.Def("deserialize", deserialize),
		module.Def("dir_exists", dirExists),
		module.Def("file_exists", fileExists),
		module.Def("findup", findUp),
		module.Def("merge", merge),
		module.Def("merge_all", mergeAll),
		module.Def("path_exists", pathExists),
		module.Def("renderer", renderer),
		module.Def("serialize", serialize),
		module.Def("update", update),
	}
}

type updateArgs struct {
	Dest       *value.Dict `salt:"dest"`
	Update     *value.Dict `salt:"upd"`
	Recursive  bool        `salt:"recursive_update,default=True"`
	MergeLists bool        `salt:"merge_lists,default=False"`
}

// update merges upd into dest, and returns dest.
func update(_ context.Context, _ *module.Env, a updateArgs) (value.Value, error) {
	if a.Dest == nil || a.Update == nil {
		return nil, errNotDicts()
	}
	if a.Recursive {
		return nested.Update(a.Dest, a.Update, a.MergeLists), nil
	}
	a.Dest.Update(a.Update)
	return a.Dest, nil
}

func errNotDicts() error {
	return module.ArgumentErrorf("Cannot update using non-dict types in dictupdate.update()")
}

type strategyArgs struct {
	Strategy   string         `salt:"strategy,default=smart"`
	_          module.Ignored `salt:"renderer,default=yaml"`
	MergeLists bool           `salt:"merge_lists,default=False"`
}

type mergeArgs struct {
	A value.Value `salt:"obj_a"`
	B value.Value `salt:"obj_b"`
	strategyArgs
}

// merge returns two dicts merged by a strategy: smart, recurse, list, overwrite or none.
func merge(_ context.Context, _ *module.Env, a mergeArgs) (value.Value, error) {
	base, baseOK := a.A.(*value.Dict)
	top, topOK := a.B.(*value.Dict)
	if !baseOK || !topOK {
		return nil, errNotDicts()
	}
	return nested.Merge(base, top, a.Strategy, a.MergeLists), nil
}

type mergeAllArgs struct {
	Dicts []value.Value `salt:"lst"`
	strategyArgs
}

// mergeAll merges a list of dicts, each over the ones before it.
func mergeAll(ctx context.Context, env *module.Env, a mergeAllArgs) (merged value.Value, err error) {
	merged = value.NewDict()
	for _, dict := range a.Dicts {
		if merged, err = merge(ctx, env, mergeArgs{merged, dict, a.strategyArgs}); err != nil {
			return nil, err
		}
	}
	return merged, nil
}

type rendererArgs struct {
	Path            string      `salt:"path,default=None"`
	String          string      `salt:"string,default=None"`
	DefaultRenderer string      `salt:"default_renderer,default=jinja|yaml"`
	Kwargs          *value.Dict `salt:"**kwargs"`
}

// renderer passes a file or a string through the renderers that its #! line names, or else default_renderer.
// Further keywords become the template's variables.
func renderer(ctx context.Context, env *module.Env, a rendererArgs) (value.Value, error) {
	switch {
	case a.Path == "" && a.String == "":
		return nil, module.Invalidf("Must pass path or string.")
	case a.Path != "" && a.String != "":
		return nil, module.Invalidf("Must not pass both path and string.")
	}
	src := render.Source{
		Text: []byte(a.String), Saltenv: cmp.Or(a.Kwargs.GetStr("saltenv"), "base"), SLS: a.Kwargs.GetStr("sls"),
		Context: a.Kwargs, DefaultRenderer: a.DefaultRenderer,
	}
	if inner, ok := src.Context.Delete("context").(*value.Dict); ok {
		src.Context.Update(inner)
	}
	if a.Path != "" {
		var err error
		if src.Path, err = source.Cache(ctx, env, a.Path, src.Saltenv); err == nil {
			src.Text, err = os.ReadFile(src.Path)
		}
		// Formulas rely on a missing file giving no data.
		if errors.Is(err, fs.ErrNotExist) {
			env.Log.Error("Template does not exist", "path", a.Path)
		} else if err != nil {
			return nil, err
		}
		if name, ok := strings.CutPrefix(a.Path, "salt://"); ok {
			src.Name = name
		}
	}
	return render.Data(ctx, env, src)
}

type serializeArgs struct {
	Serializer string      `salt:"serializer"`
	Object     value.Value `salt:"obj"`
	Options    *value.Dict `salt:"**mod_kwargs"`
}

// serialize returns a value as json, yaml, toml, configparser, keyvalue, python or msgpack.
func serialize(_ context.Context, _ *module.Env, a serializeArgs) (value.Value, error) {
	text, err := serial.Dump(a.Serializer, a.Object, a.Options)
	if a.Serializer == "msgpack" {
		return value.Bytes(text), err
	}
	return value.Str(text), err
}

type deserializeArgs struct {
	Serializer string      `salt:"serializer"`
	Text       string      `salt:"stream_or_string"`
	Options    *value.Dict `salt:"**mod_kwargs"`
}

// deserialize reads a text in json, yaml, toml, configparser, keyvalue or msgpack.
func deserialize(_ context.Context, _ *module.Env, a deserializeArgs) (value.Value, error) {
	return serial.Load(a.Serializer, a.Text, a.Options)
}

type boolStrArgs struct {
	Value bool        `salt:"value"`
	True  value.Value `salt:"true,default=true"`
	False value.Value `salt:"false,default=false"`
}

// boolStr returns one of two words by the truth of a value.
func boolStr(_ context.Context, _ *module.Env, a boolStrArgs) (value.Value, error) {
	if a.Value {
		return a.True, nil
	}
	return a.False, nil
}
