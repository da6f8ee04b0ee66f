// Package timezonestate is Salt's timezone state module.
package timezonestate

import (
	"context"
	"strings"

	"pinch/internal/module"
	"pinch/internal/systool"
	"pinch/internal/value"
)

// Funcs lists the module's functions.
func Funcs() []module.Func {
	return []module.Func{module.DefState("system", system)}
}

type systemArgs struct {
	Name string `salt:"name"`
	UTC  bool   `salt:"utc,default=True"`
}

// system sets the host's time zone. With utc it also makes the hardware clock keep UTC; without, it leaves that alone.
func system(ctx context.Context, env *module.Env, a systemArgs) (module.Result, error) {
	inZone, err := systool.CallTrue(ctx, env, "timezone.zone_compare", a.Name)
	if err != nil {
		return module.Failedf("Unable to compare desired timezone '%s' to system timezone: %v", a.Name, err), nil
	}
	clock, err := systool.CallText(ctx, env, "timezone.get_hwclock")
	if err != nil {
		return module.Result{}, err
	}
	wrongClock := a.UTC && clock == "localtime"

	var said []string
	switch {
	case inZone && !wrongClock:
		said = append(said, "Timezone "+a.Name+" already set")
		if a.UTC {
			said = append(said, "UTC already set to "+a.Name)
		}
		return module.Unchanged(strings.Join(said, ", ")), nil
	case env.Test:
		if !inZone {
			said = append(said, "Timezone "+a.Name+" needs to be set")
		}
		if wrongClock {
			said = append(said, "UTC needs to be set to True")
		}
		return module.Pending(strings.Join(said, ", "), nil), nil
	}
	return a.apply(ctx, env, !inZone, wrongClock)
}

func (a systemArgs) apply(ctx context.Context, env *module.Env, zone, clock bool) (module.Result, error) {
	changes := value.NewDict()
	var said []string
	if zone {
		ret, err := env.Call(ctx, "timezone.set_zone", a.Name)
		if err != nil {
			return module.Result{}, err
		}
		if ret != value.Bool(true) {
			return module.Failed("Failed to set timezone: " + value.String(ret)), nil
		}
		changes.Set("timezone", a.Name)
		said = append(said, "Set timezone "+a.Name)
	}
	if clock {
		done, err := systool.CallTrue(ctx, env, "timezone.set_hwclock", "UTC")
		if !done || err != nil {
			return module.Failed(strings.Join(append(said, "Failed to set UTC to True"), ", ")).WithChanges(changes), err
		}
		changes.Set("utc", true)
		said = append(said, "Set UTC to True")
	}
	return module.Changed(strings.Join(said, ", "), changes), nil
}
