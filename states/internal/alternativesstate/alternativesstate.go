// Package alternativesstate is the alternatives state module of Salt 3006.
package alternativesstate

import (
	"context"
	"fmt"
	"strings"

	"pinch/internal/module"
	"pinch/internal/systool"
	"pinch/internal/value"
)

// Funcs lists the module's functions.
func Funcs() []module.Func {
	return []module.Func{
		module.DefState("auto", auto),
		module.DefState("install", install),
		module.DefState("remove", remove),
		module.DefState("set", set),
	}
}

type pathArgs struct {
	Name string `salt:"name"`
	Path string `salt:"path"`
}

// standing says whether a path is in its group, and where the group points.
type standing struct {
	registered bool
	current    string
}

func (a pathArgs) look(ctx context.Context, env *module.Env) (s standing, err error) {
	if s.registered, err = systool.CallTrue(ctx, env, "alternatives.check_exists", a.Name, a.Path); err == nil {
		s.current, err = systool.CallText(ctx, env, "alternatives.show_current", a.Name)
	}
	return s, err
}

// act calls a function on the group, and returns what it said and what came of it.
func (a pathArgs) act(ctx context.Context, env *module.Env, function string, args ...any) (string, standing, error) {
	said, err := systool.CallText(ctx, env, function, append([]any{a.Name}, args...)...)
	if err != nil {
		return "", standing{}, err
	}
	after, err := a.look(ctx, env)
	return said, after, err
}

type installArgs struct {
	Name     string      `salt:"name"`
	Link     string      `salt:"link"`
	Path     string      `salt:"path"`
	Priority value.Value `salt:"priority"`
}

// install makes sure that a path is one of a group's alternatives. The priority of one that is there is left alone.
func install(ctx context.Context, env *module.Env, a installArgs) (module.Result, error) {
	result, err := a.run(ctx, env)
	return result.With("link", a.Link).With("path", a.Path).With("priority", a.Priority), err
}

func (a installArgs) run(ctx context.Context, env *module.Env) (module.Result, error) {
	group, priority := pathArgs{a.Name, a.Path}, value.String(a.Priority)
	before, err := group.look(ctx, env)
	switch {
	case err != nil || before.registered:
		return module.Unchanged(fmt.Sprintf("Alternative %s for %s is already registered", a.Path, a.Name)), err
	case env.Test:
		return module.Pending(fmt.Sprintf("Alternative will be set for %s to %s with priority %s", a.Name, a.Path, priority), nil), nil
	}
	said, after, err := group.act(ctx, env, "alternatives.install", a.Link, a.Path, a.Priority)
	if !after.registered {
		return module.Failedf("Alternative for %s not installed: %s", a.Name, said), err
	}
	comment := fmt.Sprintf("Alternative for %s set to path %s with priority %s", a.Name, a.Path, priority)
	if after.current != a.Path {
		comment = fmt.Sprintf("Alternative %s for %s registered with priority %s and not set to default", a.Path, a.Name, priority)
	}
	return module.Changed(comment, value.DictOf("name", a.Name, "link", a.Link, "path", a.Path, "priority", a.Priority)), err
}

// remove makes sure that a path is not one of a group's alternatives. It fails if the group does not exist.
func remove(ctx context.Context, env *module.Env, a pathArgs) (module.Result, error) {
	result, err := a.remove(ctx, env)
	return result.With("path", a.Path), err
}

func (a pathArgs) remove(ctx context.Context, env *module.Env) (module.Result, error) {
	subject := "Alternative for " + a.Name
	before, err := a.look(ctx, env)
	switch {
	case err != nil || (!before.registered && before.current == ""):
		return module.Failed(subject + " doesn't exist"), err
	case !before.registered:
		return module.Unchanged(subject + " is set to it's default path " + before.current), nil
	case env.Test:
		return module.Pending(subject+" will be removed", nil), nil
	}
	said, after, err := a.act(ctx, env, "alternatives.remove", a.Path)
	switch {
	case after.registered:
		return module.Failed(subject + " not removed: " + said), err
	case after.current == "":
		return module.Changed(subject+" removed", nil), err
	}
	return module.Changed(subject+" removed. Falling back to path "+after.current, value.DictOf("path", after.current)), err
}

// set makes sure that a group points to one of its paths.
func set(ctx context.Context, env *module.Env, a pathArgs) (module.Result, error) {
	result, err := a.set(ctx, env)
	return result.With("path", a.Path), err
}

func (a pathArgs) set(ctx context.Context, env *module.Env) (module.Result, error) {
	subject := "Alternative for " + a.Name
	before, err := a.look(ctx, env)
	switch {
	case err != nil || before.current == a.Path:
		return module.Unchanged(subject + " already set to " + a.Path), err
	case !before.registered:
		return module.Failedf("Alternative %s for %s doesn't exist", a.Path, a.Name), nil
	case env.Test:
		return module.Pending(subject+" will be set to path "+a.Path, nil), nil
	}
	said, after, err := a.act(ctx, env, "alternatives.set", a.Path)
	if after.current != a.Path {
		return module.Failed(subject + " not updated: " + said), err
	}
	return module.Changed(subject+" set to path "+a.Path, value.DictOf("path", a.Path)), err
}

type autoArgs struct {
	Name string `salt:"name"`
}

func inAutoMode(ctx context.Context, env *module.Env, name string) (bool, error) {
	shown, err := systool.CallText(ctx, env, "alternatives.display", name)
	first, _, _ := strings.Cut(shown, "\n")
	return strings.HasSuffix(first, " auto mode") || strings.HasSuffix(first, " status is auto."), err
}

// auto makes sure that a group follows its highest priority.
func auto(ctx context.Context, env *module.Env, a autoArgs) (module.Result, error) {
	if isAuto, err := inAutoMode(ctx, env, a.Name); isAuto || err != nil {
		return module.Unchanged(a.Name + " already in auto mode"), err
	}
	if env.Test {
		return module.Pending(a.Name+" will be put in auto mode", nil), nil
	}
	said, err := systool.CallText(ctx, env, "alternatives.auto", a.Name)
	if err != nil {
		return module.Result{}, err
	}
	if isAuto, err := inAutoMode(ctx, env, a.Name); !isAuto {
		return module.Failedf("%s was not put in auto mode: %s", a.Name, said), err
	}
	return module.Changed("", value.DictOf("result", said)), nil
}
