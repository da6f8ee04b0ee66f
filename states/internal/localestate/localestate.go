// Package localestate is Salt's locale state module.
package localestate

import (
	"context"

	"pinch/internal/module"
	"pinch/internal/systool"
	"pinch/internal/value"
)

// Funcs lists the module's functions.
func Funcs() []module.Func {
	return []module.Func{
		module.DefState("present", present),
		module.DefState("system", system),
	}
}

type nameArgs struct {
	Name string `salt:"name"`
}

// system makes sure that a locale is the system's LANG.
func system(ctx context.Context, env *module.Env, a nameArgs) (module.Result, error) {
	current, err := systool.CallText(ctx, env, "locale.get_locale")
	switch {
	case err != nil:
		return module.Failedf("Failed to set system locale: %v", err), nil
	case current == a.Name:
		return module.Unchanged("System locale " + a.Name + " already set"), nil
	case env.Test:
		return module.Pending("System locale "+a.Name+" needs to be set", nil), nil
	}
	done, err := systool.CallTrue(ctx, env, "locale.set_locale", a.Name)
	switch {
	case err != nil:
		return module.Failedf("Failed to set system locale: %v", err), nil
	case !done:
		return module.Failed("Failed to set system locale to " + a.Name), nil
	}
	return module.Changed("Set system locale "+a.Name, value.DictOf("locale", a.Name)), nil
}

// present makes sure that a locale is compiled.
func present(ctx context.Context, env *module.Env, a nameArgs) (module.Result, error) {
	if there, err := systool.CallTrue(ctx, env, "locale.avail", a.Name); there || err != nil {
		return module.Unchanged("Locale " + a.Name + " is already present"), err
	}
	if env.Test {
		return module.Pending("Locale "+a.Name+" needs to be generated", nil), nil
	}
	if done, err := systool.CallTrue(ctx, env, "locale.gen_locale", a.Name); !done || err != nil {
		return module.Failed("Failed to generate locale " + a.Name), err
	}
	return module.Changed("Generated locale "+a.Name, value.DictOf("locale", a.Name)), nil
}
