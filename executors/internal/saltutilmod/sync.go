package saltutilmod

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"pinch/internal/module"
	"pinch/internal/state/sls"
	"pinch/internal/value"
)

// syncLists choose modules by name: as text with commas, or as a dict of lists by kind.
type syncLists struct {
	Whitelist value.Value `salt:"extmod_whitelist,default=None"`
	Blacklist value.Value `salt:"extmod_blacklist,default=None"`
}

type syncArgs struct {
	Saltenv value.Value `salt:"saltenv,default=None"`
	Refresh bool        `salt:"refresh,default=True"`
	syncLists
}

type lazySyncArgs struct {
	Saltenv value.Value `salt:"saltenv,default=None"`
	Refresh bool        `salt:"refresh,default=False"`
	syncLists
}

type syncSDBArgs struct {
	Saltenv value.Value `salt:"saltenv,default=None"`
	syncLists
}

// syncDataArgs are for the kinds of module that can change the grains or the pillar.
type syncDataArgs struct {
	syncArgs
	CleanPillarCache bool `salt:"clean_pillar_cache,default=False"`
}

// syncAll refreshes the grains and the pillar, and reports that no custom module has changed. Pinch does not run
// custom Python modules, so it fails and names them if the file server has any for this minion.
func syncAll(ctx context.Context, env *module.Env, a syncDataArgs) (value.Value, error) {
	kinds := []string{
		"clouds", "beacons", "modules", "states", "sdb", "grains", "renderers", "returners", "output", "utils",
		"log_handlers", "executors", "proxy", "engines", "thorium", "serializers", "matchers", "resources",
	}
	if hasLocalFiles(env) {
		kinds = slices.Concat([]string{"tops"}, kinds, []string{"pillar", "wrapper"})
	}
	synced := value.NewDict()
	for _, kind := range kinds {
		synced.Set(strings.Replace(kind, "proxy", "proxymodules", 1), value.NewList())
	}
	return synced, a.sync(ctx, env, kinds...)
}

func hasLocalFiles(env *module.Env) bool {
	return env.Master == nil || env.Config.Str("file_client") == "local"
}

// sync refreshes first, since runbooks call sync_all for that alone.
func (a syncDataArgs) sync(ctx context.Context, env *module.Env, kinds ...string) error {
	if a.Refresh {
		if _, err := env.Call(ctx, "saltutil.refresh_pillar", module.Kw("clean_cache", a.CleanPillarCache)); err != nil {
			return err
		}
	}
	return a.refuseCustomModules(ctx, env, kinds...)
}

func syncKind(ctx context.Context, env *module.Env, kind string, a syncArgs) (value.Value, error) {
	if a.Refresh {
		if _, err := env.Call(ctx, "saltutil.refresh_modules"); err != nil {
			return nil, err
		}
	}
	return value.NewList(), a.refuseCustomModules(ctx, env, kind)
}

// refuseCustomModules returns an error that names the files which Salt would sync, if there are any.
func (a syncArgs) refuseCustomModules(ctx context.Context, env *module.Env, kinds ...string) error {
	saltenvs := commaList(a.Saltenv)
	if value.IsNone(a.Saltenv) {
		var err error
		if saltenvs, err = topEnvs(ctx, env); err != nil {
			return module.Errorf("Unable to render top file(s): %v", err)
		}
	}
	var found []string
	for _, saltenv := range saltenvs {
		files, err := env.Files.List(ctx, saltenv, "_")
		if err != nil {
			return fmt.Errorf("cannot list the files of environment '%s': %w", saltenv, err)
		}
		for _, file := range files {
			if kind, name := customModule(file); slices.Contains(kinds, kind) && a.allow(env, kind, name) {
				found = append(found, saltenv+":"+file)
			}
		}
	}
	if len(found) == 0 {
		return nil
	}
	return module.Errorf("Pinch does not support custom Python modules, and cannot sync %s. "+
		"List those that this minion can do without in extmod_blacklist", strings.Join(found, ", "))
}

// customModule splits a path such as _modules/a/b.py into "modules" and "a.b". Any other has the kind "".
func customModule(file string) (kind, name string) {
	folder, rest, _ := strings.Cut(file, "/")
	extension := path.Ext(rest)
	if !strings.HasPrefix(folder, "_") || !slices.Contains([]string{".py", ".pyx", ".so", ".zip"}, extension) {
		return "", ""
	}
	return folder[1:], strings.ReplaceAll(strings.TrimSuffix(rest, extension), "/", ".")
}

func (l syncLists) allow(env *module.Env, kind, name string) bool {
	listed := func(given value.Value, setting string) (applies, has bool) {
		if value.IsNone(given) {
			given = env.Config.Get(setting)
		}
		if byKind, ok := given.(*value.Dict); ok {
			given = byKind.Get(kind)
		}
		return !value.IsNone(given), slices.Contains(commaList(given), name)
	}
	restricted, allowed := listed(l.Whitelist, "extmod_whitelist")
	_, barred := listed(l.Blacklist, "extmod_blacklist")
	return (allowed || !restricted) && !barred
}

func commaList(v value.Value) []string {
	if text, ok := v.(value.Str); ok {
		return strings.Split(string(text), ",")
	}
	return value.Strings(v)
}

// topEnvs returns the environments in which the top file matches this minion, or else base.
func topEnvs(ctx context.Context, env *module.Env) ([]string, error) {
	fromMaster, err := sls.MasterSettings(ctx, env)
	if err != nil {
		return nil, err
	}
	env = env.Clone()
	env.Config = env.Config.With(fromMaster)
	tree := sls.New(env)
	top, _, err := tree.Top(ctx)
	if err != nil {
		return nil, err
	}
	selection, err := tree.Matches(ctx, top)
	if len(selection) == 0 {
		return []string{"base"}, err
	}
	var saltenvs []string
	for _, part := range selection {
		saltenvs = append(saltenvs, part.Saltenv)
	}
	return saltenvs, err
}
