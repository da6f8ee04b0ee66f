//go:build windows

// Package winpathstate is Salt's win_path state: folders in the machine's PATH.
package winpathstate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"pinch/internal/module"
	"pinch/internal/pypath"
	"pinch/internal/value"
)

// Funcs lists the state functions.
func Funcs() []module.Func {
	return []module.Func{module.DefState("absent", absent), module.DefState("exists", exists)}
}

type absentArgs struct {
	Name string `salt:"name"`
}

// absent makes sure that a folder is not in the machine's PATH.
func absent(ctx context.Context, env *module.Env, a absentArgs) (module.Result, error) {
	there, err := env.Call(ctx, "win_path.exists", a.Name)
	switch {
	case err != nil:
		return module.Result{}, err
	case !value.Truth(there):
		return module.Unchanged(a.Name + " is not in the PATH"), nil
	case env.Test:
		return module.Pending(a.Name+" would be removed from the PATH", nil), nil
	}
	if _, err := env.Call(ctx, "win_path.remove", a.Name); err != nil {
		return module.Failedf("Failed to remove %s from the PATH: %v", a.Name, err), nil
	}
	return module.Changed("Removed "+a.Name+" from the PATH", value.DictOf("removed", a.Name)), nil
}

type existsArgs struct {
	Name  string      `salt:"name"`
	Index value.Value `salt:"index,default=None"`
}

// exists makes sure that a folder is in the machine's PATH, and at an index if one is given.
// A negative index counts from the end.
func exists(ctx context.Context, env *module.Env, a existsArgs) (module.Result, error) {
	a.Name = pypath.Norm(a.Name)
	index, placed := value.AsInt(a.Index)
	if !placed && !value.IsNone(a.Index) {
		return module.Failed("Index must be an integer"), nil
	}
	old, count, err := a.position(ctx, env)
	if err != nil {
		return module.Result{}, err
	}
	last := count
	if !value.IsNone(old) {
		last--
	}
	var warning string
	if placed && (index > last || index <= -count) {
		if a.Index = value.Int(0); index > 0 {
			a.Index = value.Int(last)
		}
		warning = fmt.Sprintf("There are only %d directories in the PATH, using an index of %d instead of %d.", count, a.Index, index)
		old, _, _ = a.position(ctx, env) // now counted from the start
	}
	result := a.place(ctx, env, old).With("name", a.Name)
	if warning != "" {
		result = result.With("warnings", []string{warning})
	}
	return result, nil
}

// position returns the folder's index, counted the way the wanted one is, or None; and the number of folders.
func (a existsArgs) position(ctx context.Context, env *module.Env) (value.Value, int64, error) {
	listed, err := env.Call(ctx, "win_path.get_path")
	dirs := value.Strings(listed)
	at := slices.IndexFunc(dirs, func(dir string) bool { return strings.EqualFold(dir, a.Name) })
	if at < 0 {
		return value.None, int64(len(dirs)), err
	}
	if index, _ := value.AsInt(a.Index); index < 0 {
		at -= len(dirs)
	}
	return value.Int(at), int64(len(dirs)), err
}

func (a existsArgs) place(ctx context.Context, env *module.Env, old value.Value) module.Result {
	var where string
	if !value.IsNone(a.Index) {
		where = " at index " + value.String(a.Index)
	}
	verb, done, how := "add", "Added", " to the PATH"+where+"."
	if !value.IsNone(old) {
		if value.IsNone(a.Index) || value.Equal(old, a.Index) {
			return module.Unchanged(a.Name + " already exists in the PATH" + where + ".")
		}
		verb, done, how = "move", "Moved", fmt.Sprintf(" from index %s to %s.", value.String(old), value.String(a.Index))
	}
	changes := func(now value.Value) *value.Dict { return value.DictOf("index", value.DictOf("old", old, "new", now)) }
	if env.Test {
		return module.Pending(a.Name+" would be "+strings.ToLower(done)+how, changes(a.Index))
	}
	if _, err := env.Call(ctx, "win_path.add", a.Name, a.Index); err != nil {
		return module.Failedf("Encountered error: %v. Failed to %s %s%s", err, verb, a.Name, how)
	}
	now, _, _ := a.position(ctx, env)                                              // None after an error
	if value.IsNone(now) || !value.IsNone(a.Index) && !value.Equal(now, a.Index) { // as when it is there twice
		failure := module.Failedf("Failed to %s %s%s", verb, a.Name, how)
		if !value.Equal(old, now) {
			failure = failure.WithChanges(changes(now))
		}
		return failure
	}
	return module.Changed(done+" "+a.Name+how, changes(now))
}
