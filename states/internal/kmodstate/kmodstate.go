// Package kmodstate is Salt's kmod state module.
package kmodstate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"pinch/internal/module"
	"pinch/internal/value"
)

// Funcs lists the module's functions.
func Funcs() []module.Func {
	return []module.Func{
		module.DefState("absent", absent),
		module.DefState("present", present),
	}
}

// report gathers the outcome for several modules.
type report struct {
	outcome module.Outcome
	lines   []string
	changes *value.Dict
}

func newReport() *report { return &report{outcome: module.Success, changes: value.NewDict()} }

func (r *report) result() module.Result {
	return module.Result{Outcome: r.outcome, Comment: strings.Join(r.lines, "\n"), Changes: r.changes}
}

func listed(names []string) string {
	if len(names) == 1 {
		return "module " + names[0]
	}
	return "modules " + strings.Join(names, ", ")
}

// are says what holds for the modules, if there are any.
func (r *report) are(names []string, condition string) {
	verb := "are"
	if len(names) == 1 {
		verb = "is"
	}
	if len(names) > 0 {
		r.lines = append(r.lines, fmt.Sprintf("Kernel %s %s %s", listed(names), verb, condition))
	}
}

// apply calls kmod.load or kmod.remove on each module. One that an earlier one brought along may still need persisting.
func (r *report) apply(ctx context.Context, env *module.Env, verb, past string, names []string, args ...any) error {
	var done, stuck, complaints []string
	for _, name := range names {
		ret, err := env.Call(ctx, "kmod."+verb, append([]any{name}, args...)...)
		if err != nil {
			return err
		}
		if complaint, ok := ret.(value.Str); ok {
			complaints = append(complaints, fmt.Sprintf("Failed to %s kernel module %s: %s", verb, name, complaint))
			continue
		}
		for _, changed := range value.Strings(ret) {
			r.changes.Set(changed, strings.ToLower(past))
		}
		if value.Truth(ret) || r.changes.Has(name) {
			done = append(done, name)
		} else {
			stuck = append(stuck, name)
		}
	}
	if len(done) > 0 {
		r.lines = append(r.lines, past+" kernel "+listed(done))
	}
	if len(stuck) > 0 {
		r.lines = append(r.lines, "Failed to "+verb+" kernel "+listed(stuck))
	}
	r.lines = append(r.lines, complaints...)
	if len(done) < len(names) {
		r.outcome = module.Failure
	}
	return nil
}

func wantedNames(name string, mods value.Value) []string {
	if _, isList := mods.(*value.List); isList {
		return value.Strings(mods)
	}
	return []string{name}
}

// split sorts names into those that fit and the others, each once.
func split(names []string, fits func(string) bool) (yes, no []string) {
	for i, name := range names {
		switch {
		case slices.Contains(names[:i], name):
		case fits(name):
			yes = append(yes, name)
		default:
			no = append(no, name)
		}
	}
	return yes, no
}

func look(ctx context.Context, env *module.Env) (loaded, atBoot []string, err error) {
	now, err := env.Call(ctx, "kmod.mod_list")
	if err != nil {
		return nil, nil, err
	}
	persisted, err := env.Call(ctx, "kmod.mod_list", true)
	return value.Strings(now), value.Strings(persisted), err
}

type presentArgs struct {
	Name    string      `salt:"name"`
	Persist bool        `salt:"persist,default=False"`
	Mods    value.Value `salt:"mods,default=None"`
}

// present makes sure that a kernel module, or each of mods, is loaded, and with persist that it is loaded at boot.
func present(ctx context.Context, env *module.Env, a presentArgs) (module.Result, error) {
	loaded, atBoot, err := look(ctx, env)
	if err != nil {
		return module.Result{}, err
	}
	there, missing := split(wantedNames(a.Name, a.Mods), func(name string) bool {
		return slices.Contains(loaded, name) && (!a.Persist || slices.Contains(atBoot, name))
	})
	r := newReport()
	r.are(there, "already present")
	if len(missing) == 0 {
		return r.result(), nil
	}
	if env.Test {
		r.outcome = module.WouldChange
		r.are(missing, "set to be loaded")
		return r.result(), nil
	}
	ret, err := env.Call(ctx, "kmod.available")
	if err != nil {
		return module.Result{}, err
	}
	known := value.Strings(ret)
	loadable, unknown := split(missing, func(name string) bool { return slices.Contains(known, name) })
	if r.are(unknown, "unavailable"); len(unknown) > 0 {
		r.outcome = module.Failure
	}
	err = r.apply(ctx, env, "load", "Loaded", loadable, a.Persist)
	return r.result(), err
}

type absentArgs struct {
	Name    string      `salt:"name"`
	Persist bool        `salt:"persist,default=False"`
	Comment bool        `salt:"comment,default=True"`
	Mods    value.Value `salt:"mods,default=None"`
}

// absent makes sure that a kernel module, or each of mods, is not loaded, and with persist that it is not listed for boot.
func absent(ctx context.Context, env *module.Env, a absentArgs) (module.Result, error) {
	loaded, atBoot, err := look(ctx, env)
	if err != nil {
		return module.Result{}, err
	}
	there, gone := split(wantedNames(a.Name, a.Mods), func(name string) bool {
		return slices.Contains(loaded, name) || (a.Persist && slices.Contains(atBoot, name))
	})
	r := newReport()
	switch {
	case len(there) == 0:
		r.are(gone, "already removed")
	case env.Test:
		r.outcome = module.WouldChange
		r.are(there, "set to be removed")
	default:
		err = r.apply(ctx, env, "remove", "Removed", there, a.Persist, a.Comment)
	}
	return r.result(), err
}
