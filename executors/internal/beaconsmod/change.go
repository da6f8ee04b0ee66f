package beaconsmod

import (
	"context"
	"slices"

	"pinch/internal/beacon"
	"pinch/internal/diff"
	"pinch/internal/module"
	"pinch/internal/value"
)

// change has the daemon do something, and gives done unless it refuses.
func (o options) change(ctx context.Context, env *module.Env, done *value.Dict, action string, fields ...any) (value.Value, error) {
	answer, err := o.ask(ctx, env, action, fields...)
	if answer.Has("refusal") {
		done.Update(outcome(false, "%s", answer.GetStr("refusal")))
	}
	return done, err
}

type dataArgs struct {
	Name string      `salt:"name"`
	Data value.Value `salt:"beacon_data"`
	options
}

// add checks a new beacon's config and starts it. It lasts until the daemon stops, unless it is saved.
func add(ctx context.Context, env *module.Env, a dataArgs) (value.Value, error) {
	beacons, err := a.configured(ctx, env, true, true)
	switch kind := beacon.ModuleOf(a.Name, a.Data); {
	case err != nil:
		return nil, err
	case beacons.Has(a.Name):
		return outcome(true, "Beacon %s is already configured.", a.Name), nil
	case !slices.Contains(beacon.Available(env), kind):
		return outcome(false, `Beacon "%s" is not available.`, kind), nil
	case a.Test:
		return outcome(true, "Beacon: %s would be added.", a.Name), nil
	}
	if err := beacon.Validate(ctx, env, a.Name, a.Data); err != nil {
		return outcome(false, "Beacon %s configuration invalid, not adding.\n%s", a.Name, err), nil
	}
	return a.change(ctx, env, outcome(true, "Added beacon: %s.", a.Name), "add", "name", a.Name, "beacon_data", a.Data)
}

// modify replaces a beacon's config, and returns the difference.
func modify(ctx context.Context, env *module.Env, a dataArgs) (value.Value, error) {
	beacons, err := a.configured(ctx, env, true, true)
	switch {
	case err != nil:
		return nil, err
	case !beacons.Has(a.Name):
		return outcome(true, "Beacon %s is not configured.", a.Name), nil
	case a.Test:
		return outcome(true, "Beacon: %s would be modified.", a.Name), nil
	}
	if err := beacon.Validate(ctx, env, a.Name, a.Data); err != nil {
		return outcome(false, "Beacon %s configuration invalid, not modifying.\n%s", a.Name, err), nil
	}
	if beacon.SameConfig(beacons.Get(a.Name), a.Data) {
		return outcome(true, "Job %s in correct state", a.Name), nil
	}
	done := outcome(true, "Modified beacon: %s.", a.Name)
	done.Set("changes", value.DictOf("diff", diff.Unified(configLines(beacons.Get(a.Name)), configLines(a.Data), "", "")))
	return a.change(ctx, env, done, "modify", "name", a.Name, "beacon_data", a.Data)
}

func configLines(config value.Value) []string {
	var lines []string
	for _, item := range value.Listify(config) {
		fields, _ := item.(*value.Dict)
		for key, setting := range fields.Fields() {
			lines = append(lines, key+":"+value.String(setting)+"\n")
		}
	}
	return lines
}

type nameArgs struct {
	Name string `salt:"name"`
	options
}

// remove stops a beacon and forgets its config.
func remove(ctx context.Context, env *module.Env, a nameArgs) (value.Value, error) {
	if a.Test {
		return outcome(true, "Beacon: %s would be deleted.", a.Name), nil
	}
	return a.change(ctx, env, outcome(true, "Deleted beacon: %s.", a.Name), "delete", "name", a.Name)
}

// enable undoes beacons.disable.
func enable(ctx context.Context, env *module.Env, a options) (value.Value, error) {
	if a.Test {
		return outcome(true, "Beacons would be enabled."), nil
	}
	return a.change(ctx, env, outcome(true, "Enabled beacons on minion."), "enable")
}

// disable stops all beacons, those from pillar too, and keeps their config.
func disable(ctx context.Context, env *module.Env, a options) (value.Value, error) {
	if a.Test {
		return outcome(true, "Beacons would be disabled."), nil
	}
	return a.change(ctx, env, outcome(true, "Disabled beacons on minion."), "disable")
}

// enableBeacon starts a beacon that was disabled.
func enableBeacon(ctx context.Context, env *module.Env, a nameArgs) (value.Value, error) {
	switch {
	case a.Name == "":
		return outcome(false, "Beacon name is required."), nil
	case a.Test:
		return outcome(true, "Beacon %s would be enabled.", a.Name), nil
	}
	return a.change(ctx, env, outcome(true, "Enabled beacon %s on minion.", a.Name), "enable_beacon", "name", a.Name)
}

// disableBeacon stops one beacon, and keeps its config.
func disableBeacon(ctx context.Context, env *module.Env, a nameArgs) (value.Value, error) {
	switch {
	case a.Name == "":
		return outcome(false, "Beacon name is required."), nil
	case a.Test:
		return outcome(true, "Beacons would be disabled."), nil
	}
	return a.change(ctx, env, outcome(true, "Disabled beacon %s on minion.", a.Name), "disable_beacon", "name", a.Name)
}

// reset stops and forgets all the beacons that are not from pillar.
func reset(ctx context.Context, env *module.Env, a options) (value.Value, error) {
	if a.Test {
		return outcome(true, "Beacons would be reset."), nil
	}
	return a.change(ctx, env, outcome(true, "Beacon configuration reset."), "reset")
}
