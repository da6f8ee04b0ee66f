// Package grainsstate is Salt's grains state, which keeps grains in the grains file.
package grainsstate

import (
	"context"
	"fmt"
	"strings"

	"pinch/internal/module"
	"pinch/internal/nested"
	"pinch/internal/value"
)

// Funcs lists the functions of the module.
func Funcs() []module.Func {
	return []module.Func{
		module.DefState("absent", absent),
		module.DefState("append", appendValue),
		module.DefState("exists", exists),
		module.DefState("list_absent", listAbsent),
		module.DefState("list_present", listPresent),
		module.DefState("present", present),
	}
}

// grain is what a state is about. Its name has colons in place of the state's own delimiter.
type grain struct {
	name    string
	current value.Value // nil if there is no such grain
}

// about runs a state's body on its grain, and names the result after that.
func about(env *module.Env, name, delimiter string, body func(grain) (module.Result, error)) (module.Result, error) {
	if delimiter != "" {
		name = strings.ReplaceAll(name, delimiter, nested.Delimiter)
	}
	result, err := body(grain{name, value.DeepCopy(nested.Get(env.Grains, name, nested.Delimiter))})
	return result.With("name", name), err
}

func (g grain) set(ctx context.Context, env *module.Env, v value.Value, options module.Kwargs) (module.Result, error) {
	ret, err := env.Call(ctx, "grains.set", g.name, v, options)
	if err != nil {
		return module.Result{}, err
	}
	return module.ResultFrom(ret)
}

type existsArgs struct {
	Name      string `salt:"name"`
	Delimiter string `salt:"delimiter,default=:"`
}

// exists fails unless a grain is there, whatever its value.
func exists(_ context.Context, env *module.Env, a existsArgs) (module.Result, error) {
	return about(env, a.Name, a.Delimiter, func(g grain) (module.Result, error) {
		if g.current == nil {
			return module.Failed("Grain does not exist"), nil
		}
		return module.Unchanged("Grain exists"), nil
	})
}

type presentArgs struct {
	Name      string      `salt:"name"`
	Value     value.Value `salt:"value"`
	Delimiter string      `salt:"delimiter,default=:"`
	Force     bool        `salt:"force,default=False"`
}

// present gives a grain a value. To replace a dict or list, or to put one in place of a plain value, it needs force.
func present(ctx context.Context, env *module.Env, a presentArgs) (module.Result, error) {
	return about(env, a.Name, a.Delimiter, func(g grain) (module.Result, error) {
		switch {
		case g.current != nil && value.Equal(g.current, a.Value):
			return module.Unchanged("Grain is already set"), nil
		case env.Test && g.current == nil:
			return module.Pending(fmt.Sprintf("Grain %s is set to be added", g.name), value.DictOf("new", g.name)), nil
		case env.Test:
			changes := value.DictOf("changed", value.DictOf(g.name, a.Value))
			return module.Pending(fmt.Sprintf("Grain %s is set to be changed", g.name), changes), nil
		}
		result, err := g.set(ctx, env, a.Value, module.Kw("force", a.Force))
		if result.Outcome == module.Success && result.Changes.Len() > 0 {
			result.Comment = fmt.Sprintf("Set grain %s to %s", g.name, value.String(a.Value))
		}
		return result, err
	})
}

type absentArgs struct {
	Name        string `salt:"name"`
	Destructive bool   `salt:"destructive,default=False"`
	Delimiter   string `salt:"delimiter,default=:"`
	Force       bool   `salt:"force,default=False"`
}

// absent sets a grain to None, or with destructive removes it. A dict or list needs force.
func absent(ctx context.Context, env *module.Env, a absentArgs) (module.Result, error) {
	return about(env, a.Name, a.Delimiter, func(g grain) (module.Result, error) {
		if g.current == nil {
			return module.Unchanged(fmt.Sprintf("Grain %s does not exist", g.name)), nil
		}
		if value.IsNone(g.current) && !a.Destructive {
			return module.Unchanged("Grain is already set"), nil
		}
		promise, done := "Value for grain %s is set to be deleted (None)", "Value for grain %s was set to None"
		changes := value.DictOf("grain", g.name, "value", nil)
		if a.Destructive {
			promise, done, changes = "Grain %s is set to be deleted", "Grain %s was deleted", value.DictOf("deleted", g.name)
		}
		if env.Test {
			return module.Pending(fmt.Sprintf(promise, g.name), changes), nil
		}
		result, err := g.set(ctx, env, value.None, module.Kw("destructive", a.Destructive, "force", a.Force))
		if err != nil || result.Outcome != module.Success {
			return result, err
		}
		return module.Changed(fmt.Sprintf(done, g.name), changes), nil
	})
}
