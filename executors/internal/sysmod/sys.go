// Package sysmod is Salt's sys module: it lists and describes the functions that the minion has.
package sysmod

import (
	"context"
	"slices"
	"strings"

	"pinch/internal/glob"
	"pinch/internal/module"
	"pinch/internal/value"
)

// Funcs lists the functions of the module.
func Funcs() []module.Func {
	return []module.Func{
		module.Def("argspec", argspec),
		module.Def("doc", doc),
		module.Def("list_functions", listFunctions),
		module.Def("list_modules", listModules),
		module.Def("list_returner_functions", listReturnerFunctions),
		module.Def("list_returners", listReturners),
		module.Def("list_state_functions", listStateFunctions),
		module.Def("list_state_modules", listStateModules),
		module.Def("reload_modules", reloadModules),
		module.Def("state_argspec", stateArgspec),
		module.Def("state_doc", stateDoc),
	}
}

// selectFunctions returns the sorted functions that fit any of the patterns, or all if there is none.
// A pattern is the name of a module, or a glob for full names.
func selectFunctions(env *module.Env, table *module.Table, patterns []value.Value) []string {
	if len(patterns) == 0 {
		patterns = []value.Value{value.Str("*")}
	}
	var names []string
	for _, pattern := range value.Strings(value.Tuple(patterns)) {
		if !strings.ContainsAny(pattern, "*.") {
			pattern += ".*"
		}
		first, _, _ := strings.Cut(pattern, ".")
		modules := []string{first}
		if glob.HasMagic(first) {
			modules = table.Modules(env)
		}
		for _, name := range modules {
			names = append(names, glob.Filter(pattern, table.Names(env, name))...)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func selectModules(env *module.Env, table *module.Table, patterns []value.Value) value.Value {
	names := selectFunctions(env, table, patterns)
	for i, name := range names {
		names[i], _, _ = strings.Cut(name, ".")
	}
	slices.Sort(names)
	return value.Of(slices.Compact(names))
}

type patternArgs struct {
	Patterns []value.Value `salt:"*args"`
}

type listArgs struct {
	patternArgs
	_ module.Ignored `salt:"**kwargs"`
}

// listFunctions returns the names of the execution functions: all, or those of some modules or globs.
func listFunctions(_ context.Context, env *module.Env, a listArgs) (value.Value, error) {
	return value.Of(selectFunctions(env, env.Functions, a.Patterns)), nil
}

// listStateFunctions returns the names of the state functions: all, or those of some modules or globs.
func listStateFunctions(_ context.Context, env *module.Env, a listArgs) (value.Value, error) {
	return value.Of(selectFunctions(env, env.States, a.Patterns)), nil
}

// listModules returns the names of the execution modules that work on this host: all, or those that fit globs.
func listModules(_ context.Context, env *module.Env, a patternArgs) (value.Value, error) {
	return selectModules(env, env.Functions, a.Patterns), nil
}

// listStateModules returns the names of the state modules that work on this host: all, or those that fit globs.
func listStateModules(_ context.Context, env *module.Env, a patternArgs) (value.Value, error) {
	return selectModules(env, env.States, a.Patterns), nil
}

// reloadModules has the job check again which modules work on this host. Every new job does that anyway.
func reloadModules(_ context.Context, env *module.Env, _ module.NoArgs) (value.Value, error) {
	env.Functions.Reload()
	env.States.Reload()
	return value.None, nil
}

type argspecArgs struct {
	Pattern value.Value `salt:"module,default=''"`
}

// argspec returns the parameters and defaults of the execution functions of a module, or of those that fit a glob.
func argspec(_ context.Context, env *module.Env, a argspecArgs) (value.Value, error) {
	return describe(env, env.Functions, []value.Value{a.Pattern}, parameters)
}

// stateArgspec is sys.argspec for state functions.
func stateArgspec(_ context.Context, env *module.Env, a argspecArgs) (value.Value, error) {
	return describe(env, env.States, []value.Value{a.Pattern}, parameters)
}

func describe(env *module.Env, table *module.Table, patterns []value.Value, one func(*module.Func) value.Value) (value.Value, error) {
	described := value.NewDict()
	for _, name := range selectFunctions(env, table, patterns) {
		fn, err := table.Lookup(env, name)
		if err != nil {
			return nil, err
		}
		described.Set(name, one(fn))
	}
	return described, nil
}

func parameters(fn *module.Func) value.Value {
	signature := fn.Signature()
	names, defaults := value.NewList(), value.Tuple{}
	for _, param := range signature.Positional() {
		names.Append(value.Str(param.Name))
		if !param.Required {
			defaults = append(defaults, value.OrNone(param.Default))
		}
	}
	spec := value.DictOf("args", names, "defaults", defaults, "varargs", signature.VarArgs != "", "kwargs", signature.VarKeywords != "")
	for key, v := range spec.All() {
		if !value.Truth(v) {
			spec.Store(key, value.None)
		}
	}
	return spec
}
