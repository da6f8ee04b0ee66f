package run

import (
	"context"
	"os"
	"slices"
	"strings"

	"pinch/internal/module"
	"pinch/internal/nested"
	"pinch/internal/state/compile"
	"pinch/internal/value"
)

// verdict is what one of onlyif, unless and creates has to say.
type verdict struct {
	skip    bool
	comment string
}

// checkConditions returns the result of a state that onlyif, unless or creates keeps from running, or else nil.
func checkConditions(ctx context.Context, env *module.Env) (*value.Dict, error) {
	var comments []string
	skip := false
	for _, condition := range []struct {
		keyword string
		check   func(context.Context, *module.Env, value.Value) (verdict, error)
	}{{"onlyif", checkOnlyif}, {"unless", checkUnless}, {"creates", checkCreates}} {
		if !env.Low.Has(condition.keyword) || hasHook(env, "mod_run_check") {
			continue
		}
		v, err := condition.check(ctx, env, env.Low.Get(condition.keyword))
		if err != nil {
			return nil, err
		}
		skip, comments = skip || v.skip, append(comments, v.comment)
	}
	if !skip {
		return nil, nil
	}
	result := newResult(env.Low, true, strings.Join(comments, "\n"))
	result.Set("skip_watch", true)
	return result, nil
}

// checkOnlyif skips the state at the first test that fails. A command that cannot be started fails.
func checkOnlyif(ctx context.Context, env *module.Env, tests value.Value) (verdict, error) {
	for _, test := range value.Listify(tests) {
		if problem := malformedTest(env, "onlyif", test, "onlyif execution failed, bad type passed"); problem != "" {
			return verdict{comment: problem}, nil
		}
		if passed, err := runTest(ctx, env, test, false); err != nil || !passed {
			return verdict{true, "onlyif condition is false"}, err
		}
	}
	return verdict{comment: "onlyif condition is true"}, nil
}

// checkUnless skips the state if all tests pass. As in Salt, a command that cannot be started passes.
func checkUnless(ctx context.Context, env *module.Env, tests value.Value) (verdict, error) {
	v := verdict{comment: "unless condition is false"}
	for _, test := range value.Listify(tests) {
		if problem := malformedTest(env, "unless", test, "unless condition is false, bad type passed"); problem != "" {
			v = verdict{comment: problem}
			continue
		}
		if passed, err := runTest(ctx, env, test, true); err != nil || !passed {
			return verdict{comment: "unless condition is false"}, err
		}
		v = verdict{true, "unless condition is true"}
	}
	return v, nil
}

// malformedTest returns the comment on a test that is neither a command nor a call. Such a test stops nothing.
func malformedTest(env *module.Env, keyword string, test value.Value, badType string) string {
	problem := badType
	switch test := test.(type) {
	case value.Str:
		return ""
	case *value.Dict:
		if test.Has("fun") {
			return ""
		}
		problem = "no `fun` argument in " + keyword + ": " + value.Repr(test)
	}
	env.Log.Warn("A condition is neither a command nor a function call", "id", env.Low.GetStr("__id__"), "condition", keyword)
	return problem
}

func runTest(ctx context.Context, env *module.Env, test value.Value, ifNotStarted bool) (bool, error) {
	if call, ok := test.(*value.Dict); ok {
		return runFunctionTest(ctx, env.WithOwnRetcode(), call)
	}
	passed, err := succeeds(ctx, env, test, commandOptions(env))
	if err != nil && module.KindOf(err) == module.ExecutionFailed && ctx.Err() == nil {
		env.Log.Warn("Cannot run a condition", "id", env.Low.GetStr("__id__"), "error", err)
		return ifNotStarted, nil
	}
	return passed, err
}

func runFunctionTest(ctx context.Context, env *module.Env, call *value.Dict) (bool, error) {
	keywords := call.Copy()
	function, path := value.String(keywords.Delete("fun")), keywords.Delete("get_return")
	if err := fillSlots(ctx, env, keywords); err != nil {
		return false, err
	}
	positional := value.Listify(keywords.Delete("args"))
	returned, err := env.CallArgs(ctx, function, module.Args{Positional: positional, Keywords: keywords})
	if err != nil {
		return false, err
	}
	if value.Truth(path) {
		returned = nested.Get(returned, value.String(path), ":")
	}
	return env.Retcode() == 0 && value.Truth(returned), nil
}

// commandOptions returns the arguments of the state that also hold for the commands of its conditions.
func commandOptions(env *module.Env) *value.Dict {
	options := shellOption(env)
	excluded := value.Strings(env.Low.Get("cmd_opts_exclude"))
	for _, key := range []string{"cwd", "root", "runas", "env", "prepend_path", "timeout", "success_retcodes", "shell"} {
		if content := env.Low.Get(key); !value.IsNone(content) && !slices.Contains(excluded, key) {
			options.Set(key, content)
		}
	}
	return options
}

func shellOption(env *module.Env) *value.Dict {
	if shell := env.Grains.Get("shell"); shell != nil {
		return value.DictOf("shell", shell)
	}
	return value.NewDict()
}

func succeeds(ctx context.Context, env *module.Env, command value.Value, options *value.Dict) (bool, error) {
	code, err := env.Call(ctx, "cmd.retcode", command, module.Kw("ignore_retcode", true, "python_shell", true), module.Kwargs{Dict: options})
	return value.Equal(code, value.Int(0)), err
}

func checkCreates(_ context.Context, _ *module.Env, paths value.Value) (verdict, error) {
	missing := func(path string) bool {
		_, err := os.Stat(path)
		return err != nil
	}
	switch paths := paths.(type) {
	case value.Str:
		if !missing(string(paths)) {
			return verdict{true, string(paths) + " exists"}, nil
		}
	case *value.List:
		if !slices.ContainsFunc(value.Strings(paths), missing) {
			return verdict{true, "All files in creates exist"}, nil
		}
	}
	return verdict{comment: "Creates files not found"}, nil
}

// applyCheckCmd lets the commands of check_cmd decide whether the state succeeded.
func applyCheckCmd(ctx context.Context, env *module.Env, result *value.Dict) error {
	for _, command := range value.Listify(env.Low.Get("check_cmd")) {
		passed, err := succeeds(ctx, env, command, shellOption(env))
		if err != nil {
			return err
		}
		result.Set("name", env.Low.Get("name"))
		result.Set("result", passed)
		if !passed {
			result.Set("comment", "check_cmd determined the state failed")
			return nil
		}
		result.Set("comment", "check_cmd determined the state succeeded")
	}
	return nil
}

// meetsGlobalConditions reports whether this minion matches any of the global_state_conditions for the state,
// or there are none.
func meetsGlobalConditions(ctx context.Context, env *module.Env) (bool, error) {
	conditions, _ := env.Config.Get("global_state_conditions").(*value.Dict)
	met := true
	for scope, targets := range conditions.Fields() {
		if scope != "*" && scope != env.Low.GetStr("state") && scope != compile.Function(env.Low) {
			continue
		}
		for _, target := range value.Listify(targets) {
			matched, err := env.Call(ctx, "match.compound", target)
			if met = value.Truth(matched); met || err != nil {
				return met, err
			}
		}
	}
	return met, nil
}
