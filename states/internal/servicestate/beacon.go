package servicestate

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

// modBeacon has a beacon watch the service of a service.running or service.dead that says "beacon: True".
func modBeacon(ctx context.Context, env *module.Env, a beaconArgs) (module.Result, error) {
	switch function := value.String(a.Function); {
	case function != "running" && function != "dead":
		return module.Failedf("service.%s does not work with the beacon state function", function), nil
	case !a.Beacon:
		return module.Unchanged("Not adding beacon."), nil
	}
	watch := value.DictOf("onchangeonly", true, "delay", 0, "emitatstartup", false, "uncleanshutdown", nil)
	general := value.DictOf("interval", 60)
	beacon.Override(a.Data, watch, general)
	return env.CallState(ctx, "beacon.present", module.Kw("name", "beacon_service_"+a.Name, "services", value.DictOf(a.Name, watch),
		"interval", general.Get("interval"), "beacon_module", "service"))
}
