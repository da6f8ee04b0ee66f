package pkgstate

import (
	"context"

	"pinch/internal/beacon"
	"pinch/internal/module"
	"pinch/internal/value"
)

type beaconArgs struct {
	beacon.HookArgs
	Pkgs value.Value `salt:"pkgs,default=None"`
}

// modBeacon has a beacon watch the packages of a pkg.installed or pkg.removed that says "beacon: True".
func modBeacon(ctx context.Context, env *module.Env, a beaconArgs) (module.Result, error) {
	switch function := value.String(a.Function); {
	case function != "installed" && function != "removed":
		return module.Failedf("pkg.%s does not work with the mod_beacon state function", function), nil
	case !a.Beacon:
		return module.Unchanged("Not adding beacon."), nil
	case value.IsNone(a.Pkgs):
		a.Pkgs = value.ListOf(a.Name)
	}
	return env.CallState(ctx, "beacon.present", module.Kw("name", "beacon_pkg_"+a.Name, "pkgs", a.Pkgs, "interval", 60, "beacon_module", "pkg"))
}
