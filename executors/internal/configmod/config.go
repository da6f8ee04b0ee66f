// Package configmod is Salt's config module: one lookup through the settings, the grains and the pillar.
package configmod

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"

	"pinch/internal/glob"
	"pinch/internal/module"
	"pinch/internal/nested"
	"pinch/internal/value"
)

// Funcs lists the functions of the module.
func Funcs() []module.Func {
	return []module.Func{
		module.Def("backup_mode", backupMode),
		module.Def("dot_vals", dotVals),
		module.Def("get", get),
		module.Def("items", items),
		module.Def("manage_mode", manageMode),
		module.Def("merge", merge),
		module.Def("option", option),
		module.Def("valid_fileproto", validFileproto),
	}
}

// omitted says which places a lookup leaves out.
type omitted struct{ opts, grains, pillar, master bool }

// sources returns the places to look in, the strongest first.
func sources(env *module.Env, omit omitted) []*value.Dict {
	var places []*value.Dict
	add := func(omitted bool, place *value.Dict) {
		if !omitted && place != nil {
			places = append(places, place)
		}
	}
	add(omit.opts, env.Config.Dict())
	add(omit.grains, env.Grains)
	add(omit.pillar, env.Pillar)
	add(omit.master, env.Pillar.GetDict("master"))
	return append(places, moduleDefaults())
}

// moduleDefaults are the settings of single modules, which are not among the minion's own.
func moduleDefaults() *value.Dict {
	hosts := "/etc/hosts"
	if runtime.GOOS == "windows" {
		hosts = os.Getenv("SystemRoot") + `\System32\drivers\etc\hosts`
	}
	return value.DictOf("test.foo", "unconfigured", "ca.cert_base_path", "/etc/pki", "hosts.file", hosts, "aliases.file", "/etc/aliases")
}

type getArgs struct {
	Key        value.Value `salt:"key"`
	Default    value.Value `salt:"default,default=''"`
	Delimiter  string      `salt:"delimiter,default=:"`
	Merge      value.Value `salt:"merge,default=None"`
	OmitOpts   bool        `salt:"omit_opts,default=False"`
	OmitPillar bool        `salt:"omit_pillar,default=False"`
	OmitMaster bool        `salt:"omit_master,default=False"`
	OmitGrains bool        `salt:"omit_grains,default=False"`
}

// get returns the first value under a key such as a:b in the minion's settings, the grains, the pillar and the
// master's settings in the pillar. With merge=recurse or merge=overwrite, all four are merged first.
func get(_ context.Context, env *module.Env, a getArgs) (value.Value, error) {
	places := sources(env, omitted{a.OmitOpts, a.OmitGrains, a.OmitPillar, a.OmitMaster})
	if !a.OmitOpts {
		// Salt keeps the whole pillar among its settings, so that pillar:a:b finds a:b.
		places = slices.Insert(places, 1, value.DictOf("pillar", env.Pillar))
	}
	if !value.IsNone(a.Merge) {
		places = []*value.Dict{mergeAll(env, a)}
	}
	for _, place := range places {
		found := nested.Lookup(place, a.Key, a.Delimiter)
		if text, ok := found.(value.Str); ok && strings.HasPrefix(string(text), "sdb://") {
			return nil, module.Errorf("'%s' is an sdb:// value, which Pinch cannot look up", value.String(a.Key))
		}
		if found != nil {
			return found, nil
		}
	}
	return a.Default, nil
}

// mergeAll overlooks the omit arguments, as Salt does. It copies only the top-level key that is asked for.
func mergeAll(env *module.Env, a getArgs) *value.Dict {
	strategy := value.String(a.Merge)
	if strategy != "recurse" && strategy != "overwrite" {
		env.Log.Warn(fmt.Sprintf("Unsupported merge strategy '%s'. Falling back to 'recurse'.", strategy))
		strategy = "recurse"
	}
	merged := value.NewDict()
	for _, place := range slices.Backward(sources(env, omitted{})) {
		part := value.NewDict()
		for key, v := range place.All() {
			text, isText := key.(value.Str)
			if wanted, ok := a.Key.(value.Str); !ok || !isText || strings.HasPrefix(string(wanted), string(text)) {
				part.Store(key, v)
			}
		}
		merged = nested.Merge(merged, part, strategy, false)
	}
	return merged
}

type optionArgs struct {
	Name       value.Value `salt:"value"`
	Default    value.Value `salt:"default,default=None"`
	OmitOpts   bool        `salt:"omit_opts,default=False"`
	OmitGrains bool        `salt:"omit_grains,default=False"`
	OmitPillar bool        `salt:"omit_pillar,default=False"`
	OmitMaster bool        `salt:"omit_master,default=False"`
	OmitAll    bool        `salt:"omit_all,default=False"`
	Wildcard   bool        `salt:"wildcard,default=False"`
}

