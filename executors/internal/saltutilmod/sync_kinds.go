package saltutilmod

import (
	"context"

	"pinch/internal/module"
	"pinch/internal/value"
)

func syncFuncs() []module.Func {
	return []module.Func{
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
		module.Def("sync_proxymodules", syncProxymodules),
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

// syncBeacons is sync_all for salt://_beacons alone, and leaves the pillar as it is.
func syncBeacons(ctx context.Context, env *module.Env, a syncArgs) (value.Value, error) {
	return syncKind(ctx, env, "beacons", a)
}

// syncClouds is sync_all for salt://_clouds alone, and leaves the pillar as it is.
func syncClouds(ctx context.Context, env *module.Env, a syncArgs) (value.Value, error) {
	return syncKind(ctx, env, "clouds", a)
}

// syncEngines is sync_all for salt://_engines alone, and leaves the pillar as it is.
func syncEngines(ctx context.Context, env *module.Env, a lazySyncArgs) (value.Value, error) {
	return syncKind(ctx, env, "engines", syncArgs(a))
}

// syncExecutors is sync_all for salt://_executors alone, and leaves the pillar as it is.
func syncExecutors(ctx context.Context, env *module.Env, a syncArgs) (value.Value, error) {
	return syncKind(ctx, env, "executors", a)
}

// syncGrains is sync_all for salt://_grains alone.
func syncGrains(ctx context.Context, env *module.Env, a syncDataArgs) (value.Value, error) {
	return value.NewList(), a.sync(ctx, env, "grains")
}

// syncLogHandlers is sync_all for salt://_log_handlers alone, and leaves the pillar as it is.
func syncLogHandlers(ctx context.Context, env *module.Env, a syncArgs) (value.Value, error) {
	return syncKind(ctx, env, "log_handlers", a)
}

// syncMatchers is sync_all for salt://_matchers alone, and leaves the pillar as it is.
func syncMatchers(ctx context.Context, env *module.Env, a lazySyncArgs) (value.Value, error) {
	return syncKind(ctx, env, "matchers", syncArgs(a))
}

// syncModules is sync_all for salt://_modules alone, and leaves the pillar as it is.
func syncModules(ctx context.Context, env *module.Env, a syncArgs) (value.Value, error) {
	return syncKind(ctx, env, "modules", a)
}

// syncOutput is sync_all for salt://_output alone, and leaves the pillar as it is.
func syncOutput(ctx context.Context, env *module.Env, a syncArgs) (value.Value, error) {
	return syncKind(ctx, env, "output", a)
}

// syncPillar is sync_all for salt://_pillar alone.
func syncPillar(ctx context.Context, env *module.Env, a syncDataArgs) (value.Value, error) {
	if !hasLocalFiles(env) {
		return nil, module.Errorf("Pillar modules can only be synced to masterless minions")
	}
	return value.NewList(), a.sync(ctx, env, "pillar")
}

// syncProxymodules is sync_all for salt://_proxy alone, and leaves the pillar as it is.
func syncProxymodules(ctx context.Context, env *module.Env, a lazySyncArgs) (value.Value, error) {
	return syncKind(ctx, env, "proxy", syncArgs(a))
}

// syncRenderers is sync_all for salt://_renderers alone, and leaves the pillar as it is.
func syncRenderers(ctx context.Context, env *module.Env, a syncArgs) (value.Value, error) {
	return syncKind(ctx, env, "renderers", a)
}

// syncResources is sync_all for salt://_resources alone, and leaves the pillar as it is.
func syncResources(ctx context.Context, env *module.Env, a syncArgs) (value.Value, error) {
	return syncKind(ctx, env, "resources", a)
}

// syncReturners is sync_all for salt://_returners alone, and leaves the pillar as it is.
func syncReturners(ctx context.Context, env *module.Env, a syncArgs) (value.Value, error) {
	return syncKind(ctx, env, "returners", a)
}

// syncSDB is sync_all for salt://_sdb alone, and leaves the pillar as it is.
func syncSDB(ctx context.Context, env *module.Env, a syncSDBArgs) (value.Value, error) {
	return syncKind(ctx, env, "sdb", syncArgs{Saltenv: a.Saltenv, syncLists: a.syncLists})
}

// syncSerializers is sync_all for salt://_serializers alone, and leaves the pillar as it is.
func syncSerializers(ctx context.Context, env *module.Env, a syncArgs) (value.Value, error) {
	return syncKind(ctx, env, "serializers", a)
}

// syncStates is sync_all for salt://_states alone, and leaves the pillar as it is.
func syncStates(ctx context.Context, env *module.Env, a syncArgs) (value.Value, error) {
	return syncKind(ctx, env, "states", a)
}

// syncThorium is sync_all for salt://_thorium alone, and leaves the pillar as it is.
func syncThorium(ctx context.Context, env *module.Env, a lazySyncArgs) (value.Value, error) {
	return syncKind(ctx, env, "thorium", syncArgs(a))
}

// syncTops is sync_all for salt://_tops alone, and leaves the pillar as it is.
func syncTops(ctx context.Context, env *module.Env, a syncArgs) (value.Value, error) {
	return syncKind(ctx, env, "tops", a)
}

// syncUtils is sync_all for salt://_utils alone, and leaves the pillar as it is.
func syncUtils(ctx context.Context, env *module.Env, a syncArgs) (value.Value, error) {
	return syncKind(ctx, env, "utils", a)
}

// syncWrapper is sync_all for salt://_wrapper alone, and leaves the pillar as it is.
func syncWrapper(ctx context.Context, env *module.Env, a syncArgs) (value.Value, error) {
	return syncKind(ctx, env, "wrapper", a)
}
