package sysmod

import (
	"context"
	"slices"
	"strings"

	"pinch/internal/glob"
	"pinch/internal/module"
	"pinch/internal/returner"
	"pinch/internal/value"
)

func selectReturnerFunctions(env *module.Env, patterns []value.Value) []string {
	return slices.DeleteFunc(returner.Functions(env), func(function string) bool {
		return len(patterns) > 0 && !slices.ContainsFunc(value.Strings(value.Tuple(patterns)), func(pattern string) bool {
			return glob.Match(pattern, function) || strings.HasPrefix(function, pattern+".")
		})
	})
}

// listReturnerFunctions returns the names of the returners' functions: all, or those of some returners or globs.
func listReturnerFunctions(_ context.Context, env *module.Env, a listArgs) (value.Value, error) {
	return value.Of(selectReturnerFunctions(env, a.Patterns)), nil
}

// listReturners returns the names of the returners that work on this host: all, or those that fit globs.
func listReturners(_ context.Context, env *module.Env, a patternArgs) (value.Value, error) {
	names := selectReturnerFunctions(env, a.Patterns)
	for i, name := range names {
		names[i], _, _ = strings.Cut(name, ".")
	}
	return value.Of(slices.Compact(names)), nil
}
