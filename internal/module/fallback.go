package module

import (
	"cmp"
	"errors"
	"runtime"
	"slices"
	"strings"

	"pinch/internal/saltnames"
)

// FallbackSetting lets an installed Salt supply what Pinch lacks.
const FallbackSetting = "python_fallback"

// FallbackHint follows the error for something of Salt's that Pinch lacks.
const FallbackHint = "With python_fallback: True, Pinch takes it from an installed Salt."

// ErrNoFallback is wrapped by the error of a fallback that is on and cannot start.
var ErrNoFallback = errors.New("python_fallback is on, but does not work")

func fallsBack(env *Env) bool { return env.Python != nil && env.Config.Bool(FallbackSetting) }

// HasOwn is Has without the fallback. Built-in code uses it to probe for an optional function, which is not worth
// starting Salt for.
func (t *Table) HasOwn(env *Env, name string) bool {
	moduleName, _, _ := strings.Cut(name, ".")
	funcs, _ := t.load(env, moduleName)
	return funcs[name] != nil
}

// borrow ends a Lookup that found nothing among own, the functions of that module.
func (t *Table) borrow(env *Env, own map[string]*Func, missing *NotAvailableError) (*Func, error) {
	if moduleName, _, _ := strings.Cut(missing.Name, "."); t.turnedOff(env, moduleName) {
		return nil, missing
	}
	if !fallsBack(env) {
		if missing.Reason == nil && saltHas(t.kind, missing.Name) {
			missing.Advice = FallbackHint
		}
		return nil, missing
	}
	if t.kind == States && !borrowsHook(missing.Name, len(own) > 0) {
		return nil, missing
	}
	fn, err := env.Python.Borrow(env, t.kind, missing.Name)
	switch {
	case fn != nil:
		return fn, nil
	case errors.Is(err, ErrNoFallback):
		missing.Advice = err.Error()
	default:
		missing.Reason = cmp.Or(missing.Reason, err)
	}
	return nil, missing
}

// turnedOff reports whether Pinch lacks a module only because the settings say so.
func (t *Table) turnedOff(env *Env, moduleName string) bool {
	if t.shutOut(env, moduleName) || (t.kind == States && lacksExecutor(env, moduleName) != nil) {
		return true
	}
	return slices.ContainsFunc(t.providers, func(p Provider) bool {
		return p.Name == moduleName && t.disables(env, p.File) && (p.Available == nil || p.Available(env) == nil)
	})
}

// saltHas does not search for the hooks, which the engine asks for with every state.
func saltHas(kind Kind, name string) bool {
	if strings.Contains(name, ".mod_") && kind == States {
		return false
	}
	place := saltnames.Find(string(kind), name)
	return place != saltnames.Nowhere && (place != saltnames.Windows || runtime.GOOS == "windows")
}

// borrowsHook keeps the engine's search for optional hooks from starting Salt for a module that Pinch has.
// Salt's mod_aggregate is of no use, since it marks the other states in place.
func borrowsHook(name string, hasModule bool) bool {
	switch _, function, _ := strings.Cut(name, "."); function {
	case "mod_aggregate":
		return false
	case "mod_init", "mod_watch", "mod_run_check", "mod_run_check_cmd":
		return !hasModule
	}
	return true
}
