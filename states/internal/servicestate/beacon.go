package servicestate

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

// modBeacon has a beacon watch the service of a service.running or service.dead that says "beacon: True".
func modBeacon(ctx context.Context, env *module.Env, a beaconArgs) (module.Result, error) {
	switch function := value.String(a.Function); {
	case function != "running" && function != "dead":
		return module.Failedf("service.%s does not work with the beacon state function", function), nil
	case !a.Beacon:
		return module.Unchanged("Not adding beacon."), nil
	}
	watch := value.DictOf("onchangeonly", true, "delay", 0, "emitatstartup", false, "uncleanshutdown", nil)
	settings := value.DictOf("services", value.DictOf(a.Name, watch), "interval", 60, "beacon_module", "service")
	for key, given := range a.Data.Fields() {
		if watch.Has(key) {
			watch.Set(key, given)
		} else if key == "interval" {
			settings.Set(key, given)
		}
	}
	return env.CallState(ctx, "beacon.present", module.Kw("name", "beacon_service_"+a.Name), module.Kwargs{Dict: settings})
}
