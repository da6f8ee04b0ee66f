// Package saltutilstate is the saltutil state module.
package saltutilstate

import (
	"context"
	"strings"

	"pinch/internal/module"
	"pinch/internal/value"
)

// Funcs lists the module's functions.
func Funcs() []module.Func {
	return []module.Func{
		module.DefState("sync_all", sync),
		module.DefState("sync_beacons", sync),
		module.DefState("sync_clouds", sync),
		module.DefState("sync_engines", sync),
		module.DefState("sync_executors", sync),
		module.DefState("sync_grains", sync),
		module.DefState("sync_log_handlers", sync),
		module.DefState("sync_matchers", sync),
		module.DefState("sync_modules", sync),
		module.DefState("sync_output", sync),
		module.DefState("sync_outputters", sync),
		module.DefState("sync_pillar", sync),
		module.DefState("sync_proxymodules", sync),
		module.DefState("sync_renderers", sync),
		module.DefState("sync_resources", sync),
		module.DefState("sync_returners", sync),
		module.DefState("sync_sdb", sync),
		module.DefState("sync_serializers", sync),
		module.DefState("sync_states", sync),
		module.DefState("sync_thorium", sync),
		module.DefState("sync_tops", sync),
		module.DefState("sync_utils", sync),
		module.DefState("sync_wrapper", sync),
	}
}

type syncArgs struct {
	Name   string      `salt:"name"`
	Kwargs *value.Dict `salt:"**kwargs"`
}

// sync calls the execution function of the same name, and reports the modules that it fetched as changes.
func sync(ctx context.Context, env *module.Env, a syncArgs) (module.Result, error) {
	function := env.Low.GetStr("fun")
	if env.Test {
		return module.Pending("saltutil."+function+" would have been run", nil), nil
	}
	synced, err := env.Call(ctx, "saltutil."+function, module.Kwargs{Dict: a.Kwargs})
	if err != nil {
		return module.Failedf("Failed to run %s: %v", function, err), nil
	}
	kind := strings.TrimPrefix(function, "sync_")
	byKind, comment := value.DictOf(kind, synced), "Updated "+kind+"."
	if all, ok := synced.(*value.Dict); ok {
		byKind, comment = all, "Sync performed"
	}
	changes := value.NewDict()
	for kind, modules := range byKind.Fields() {
		if value.Truth(modules) {
			changes.Set(kind, modules)
		}
	}
	if changes.Len() == 0 {
		return module.Unchanged("No updates to sync"), nil
	}
	return module.Changed(comment, changes), nil
}
