package servicestate

import (
	"context"
	"fmt"

	"pinch/internal/module"
	"pinch/internal/value"
)

type maskArgs struct {
	Name    string `salt:"name"`
	Runtime bool   `salt:"runtime,default=False"`
}

// masked makes sure that systemd refuses to start a unit, for good or, with runtime, until the next boot.
func masked(ctx context.Context, env *module.Env, a maskArgs) (module.Result, error) {
	return failOn(unit{env: env, name: a.Name}.setMasked(ctx, true, a.Runtime))
}

// unmasked makes sure that a unit has no lasting mask or, with runtime, none that lasts until the next boot.
func unmasked(ctx context.Context, env *module.Env, a maskArgs) (module.Result, error) {
	return failOn(unit{env: env, name: a.Name}.setMasked(ctx, false, a.Runtime))
}

func (u unit) setMasked(ctx context.Context, want, runtime bool) (module.Result, error) {
	if !u.has("masked") {
		return module.Failed("Service masking not available on this minion"), nil
	}
	verb, already, kind := "mask", "is already", ""
	if !want {
		verb, already = "unmask", "was already"
	}
	if runtime {
		kind = "runtime "
	}
	comment := func(tense string) string { return fmt.Sprintf("Service %s %s %s%sed", u.name, tense, kind, verb) }
	changes := value.DictOf(kind+"masked", value.DictOf("old", !want, "new", want))

	if is, err := u.ask(ctx, "masked", runtime); err != nil || is == want {
		return module.Unchanged(comment(already)), err
	}
	if u.env.Test {
		return module.Pending(comment("would be"), changes), nil
	}
	if _, err := u.ask(ctx, verb, runtime); err != nil {
		return module.Result{}, err
	}
	if is, err := u.ask(ctx, "masked", runtime); err != nil || is != want {
		return module.Failedf("Failed to %s service %s", verb, u.name), err
	}
	return module.Changed(comment("was"), changes), nil
}
