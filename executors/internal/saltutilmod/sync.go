package saltutilmod

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pinch/internal/module"
	"pinch/internal/value"
)

func syncFuncs() []module.Func {
	return []module.Func{
		module.Def("list_extmods", listExtmods),
		module.Def("sync_all", syncAll),
		module.Def("sync_beacons", syncBeacons),
		module.Def("sync_clouds", syncClouds),
		module.Def("sync_engines", syncEngines),
		module.Def("sync_executors", syncExecutors),
		module.Def("sync_grains", syncGrains),
		module.Def("sync_log_handlers", syncLogHandlers),
		module.Def("sync_matchers", syncMatchers),
		module.Def("sync_modules", syncModules),
		module.Def("sync_output", syncOutput),
		module.Def("sync_outputters", syncOutput),
		module.Def("sync_pillar", syncPillar),
		module.Def("sync_proxymodules", syncProxyModules),
		module.Def("sync_renderers", syncRenderers),
		module.Def("sync_resources", syncResources),
		module.Def("sync_returners", syncReturners),
		module.Def("sync_sdb", syncSDB),
		module.Def("sync_serializers", syncSerializers),
		module.Def("sync_states", syncStates),
		module.Def("sync_thorium", syncThorium),
		module.Def("sync_tops", syncTops),
		module.Def("sync_utils", syncUtils),
		module.Def("sync_wrapper", syncWrapper),
	}
}

// filters name the modules to take or to leave: a list with commas, or a dictionary of lists by kind.
type filters struct {
	Whitelist value.Value `salt:"extmod_whitelist,default=None"`
	Blacklist value.Value `salt:"extmod_blacklist,default=None"`
}

type syncArgs struct {
	Saltenv value.Value `salt:"saltenv,default=None"`
	Refresh bool        `salt:"refresh,default=True"`
	filters
}

type quietSyncArgs struct {
	Saltenv value.Value `salt:"saltenv,default=None"`
	Refresh bool        `salt:"refresh,default=False"`
	filters
}

type sdbSyncArgs struct {
	Saltenv value.Value `salt:"saltenv,default=None"`
	filters
}

type pillarSyncArgs struct {
	syncArgs
	CleanPillarCache bool `salt:"clean_pillar_cache,default=False"`
}

// syncAll fetches custom modules of every kind from the environments of the top file, or from those named, and returns
// the ones that changed. Then it has the daemon refresh its grains and pillar.
func syncAll(ctx context.Context, env *module.Env, a pillarSyncArgs) (value.Value, error) {
	kinds := []string{
		"clouds", "beacons", "modules", "states", "sdb", "grains", "renderers", "returners", "output", "utils",
		"log_handlers", "executors", "proxymodules", "engines", "thorium", "serializers", "matchers", "resources",
	}
	if env.Config.Str("file_client") == "local" {
		kinds = slices.Concat([]string{"tops"}, kinds, []string{"pillar", "wrapper"})
	}
	changed, err := syncKinds(ctx, env, a.syncArgs, kinds...)
	if err == nil {
		err = a.refreshPillar(ctx, env)
	}
	return changed, err
}

func (a pillarSyncArgs) refreshPillar(ctx context.Context, env *module.Env) error {
	if !a.Refresh {
		return nil
	}
	_, err := refreshPillar(ctx, env, refreshPillarArgs{Timeout: defaultRefreshSeconds, CleanCache: a.CleanPillarCache})
	return err
}

func syncKind(ctx context.Context, env *module.Env, a syncArgs, kind string) (value.Value, error) {
	changed, err := syncKinds(ctx, env, a, kind)
	if err == nil && a.Refresh {
		_, err = refreshModules(ctx, env, refreshModulesArgs{})
	}
	return changed.Get(kind), err
}

func syncKindAndPillar(ctx context.Context, env *module.Env, a pillarSyncArgs, kind string) (value.Value, error) {
	changed, err := syncKinds(ctx, env, a.syncArgs, kind)
	if err == nil {
		err = a.refreshPillar(ctx, env)
	}
	return changed.Get(kind), err
}

// listExtmods lists the synced modules by kind.
func listExtmods(_ context.Context, env *module.Env, _ module.NoArgs) (value.Value, error) {
	root := env.Config.Str("extension_modules")
	kinds, err := os.ReadDir(root)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, module.PathError(module.Path(root), err)
	}
	byKind := value.NewDict()
	for _, kind := range kinds {
		var names []string
		err := filepath.WalkDir(filepath.Join(root, kind.Name()), func(_ string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				name, _, _ := strings.Cut(entry.Name(), ".")
				names = append(names, name)
			}
			return err
		})
		if err != nil {
			return nil, module.PathError(module.Path(root), err)
		}
		slices.Sort(names)
		byKind.Set(kind.Name(), slices.Compact(names))
	}
	return byKind, nil
}
