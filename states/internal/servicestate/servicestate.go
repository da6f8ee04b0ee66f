// Package servicestate is the service state module.
package servicestate

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"pinch/internal/module"
	"pinch/internal/poll"
	"pinch/internal/value"
)

// Available holds where a service execution module does.
func Available(env *module.Env) error {
	if !env.Functions.HasOwn(env, "service.start") {
		return fmt.Errorf("No service execution module loaded: check support for service management on %s ", env.Grains.GetStr("osfinger"))
	}
	return nil
}

// Funcs lists the functions of the module.
func Funcs() []module.Func {
	return []module.Func{
		module.DefState("dead", dead),
		module.DefState("disabled", disabled),
		module.DefState("enabled", enabled),
		module.DefState("masked", masked),
		module.DefState("mod_beacon", modBeacon),
		module.DefState("mod_watch", modWatch),
		module.DefState("running", running),
		module.DefState("unmasked", unmasked),
	}
}

// unit is the service of one state, reached through whichever service module the host has.
type unit struct {
	env    *module.Env
	name   string
	kwargs *value.Dict
}

// ask calls service.FUNCTION on the service, and returns the truth of its answer.
func (u unit) ask(ctx context.Context, function string, args ...any) (bool, error) {
	answer, err := u.env.Call(ctx, "service."+function, append([]any{u.name}, args...)...)
	return value.Truth(answer), err
}

// do is ask, passing on those of the state's options that the function has a parameter for.
func (u unit) do(ctx context.Context, function string) (bool, error) {
	fn, err := u.env.Functions.Lookup(u.env, "service."+function)
	if err != nil {
		return false, err
	}
	options := value.NewDict()
	for _, name := range []string{"no_block", "unmask", "unmask_runtime", "timeout"} {
		if u.kwargs.Has(name) && fn.Signature().Takes(name) {
			options.Set(name, u.kwargs.Get(name))
		}
	}
	return u.ask(ctx, function, module.Kwargs{Dict: options})
}

func (u unit) has(function string) bool { return u.env.Functions.HasOwn(u.env, "service."+function) }

func (u unit) notAvailable() string { return "The named service " + u.name + " is not available" }

// notYetPresent is the result of a dry run for a service that an earlier state may bring.
func (u unit) notYetPresent(participle string) module.Result {
	return module.Pending(fmt.Sprintf("Service %s not present; if created in this state run, it would have been %s", u.name, participle), nil)
}

// failOn makes an error of the service module the state's failure.
func failOn(result module.Result, err error) (module.Result, error) {
	if err != nil {
		return module.Failed(err.Error()), nil
	}
	return result, nil
}

// pause gives a service init_delay seconds to settle.
func pause(ctx context.Context, delay value.Value) error {
	if !value.Truth(delay) {
		return nil
	}
	seconds, err := strconv.ParseFloat(value.String(delay), 64)
	if err != nil {
		return fmt.Errorf("init_delay must be a number of seconds, not %s", value.Repr(delay))
	}
	return poll.Sleep(ctx, seconds)
}

// lines joins the texts that are not empty.
func lines(texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), "\n")
}
