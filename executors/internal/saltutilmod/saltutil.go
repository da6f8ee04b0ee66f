// Package saltutilmod is the saltutil execution module: the minion's own jobs, data and cache.
package saltutilmod

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"pinch/internal/beacon"
	"pinch/internal/module"
	"pinch/internal/value"
)

// Funcs lists the module's functions.
func Funcs() []module.Func {
	return append([]module.Func{
		module.Def("clear_cache", clearCache),
		module.Def("find_job", findJob),
		module.Def("is_running", isRunning),
		module.Def("kill_all_jobs", killAllJobs),
		module.Def("kill_job", killJob),
		module.Def("refresh_beacons", refreshBeacons),
		module.Def("refresh_grains", refreshGrains),
		module.Def("refresh_modules", refreshModules),
		module.Def("refresh_pillar", refreshPillar),
		module.Def("revoke_auth", revokeAuth),
		module.Def("running", running),
		module.Def("signal_job", signalJob),
		module.Def("term_all_jobs", termAllJobs),
		module.Def("term_job", termJob),
	}, syncFuncs()...)
}

const defaultRefreshSeconds = 30

type refreshPillarArgs struct {
	_          module.Ignored `salt:"wait,default=False"`
	Timeout    float64        `salt:"timeout,default=30"`
	CleanCache bool           `salt:"clean_cache,default=True"`
}

// refreshPillar has the daemon collect its grains and fetch its pillar again. It always waits for that, up to the
// timeout, so the next job sees the new data.
func refreshPillar(ctx context.Context, env *module.Env, a refreshPillarArgs) (value.Value, error) {
	return tellDaemon(ctx, env, module.RefreshPillarEvent, value.DictOf("clean_cache", a.CleanCache), a.Timeout)
}

type refreshGrainsArgs struct {
	Kwargs           *value.Dict `salt:"**kwargs"`
	RefreshPillar    bool        `salt:"refresh_pillar,default=True"`
	CleanPillarCache bool        `salt:"clean_pillar_cache,default=False"`
}

// refreshGrains has the daemon collect its grains again, and fetch its pillar unless refresh_pillar is False.
func refreshGrains(ctx context.Context, env *module.Env, a refreshGrainsArgs) (value.Value, error) {
	for name, v := range a.Kwargs.Fields() {
		if !strings.HasPrefix(name, "__") {
			return nil, module.Invalidf("The following keyword arguments are not valid: %s=%s", name, value.String(v))
		}
	}
	tag := module.RefreshGrainsEvent
	if a.RefreshPillar {
		tag = module.RefreshPillarEvent
	}
	_, err := tellDaemon(ctx, env, tag, value.DictOf("clean_cache", a.CleanPillarCache), defaultRefreshSeconds)
	return value.True, err
}

type refreshModulesArgs struct {
	_ module.Ignored `salt:"**kwargs"`
}

// refreshModules has the daemon collect its grains again. Each job finds out for itself which modules work.
func refreshModules(ctx context.Context, env *module.Env, _ refreshModulesArgs) (value.Value, error) {
	return tellDaemon(ctx, env, module.RefreshModulesEvent, nil, defaultRefreshSeconds)
}

// refreshBeacons has the daemon take up changes to the beacons in its config files, and to their code.
func refreshBeacons(ctx context.Context, env *module.Env, _ module.NoArgs) (value.Value, error) {
	return tellDaemon(ctx, env, beacon.RefreshEvent, nil, defaultRefreshSeconds)
}

func tellDaemon(ctx context.Context, env *module.Env, tag string, data *value.Dict, seconds float64) (value.Value, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Duration(seconds*float64(time.Second)))
	defer cancel()
	err := env.Minion.FireLocal(ctx, tag, value.Of(data))
	switch {
	case errors.Is(err, module.ErrNoDaemon):
		return value.False, nil
	case errors.Is(err, context.DeadlineExceeded):
		env.Log.Warn("The refresh did not complete within the timeout, and goes on", "seconds", seconds)
	case err != nil:
		return nil, err
	}
	return value.True, nil
}

// clearCache removes the files in the minion's cache. Job records, locks and returns that wait for the master stay.
func clearCache(_ context.Context, env *module.Env, _ module.NoArgs) (value.Value, error) {
	err := filepath.WalkDir(env.Config.Str("cachedir")+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case path == env.Config.StateDir(), path == env.Config.RunDir(): // sock_dir may be under cachedir
			return fs.SkipDir
		case !entry.IsDir() && !strings.HasSuffix(path, ".lock"):
			err = os.Remove(path)
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return err
	})
	if err != nil {
		env.Log.Error("Could not clear the cache", "error", err)
	}
	return value.Bool(err == nil), nil
}

type revokeAuthArgs struct {
	PreserveMinionCache bool `salt:"preserve_minion_cache,default=False"`
}

// revokeAuth asks the master to delete this minion's key.
func revokeAuth(ctx context.Context, env *module.Env, a revokeAuthArgs) (value.Value, error) {
	if env.Master == nil {
		return nil, module.Errorf("This minion has no master")
	}
	_, err := env.Master.Request(ctx, "revoke_auth", value.DictOf("preserve_minion_cache", a.PreserveMinionCache))
	if err != nil {
		env.Log.Error("Could not revoke the minion's key", "error", err)
	}
	return value.Bool(err == nil), nil
}
