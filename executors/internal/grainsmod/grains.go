// Package grainsmod is Salt's grains module: it reads the grains, and keeps the user's own in the grains file.
package grainsmod

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"pinch/internal/json"
	"pinch/internal/module"
	"pinch/internal/nested"
	"pinch/internal/value"
)

// Funcs lists the functions of the module.
func Funcs() []module.Func {
	return []module.Func{
		module.Def("append", appendValue),
		module.Def("delkey", delkey),
		module.Def("delval", delval),
		module.Def("equals", equals),
		module.Def("fetch", get),
		module.Def("filter_by", filterBy),
		module.Def("get", get),
		module.Def("has_value", hasValue),
		module.Def("item", item).WithOutputter("nested"),
		module.Def("items", items).WithOutputter("nested"),
		module.Def("ls", ls),
		module.Def("remove", remove),
		module.Def("set", set),
		module.Def("setval", setval).WithOutputter("nested"),
		module.Def("setvals", setvals),
	}
}

// lookup returns the grain under key, or fallback.
func lookup(grains *value.Dict, key value.Value, delimiter string, fallback value.Value) value.Value {
	if found := nested.Lookup(grains, key, delimiter); found != nil {
		return found
	}
	return fallback
}

type getArgs struct {
	Key       value.Value `salt:"key"`
	Default   value.Value `salt:"default,default=''"`
	Delimiter string      `salt:"delimiter,default=:"`
	Ordered   bool        `salt:"ordered,default=True"`
}

// get returns a grain, or the default. A key such as a:b reaches into dicts and lists.
func get(_ context.Context, env *module.Env, a getArgs) (value.Value, error) {
	if a.Ordered {
		return lookup(env.Grains, a.Key, a.Delimiter, a.Default), nil
	}
	text, err := json.Dump(env.Grains, json.Options{})
	if err != nil {
		return nil, err
	}
	plain, err := json.Load(text)
	if err != nil {
		return nil, err
	}
	return lookup(plain.(*value.Dict), a.Key, a.Delimiter, a.Default), nil
}

type keyArgs struct {
	Key value.Value `salt:"key"`
}

// hasValue says whether a grain exists, whatever its value.
func hasValue(_ context.Context, env *module.Env, a keyArgs) (value.Value, error) {
	return value.Bool(nested.Lookup(env.Grains, a.Key, nested.Delimiter) != nil), nil
}

type equalsArgs struct {
	Key   value.Value `salt:"key"`
	Value value.Value `salt:"value"`
}

// equals says whether a grain and a value are the same as text.
func equals(_ context.Context, env *module.Env, a equalsArgs) (value.Value, error) {
	return value.Bool(value.String(a.Value) == value.String(lookup(env.Grains, a.Key, nested.Delimiter, value.Str("")))), nil
}

type itemsArgs struct {
	Sanitize value.Value `salt:"sanitize,default=False"`
}

// items returns all grains. With sanitize, the host's names and serial number are blanked out.
func items(_ context.Context, env *module.Env, a itemsArgs) (value.Value, error) {
	return sanitized(env.Grains.Copy(), a.Sanitize), nil
}

type itemArgs struct {
	Keys      []value.Value  `salt:"*args"`
	_         module.Ignored `salt:"**kwargs"`
	Default   value.Value    `salt:"default,default=''"`
	Delimiter string         `salt:"delimiter,default=:"`
	Sanitize  value.Value    `salt:"sanitize,default=None"`
}

// item returns the named grains as a dict.
func item(_ context.Context, env *module.Env, a itemArgs) (value.Value, error) {
	found := value.NewDict()
	for _, key := range a.Keys {
		if err := found.Put(key, lookup(env.Grains, key, a.Delimiter, a.Default)); err != nil {
			return nil, module.ArgumentErrorf("%w", err)
		}
	}
	return sanitized(found, a.Sanitize), nil
}

func sanitized(grains *value.Dict, wanted value.Value) *value.Dict {
	if !value.IsTrue(wanted) {
		return grains
	}
	for name, grain := range grains.Fields() {
		switch name {
		case "id", "fqdn":
			grains.Set(name, "MINION.DOMAINNAME")
		case "host", "localhost", "nodename":
			grains.Set(name, "MINION")
		case "domain":
			grains.Set(name, "DOMAINNAME")
		case "serialnumber":
			serial := []rune(value.String(grain))
			shown := len(serial) * 3 / 4
			grains.Set(name, string(serial[:shown])+strings.Repeat("X", len(serial)-shown))
		}
	}
	return grains
}

// ls returns the sorted names of the grains.
func ls(_ context.Context, env *module.Env, _ module.NoArgs) (value.Value, error) {
	names := env.Grains.Keys()
	slices.SortFunc(names, func(a, b value.Value) int { return cmp.Compare(value.String(a), value.String(b)) })
	return value.NewList(names...), nil
}

type filterByArgs struct {
	Table   *value.Dict `salt:"lookup_dict"`
	Grain   value.Value `salt:"grain,default=os_family"`
	Merge   value.Value `salt:"merge,default=None"`
	Default value.Value `salt:"default,default=default"`
	Base    value.Value `salt:"base,default=None"`
}

// filterBy returns the entry of lookup_dict whose key, as a glob, matches a grain, or else the entry that default
// names. The entry that base names is merged under it, and merge over it.
func filterBy(_ context.Context, env *module.Env, a filterByArgs) (value.Value, error) {
	filter := nested.Filter{Table: a.Table, Default: a.Default, Base: a.Base, Merge: a.Merge}
	return filter.Choose(nested.Lookup(env.Grains, a.Grain, nested.Delimiter))
}
