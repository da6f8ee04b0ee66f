package filestate

import (
	"context"

	"pinch/internal/module"
	"pinch/internal/value"
)

type beaconArgs struct {
	Name     string         `salt:"name"`
	_        module.Ignored `salt:"**kwargs"`
	Function value.Value    `salt:"sfun,default=None"`
	Beacon   bool           `salt:"beacon,default=False"`
	Data     *value.Dict    `salt:"beacon_data,default=None"`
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
	settings := value.DictOf("files", value.DictOf(a.Name, watch), "interval", 60, "coalesce", false)
	for key, given := range a.Data.Fields() {
		if watch.Has(key) {
			watch.Set(key, given)
		} else if key == "interval" || key == "coalesce" {
			settings.Set(key, given)
		}
	}
	return env.CallState(ctx, "beacon.present", module.Kw("name", "beacon_inotify_"+a.Name, "beacon_module", "inotify"), module.Kwargs{Dict: settings})
}
