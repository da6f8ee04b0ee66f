package testmod

import (
	"context"
	"fmt"
	"runtime"
	"strings"

	"pinch/internal/module"
	"pinch/internal/value"
	"pinch/internal/version"
)

// saltVersion returns the Salt release that Pinch matches. The grain pinch_version has Pinch's own.
func saltVersion(context.Context, *module.Env, module.NoArgs) (value.Value, error) {
	return value.Str(version.Salt), nil
}

// versionsInformation returns the versions of Pinch, of the Salt release that it matches, and of the system.
func versionsInformation(_ context.Context, env *module.Env, _ module.NoArgs) (value.Value, error) {
	return versions(env.Grains), nil
}

// versionsReport returns test.versions_information as text.
func versionsReport(_ context.Context, env *module.Env, _ module.NoArgs) (value.Value, error) {
	all := versions(env.Grains)
	var sections []string
	for title := range all.Fields() {
		section := title + ":"
		for name, number := range all.GetDict(title).Fields() {
			section += fmt.Sprintf("\n%14s: %s", name, value.String(number))
		}
		sections = append(sections, section)
	}
	return value.Str(strings.Join(sections, "\n\n")), nil
}

func versions(grains *value.Dict) *value.Dict {
	return value.DictOf(
		"Salt Version", value.DictOf("Salt", version.Salt),
		"Pinch Version", value.DictOf("Pinch", version.Pinch, "Go", runtime.Version()),
		"System Versions", value.DictOf(
			"machine", grains.GetStr("cpuarch"),
			"release", grains.GetStr("kernelrelease"),
			"system", grains.GetStr("kernel"),
			"version", strings.TrimSpace(grains.GetStr("osfullname")+" "+grains.GetStr("osrelease")+" "+grains.GetStr("oscodename")),
		),
	)
}
