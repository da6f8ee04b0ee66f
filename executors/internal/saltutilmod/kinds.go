package saltutilmod

import (
	"context"

	"pinch/internal/module"
	"pinch/internal/value"
)

// syncBeacons fetches the files in _beacons, and returns those that changed.
func syncBeacons(ctx context.Context, env *module.Env, a syncArgs) (value.Value, error) {
	return syncKind(ctx, env, a, "beacons")
}

// syncClouds fetches the files in _clouds, and returns those that changed. Pinch does not run them.
func syncClouds(ctx context.Context, env *module.Env, a syncArgs) (value.Value, error) {
	return syncKind(ctx, env, a, "clouds")
}

// syncEngines fetches the files in _engines, and returns those that changed. Pinch does not run them.
func syncEngines(ctx context.Context, env *module.Env, a quietSyncArgs) (value.Value, error) {
	return syncKind(ctx, env, syncArgs(a), "engines")
}

// syncExecutors fetches the files in _executors, and returns those that changed. Pinch does not run them.
func syncExecutors(ctx context.Context, env *module.Env, a syncArgs) (value.Value, error) {
	return syncKind(ctx, env, a, "executors")
}

// syncGrains fetches the files in _grains, and returns those that changed. Then it has the daemon refresh its grains and pillar.
func syncGrains(ctx context.Context, env *module.Env, a pillarSyncArgs) (value.Value, error) {
	return syncKindAndPillar(ctx, env, a, "grains")
}

// syncLogHandlers fetches the files in _log_handlers, and returns those that changed. Pinch does not run them.
func syncLogHandlers(ctx context.Context, env *module.Env, a syncArgs) (value.Value, error) {
	return syncKind(ctx, env, a, "log_handlers")
}

// syncMatchers fetches the files in _matchers, and returns those that changed. Pinch does not run them.
func syncMatchers(ctx context.Context, env *module.Env, a quietSyncArgs) (value.Value, error) {
	return syncKind(ctx, env, syncArgs(a), "matchers")
}

// syncModules fetches the files in _modules, and returns those that changed.
func syncModules(ctx context.Context, env *module.Env, a syncArgs) (value.Value, error) {
	return syncKind(ctx, env, a, "modules")
}

// syncOutput fetches the files in _output, and returns those that changed. Pinch does not run them.
func syncOutput(ctx context.Context, env *module.Env, a syncArgs) (value.Value, error) {
	return syncKind(ctx, env, a, "output")
}

// syncPillar fetches the files in _pillar, and returns those that changed. Pinch does not run them.
func syncPillar(ctx context.Context, env *module.Env, a pillarSyncArgs) (value.Value, error) {
	if env.Config.Str("file_client") != "local" {
		return nil, module.Errorf("Pillar modules can only be synced to masterless minions")
	}
	return syncKindAndPillar(ctx, env, a, "pillar")
}

// syncProxyModules fetches the files in _proxy, and returns those that changed. Pinch does not run them.
func syncProxyModules(ctx context.Context, env *module.Env, a quietSyncArgs) (value.Value, error) {
	return syncKind(ctx, env, syncArgs(a), "proxymodules")
}

// syncRenderers fetches the files in _renderers, and returns those that changed.
func syncRenderers(ctx context.Context, env *module.Env, a syncArgs) (value.Value, error) {
	return syncKind(ctx, env, a, "renderers")
}

// syncResources fetches the files in _resources, and returns those that changed. Pinch does not run them.
func syncResources(ctx context.Context, env *module.Env, a syncArgs) (value.Value, error) {
	return syncKind(ctx, env, a, "resources")
}

// syncReturners fetches the files in _returners, and returns those that changed.
func syncReturners(ctx context.Context, env *module.Env, a syncArgs) (value.Value, error) {
	return syncKind(ctx, env, a, "returners")
}

// syncSDB fetches the files in _sdb, and returns those that changed. Pinch does not run them.
func syncSDB(ctx context.Context, env *module.Env, a sdbSyncArgs) (value.Value, error) {
	return syncKind(ctx, env, syncArgs{Saltenv: a.Saltenv, filters: a.filters}, "sdb")
}

// syncSerializers fetches the files in _serializers, and returns those that changed. Pinch does not run them.
func syncSerializers(ctx context.Context, env *module.Env, a syncArgs) (value.Value, error) {
	return syncKind(ctx, env, a, "serializers")
}

// syncStates fetches the files in _states, and returns those that changed.
func syncStates(ctx context.Context, env *module.Env, a syncArgs) (value.Value, error) {
	return syncKind(ctx, env, a, "states")
}

// syncThorium fetches the files in _thorium, and returns those that changed. Pinch does not run them.
func syncThorium(ctx context.Context, env *module.Env, a quietSyncArgs) (value.Value, error) {
	return syncKind(ctx, env, syncArgs(a), "thorium")
}

// syncTops fetches the files in _tops, and returns those that changed. Pinch does not run them.
func syncTops(ctx context.Context, env *module.Env, a syncArgs) (value.Value, error) {
	if env.Config.Str("file_client") != "local" {
		return nil, module.Errorf("Master top modules can only be synced to masterless minions")
	}
	return syncKind(ctx, env, a, "tops")
}

// syncUtils fetches the files in _utils, and returns those that changed.
func syncUtils(ctx context.Context, env *module.Env, a syncArgs) (value.Value, error) {
	return syncKind(ctx, env, a, "utils")
}

// syncWrapper fetches the files in _wrapper, and returns those that changed. Pinch does not run them.
func syncWrapper(ctx context.Context, env *module.Env, a syncArgs) (value.Value, error) {
	if env.Config.Str("file_client") != "local" {
		return nil, module.Errorf("Wrapper modules can only be synced to masterless minions")
	}
	return syncKind(ctx, env, a, "wrapper")
}
