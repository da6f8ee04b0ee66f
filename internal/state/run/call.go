package run

import (
	"context"
	"fmt"
	"runtime/debug"
	"time"

	"pinch/internal/module"
	"pinch/internal/state/compile"
	"pinch/internal/value"
)

// callInForeground calls a state, with its retries and the reloads that it asks for, and numbers the result.
func (r *Runner) callInForeground(ctx context.Context, low *value.Dict) *value.Dict {
	env := r.envFor(low)
	return withRetries(ctx, env, func() *value.Dict {
		result := r.attemptInForeground(ctx, env)
		result.Set("__run_num__", r.nextRunNumber())
		r.reload(ctx, low, result)
		return result
	})
}

// attemptInForeground lets parallel states end before one that has a umask, which holds for the whole process.
func (r *Runner) attemptInForeground(ctx context.Context, env *module.Env) *value.Dict {
	if env.Low.Has("umask") {
		r.awaitAll(ctx)
	}
	return attempt(ctx, env, r.opts.Mock)
}

// attempt makes one call of the state env.Low. Whatever goes wrong becomes the result of that state alone.
func attempt(ctx context.Context, env *module.Env, mock bool) *value.Dict {
	low, start := env.Low, time.Now()
	if problems := Verify(env, low); len(problems) > 0 {
		result := newResult(low, false, "")
		for _, problem := range problems {
			result.Set("comment", commentOf(result)+problem+"\n")
		}
		logResult(env, result)
		return result
	}

	env.Log.Info("Running state", "id", low.GetStr("__id__"), "function", compile.Function(low))
	result, err := guarded(env, func() (*value.Dict, error) { return callChecked(ctx, env, mock) })
	if err != nil {
		result = exceptionResult(low, err)
	}
	if changed(result) && !env.Test {
		env.Files.Forget() // the change may be to the master's tree, as when a master manages itself
	}
	if low.GetBool("no_log") {
		result.Set("comment", masked(result.Get("comment")))
		result.Set("changes", masked(result.Get("changes")))
	}
	if low.GetBool("__prereq__") {
		return result
	}
	result.Set("__sls__", low.Get("__sls__"))
	setTimes(result, start)
	result.Set("__id__", low.Get("__id__"))
	logResult(env, result)
	return result
}

// guarded turns a panic into an error.
func guarded[T any](env *module.Env, call func() (T, error)) (ret T, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			env.Log.Error("A state panicked", "id", env.Low.GetStr("__id__"), "cause", cause, "stack", string(debug.Stack()))
			err = fmt.Errorf("internal error: %v", cause)
		}
	}()
	return call()
}

// logResult leaves the changes out, since they may hold the content of a secret file.
func logResult(env *module.Env, result *value.Dict) {
	if id := env.Low.GetStr("__id__"); failed(result) {
		env.Log.Error("State failed", "id", id, "comment", commentOf(result))
	} else {
		env.Log.Info("Completed state", "id", id, "changed", changed(result))
	}
}

// callChecked calls the state function between its conditions and its check_cmd.
func callChecked(ctx context.Context, env *module.Env, mock bool) (*value.Dict, error) {
	fn, err := env.States.Lookup(env, compile.Function(env.Low))
	if err != nil {
		return nil, err
	}
	keywords, err := keywordsFor(fn, env.Low)
	if err != nil {
		return nil, err
	}
	result, err := checkConditions(ctx, env)
	switch {
	case err != nil || result != nil:
	case mock:
		result = newResult(env.Low, true, "Not called, mocked")
	default:
		result, err = callFunction(ctx, env, fn, keywords)
	}
	if err != nil {
		return nil, err
	}
	if env.Low.Has("check_cmd") && (!fn.Signature().Takes("check_cmd") || !hasHook(env, "mod_run_check_cmd")) {
		err = applyCheckCmd(ctx, env, result)
	}
	return result, err
}

func callFunction(ctx context.Context, env *module.Env, fn *module.Func, keywords *value.Dict) (*value.Dict, error) {
	if allowed, err := meetsGlobalConditions(ctx, env); err != nil || !allowed {
		return newResult(env.Low, nil, "Failed to meet global state conditions. State not called."), err
	}
	if err := fillSlots(ctx, env, keywords); err != nil {
		return nil, err
	}
	if mask, ok := umaskOf(env.Low); ok {
		defer setUmask(setUmask(mask))
	}
	returned, err := fn.Call(ctx, env, module.Args{Keywords: keywords})
	if err != nil {
		return nil, err
	}
	return checkedResult(returned)
}

// hasHook reports whether the module of the running state has a function such as mod_init.
func hasHook(env *module.Env, function string) bool {
	return env.States.Has(env, env.Low.GetStr("state")+"."+function)
}
