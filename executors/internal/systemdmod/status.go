package systemdmod

import (
	"context"
	"maps"
	"slices"
	"strings"

	"pinch/internal/glob"
	"pinch/internal/module"
	"pinch/internal/value"
	"pinch/service"
)

type nameArgs struct {
	Name string `salt:"name"`
}

// available reports whether systemd knows a unit.
func available(ctx context.Context, _ *module.Env, a nameArgs) (value.Value, error) {
	found, err := isFound(ctx, a.Name)
	return value.Bool(found), err
}

// missing is the opposite of available.
func missing(ctx context.Context, _ *module.Env, a nameArgs) (value.Value, error) {
	found, err := isFound(ctx, a.Name)
	return value.Bool(!found), err
}

func isFound(ctx context.Context, name string) (bool, error) {
	if !service.SystemdBooted() {
		return false, module.Errorf("Cannot run in offline mode. Failed to get information on unit '%s'", name)
	}
	unit, err := currentUnit(ctx, name)
	return unit.Found, err
}

type statusArgs struct {
	Name string         `salt:"name"`
	Sig  module.Ignored `salt:"sig,default=None"`
}

// status reports whether a unit is active. For a name with wildcards it returns the answer for each match.
func status(ctx context.Context, _ *module.Env, a statusArgs) (value.Value, error) {
	if !glob.HasMagic(a.Name) {
		unit, err := currentUnit(ctx, a.Name)
		return value.Bool(unit.Active), err
	}
	byName := value.NewDict()
	for _, name := range glob.Filter(a.Name, allServices("")) {
		unit, err := currentUnit(ctx, name)
		if err != nil {
			return nil, err
		}
		byName.Set(name, unit.Active)
	}
	return byName, nil
}

// show returns all properties of a unit.
func show(ctx context.Context, _ *module.Env, a rootedArgs) (value.Value, error) {
	fields, err := service.Systemd{Root: a.Root}.Show(ctx, a.Name)
	properties := value.NewDict()
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		switch text := fields[key]; {
		case strings.HasPrefix(text, "{"):
			properties.Set(key, parseRecord(text))
		case key == "Before" || key == "After" || key == "Wants":
			properties.Set(key, strings.Fields(text))
		default:
			properties.Set(key, text)
		}
	}
	return properties, err
}

// parseRecord reads "{ path=/bin/true ; pid=0 }".
func parseRecord(text string) *value.Dict {
	record := value.NewDict()
	for item := range strings.SplitSeq(strings.TrimSuffix(text[1:], "}"), " ; ") {
		key, content, _ := strings.Cut(item, "=")
		record.Set(strings.TrimSpace(key), strings.TrimSpace(content))
	}
	return record
}

// execs maps each service to the program that it starts.
func execs(ctx context.Context, _ *module.Env, a listArgs) (value.Value, error) {
	programs := value.NewDict()
	for _, name := range allServices(a.Root) {
		// A template cannot be shown, and starts nothing.
		fields, _ := service.Systemd{Root: a.Root}.Show(ctx, name, "ExecStart")
		if command := fields["ExecStart"]; command != "" {
			programs.Set(name, parseRecord(command).Get("path"))
		}
	}
	return programs, ctx.Err()
}
