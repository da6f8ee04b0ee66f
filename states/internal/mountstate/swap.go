package mountstate

import (
	"context"

	"pinch/internal/module"
	"pinch/internal/pypath"
	"pinch/internal/systool"
	"pinch/internal/value"
)

type swapArgs struct {
	Name    string `salt:"name"`
	Persist bool   `salt:"persist,default=True"`
	Config  string `salt:"config,default=/etc/fstab"`
}

// swap makes sure that a swap device or file is active, and with persist that it is in fstab.
func swap(ctx context.Context, env *module.Env, a swapArgs) (module.Result, error) {
	result, err := a.activate(ctx, env)
	if err != nil || !a.Persist {
		return result, err
	}
	outcome, err := systool.CallText(ctx, env, "mount.set_fstab", "none", a.Name, "swap", module.Kw("config", a.Config, "test", env.Test))
	switch {
	case err != nil:
		return failed(result, err), nil
	case !env.Test:
		return withFstabEdit(result, outcome), nil
	case result.Outcome == module.Success && outcome == "new":
		return module.Pending("Swap "+a.Name+" is set to be added to the fstab and to be activated", nil), nil
	case result.Outcome == module.Success && outcome == "change":
		return module.Pending(result.Comment+". Its fstab entry must be updated.", nil), nil
	}
	return result, nil
}

func (a swapArgs) activate(ctx context.Context, env *module.Env) (module.Result, error) {
	device := a.Name
	if pypath.Exists(device) {
		device = pypath.Real(device)
	}
	areas, err := systool.CallDict(ctx, env, "mount.swaps")
	if err != nil || areas.Has(systool.EscapeBlanks(device)) {
		return module.Changed("Swap "+a.Name+" already active", value.NewDict()), err
	}
	if env.Test {
		return module.Pending("Swap "+a.Name+" is set to be activated", nil), nil
	}
	started, err := systool.CallDict(ctx, env, "mount.swapon", device)
	if !started.Has("stats") {
		return module.Failed("Swap " + a.Name + " failed to activate").WithChanges(value.NewDict()), err
	}
	return module.Changed("Swap "+a.Name+" activated", started.GetDict("stats")), nil
}
