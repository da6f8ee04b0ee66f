package filestate

import (
	"context"

	"pinch/internal/beacon"
	"pinch/internal/module"
	"pinch/internal/value"
)

type beaconArgs struct {
	beacon.HookArgs
	Data *value.Dict `salt:"beacon_data,default=None"`
}

// modBeacon has an inotify beacon watch the path of a file.managed or file.directory that says "beacon: True".
func modBeacon(ctx context.Context, env *module.Env, a beaconArgs) (module.Result, error) {
	watch := value.DictOf("mask", []string{"create", "delete", "modify"})
	switch function := value.String(a.Function); {
	case function != "managed" && function != "directory":
		return failedf("file.%s does not work with the beacon state function", function)
	case !a.Beacon:
		return unchangedf("Not adding beacon.")
	case function == "directory":
		watch.Update(value.DictOf("auto_add", true, "recurse", true, "exclude", []string{}))
	}
	general := value.DictOf("interval", 60, "coalesce", false)
	beacon.Override(a.Data, watch, general)
	return env.CallState(ctx, "beacon.present", module.Kw("name", "beacon_inotify_"+a.Name, "files", value.DictOf(a.Name, watch)),
		module.Kwargs{Dict: general}, module.Kw("beacon_module", "inotify"))
}