// option is config.get for a top-level key, which may hold colons. With wildcard, it returns all keys that match
// a glob.
func option(_ context.Context, env *module.Env, a optionArgs) (value.Value, error) {
	omit := omitted{a.OmitOpts, a.OmitGrains, a.OmitPillar, a.OmitMaster}
	if a.OmitAll {
		omit = omitted{true, true, true, true}
	}
	if a.Wildcard {
		found := matching(sources(env, omit), func(key string) bool { return glob.Match(value.String(a.Name), key) })
		if found.Len() > 0 || value.IsNone(a.Default) {
			return found, nil
		}
		return a.Default, nil
	}
	for _, place := range sources(env, omit) {
		if found, ok := place.Lookup(a.Name); ok {
			return found, nil
		}
	}
	if value.IsNone(a.Default) {
		return value.Str(""), nil
	}
	return a.Default, nil
}

func matching(places []*value.Dict, wanted func(key string) bool) *value.Dict {
	found := value.NewDict()
	for _, place := range slices.Backward(places) {
		for key, v := range place.Fields() {
			if wanted(key) {
				found.Set(key, v)
			}
		}
	}
	return found
}

type mergeArgs struct {
	Name       string      `salt:"value"`
	Default    value.Value `salt:"default,default=''"`
	OmitOpts   bool        `salt:"omit_opts,default=False"`
	OmitMaster bool        `salt:"omit_master,default=False"`
	OmitPillar bool        `salt:"omit_pillar,default=False"`
}

// merge looks for a top-level key in the minion's settings, the master's and the pillar, and joins the dicts or
// lists that it finds. Of other values the first wins.
func merge(_ context.Context, env *module.Env, a mergeArgs) (value.Value, error) {
	var merged value.Value
	if !a.OmitOpts {
		merged = env.Config.Get(a.Name)
	}
	if !a.OmitMaster {
		merged = join(merged, env.Pillar.GetDict("master").Get(a.Name))
	}
	if !a.OmitPillar {
		merged = join(merged, env.Pillar.Get(a.Name))
	}
	if value.IsNone(merged) {
		merged = moduleDefaults().Get(a.Name)
	}
	if merged == nil {
		return a.Default, nil
	}
	return merged, nil
}

func join(strong, weak value.Value) value.Value {
	if value.IsNone(strong) {
		return weak
	}
	if over, ok := strong.(*value.Dict); ok {
		if under, ok := weak.(*value.Dict); ok {
			return nested.Merge(under, over, "overwrite", false)
		}
	}
	if first, ok := value.Items(strong); ok {
		if second, ok := value.Items(weak); ok {
			return value.NewList(slices.Concat(first, second)...)
		}
	}
	return strong
}

type dotValsArgs struct {
	Prefix string `salt:"value"`
}

// dotVals returns the minion's and the master's settings whose names start with the value and a dot.
func dotVals(_ context.Context, env *module.Env, a dotValsArgs) (value.Value, error) {
	places := []*value.Dict{env.Config.Dict(), env.Pillar.GetDict("master")}
	return matching(places, func(key string) bool { return strings.HasPrefix(key, a.Prefix+".") }), nil
}

// items returns the minion's settings.
func items(_ context.Context, env *module.Env, _ module.NoArgs) (value.Value, error) {
	return env.Config.Dict(), nil
}

type backupModeArgs struct {
	Backup value.Value `salt:"backup,default=''"`
}

// backupMode returns its argument or, if that is empty, the setting backup_mode.
func backupMode(ctx context.Context, env *module.Env, a backupModeArgs) (value.Value, error) {
	if value.Truth(a.Backup) {
		return a.Backup, nil
	}
	return option(ctx, env, optionArgs{Name: value.Str("backup_mode")})
}

type manageModeArgs struct {
	Mode *string `salt:"mode"`
}

// manageMode writes a file mode with four digits, so that 644 becomes '0644'.
func manageMode(_ context.Context, _ *module.Env, a manageModeArgs) (value.Value, error) {
	if a.Mode == nil {
		return value.None, nil
	}
	digits := strings.TrimLeft(strings.Trim(strings.ReplaceAll(*a.Mode, "0o", "0"), `"'`), "0")
	return value.Str(fmt.Sprintf("%04s", digits)), nil
}

type validFileprotoArgs struct {
	URI string `salt:"uri"`
}

// validFileproto says whether a URL has a scheme that Salt takes for a source file.
func validFileproto(_ context.Context, _ *module.Env, a validFileprotoArgs) (value.Value, error) {
	scheme, _, ok := strings.Cut(strings.ToLower(a.URI), ":")
	return value.Bool(ok && slices.Contains([]string{"salt", "file", "http", "https", "ftp", "swift", "s3"}, scheme)), nil
}
