// Package environmod is Salt's environ module: the environment variables of the job's process.
package environmod

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"

	"pinch/internal/module"
	"pinch/internal/value"
)

// Funcs lists the functions of the module.
func Funcs() []module.Func {
	return []module.Func{
		module.Def("get", get),
		module.Def("has_value", hasValue),
		module.Def("item", item),
		module.Def("items", items),
		module.Def("setenv", setenv),
		module.Def("setval", setval),
	}
}

type getArgs struct {
	Key     value.Value `salt:"key"`
	Default value.Value `salt:"default,default=''"`
}

// get returns an environment variable, or the default.
func get(_ context.Context, _ *module.Env, a getArgs) (value.Value, error) {
	name, ok := a.Key.(value.Str)
	if !ok {
		return value.False, nil
	}
	return lookup(string(name), a.Default), nil
}

func lookup(name string, fallback value.Value) value.Value {
	if text, ok := os.LookupEnv(name); ok {
		return value.Str(text)
	}
	return fallback
}

type hasValueArgs struct {
	Key   string      `salt:"key"`
	Value value.Value `salt:"value,default=None"`
}

// hasValue says whether an environment variable is set and, if a value is given, set to that.
func hasValue(_ context.Context, _ *module.Env, a hasValueArgs) (value.Value, error) {
	found := lookup(a.Key, nil)
	return value.Bool(found != nil && (value.IsNone(a.Value) || value.Equal(found, a.Value))), nil
}

type itemArgs struct {
	Keys    []string    `salt:"keys"`
	Default value.Value `salt:"default,default=''"`
}

// item returns one environment variable, or a list of them, as a dict.
func item(_ context.Context, _ *module.Env, a itemArgs) (value.Value, error) {
	found := value.NewDict()
	for _, name := range a.Keys {
		found.Set(name, lookup(name, a.Default))
	}
	return found, nil
}

// items returns all environment variables.
func items(context.Context, *module.Env, module.NoArgs) (value.Value, error) { return variables(), nil }

func variables() *value.Dict {
	all := value.NewDict()
	for _, entry := range os.Environ() {
		if name, text, _ := strings.Cut(entry, "="); name != "" {
			all.Set(name, text)
		}
	}
	return all
}

type setvalArgs struct {
	Key         string      `salt:"key"`
	Value       value.Value `salt:"val"`
	FalseUnsets bool        `salt:"false_unsets,default=False"`
	Permanent   value.Value `salt:"permanent,default=False"`
}

// setval sets an environment variable for the rest of the job, and returns its value, or False if it is not text.
// A value of False empties the variable, or with false_unsets removes it. On Windows, permanent also stores it
// for the user, or if it is "HKLM" for the machine.
func setval(_ context.Context, env *module.Env, a setvalArgs) (value.Value, error) {
	return assign(env, a.Key, a.Value, a.FalseUnsets, a.Permanent), nil
}

func assignable(v value.Value) bool {
	_, isText := v.(value.Str)
	return isText || v == value.False
}

func assign(env *module.Env, name string, v value.Value, falseUnsets bool, permanent value.Value) value.Value {
	var err error
	switch {
	case !assignable(v):
		return value.False
	case v == value.False && falseUnsets:
		v, err = value.None, os.Unsetenv(name)
	case v == value.False:
		v, err = value.Str(""), os.Setenv(name, "")
	default:
		err = os.Setenv(name, value.String(v))
	}
	if err == nil {
		err = persist(name, v, permanent)
	}
	if err != nil {
		env.Log.Error(fmt.Sprintf("Cannot set the environment variable '%s': %v", name, err))
		return value.False
	}
	return v
}

type setenvArgs struct {
	Environ      value.Value `salt:"environ"`
	FalseUnsets  bool        `salt:"false_unsets,default=False"`
	ClearAll     bool        `salt:"clear_all,default=False"`
	UpdateMinion bool        `salt:"update_minion,default=False"`
	Permanent    value.Value `salt:"permanent,default=False"`
}

// setenv is environ.setval for a dict of variables, and sets none unless each value is text or False.
// With clear_all the others are set to False, and with update_minion later jobs get the change too.
func setenv(ctx context.Context, env *module.Env, a setenvArgs) (value.Value, error) {
	wanted, ok := a.Environ.(*value.Dict)
	for _, v := range wanted.All() {
		ok = ok && assignable(v)
	}
	if !ok {
		return value.False, nil
	}
	done := value.NewDict()
	for name := range variables().Fields() {
		if a.ClearAll && !names(wanted, name) {
			done.Set(name, assign(env, name, value.False, a.FalseUnsets, a.Permanent))
		}
	}
	for name, v := range wanted.Fields() {
		done.Set(name, assign(env, name, v, a.FalseUnsets, a.Permanent))
	}
	if a.UpdateMinion {
		change := value.DictOf("environ", wanted, "false_unsets", a.FalseUnsets, "clear_all", a.ClearAll, "permanent", a.Permanent)
		if _, err := env.Call(ctx, "event.fire", change, "environ_setenv"); err != nil {
			return nil, module.Errorf("The variables are set for this job, but not for the minion: %w", err)
		}
	}
	return done, nil
}

// names reports whether a dict has a variable, whose case does not count on Windows.
func names(variables *value.Dict, name string) bool {
	return slices.ContainsFunc(variables.Keys(), func(key value.Value) bool {
		return value.String(key) == name || runtime.GOOS == "windows" && strings.EqualFold(value.String(key), name)
	})
}
