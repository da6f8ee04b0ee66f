// Package modulestate is Salt's module state module, which calls execution functions from a state run.
package modulestate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"pinch/internal/module"
	"pinch/internal/value"
)

// Funcs lists the functions of the module.
func Funcs() []module.Func {
	return []module.Func{
		module.DefState("mod_watch", run),
		module.DefState("run", run),
		module.DefState("wait", wait),
		module.DefState("watch", wait),
	}
}

type waitArgs struct {
	Name module.Ignored `salt:"name"`
	_    module.Ignored `salt:"**kwargs"`
}

// wait is module.run that makes its calls only when a state that it watches has changed.
func wait(context.Context, *module.Env, waitArgs) (module.Result, error) {
	return module.Unchanged(""), nil
}

type runArgs struct {
	Kwargs   *value.Dict        `salt:"**kwargs"`
	Returner module.Unsupported `salt:"returner,default=None"`
}

// run calls execution functions. Either each argument is a function with its own arguments listed under it,
// or, in the old form, the state's name is the function and the state's arguments are passed to it.
func run(ctx context.Context, env *module.Env, a runArgs) (module.Result, error) {
	keys := slices.DeleteFunc(value.Strings(value.Tuple(a.Kwargs.Keys())), func(key string) bool { return key == "name" })
	calls := slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return key == "sfun" || key == "__reqs__" })
	if len(calls) == 0 || slices.ContainsFunc(calls, func(key string) bool { return !strings.Contains(key, ".") }) {
		return runOldForm(ctx, env, a.Kwargs)
	}
	result, err := runCalls(ctx, env, calls, a.Kwargs)
	return result.With("name", keys), err
}

// functionOf drops the ":label" that lets a state call one function twice.
func functionOf(call string) string {
	function, _, _ := strings.Cut(call, ":")
	return function
}

func runCalls(ctx context.Context, env *module.Env, calls []string, argsByCall *value.Dict) (module.Result, error) {
	if result, final := preview(env, calls); final {
		return result, nil
	}
	changes := value.NewDict()
	var failures, successes []string
	for _, call := range calls {
		returned, err := callListed(ctx, env, functionOf(call), value.Listify(argsByCall.Get(call)))
		switch {
		case err != nil:
			failures = append(failures, fmt.Sprintf("'%s' failed: %s", call, err))
		case returned == value.False:
			failures = append(failures, fmt.Sprintf("'%s': False", call))
		case !succeeded(returned):
			failures = append(failures, fmt.Sprintf("'%s' failed: %s", call, summary(returned, "(error message N/A)")))
		default:
			successes = append(successes, call+": "+summary(returned, "Success"))
			changes.Set(call, returned)
		}
		if kind := module.KindOf(err); err != nil && kind != module.InvalidCall && kind != module.BadArguments {
			// A later call may count on this one.
			return module.Failed("An exception occurred in this state: " + err.Error() + "\n").WithChanges(changes), nil
		}
	}
	comment := strings.Join(append(failures, successes...), ", ")
	if len(failures) > 0 {
		return module.Failed(comment).WithChanges(changes), nil
	}
	return module.Changed(comment, changes), nil
}

// preview returns the final result if this is a dry run or a function is missing.
func preview(env *module.Env, calls []string) (result module.Result, final bool) {
	var missing, pending, sentences []string
	var advice string
	for _, call := range calls {
		function := functionOf(call)
		_, err := env.Functions.Lookup(env, function)
		if unavailable, ok := errors.AsType[*module.NotAvailableError](err); ok {
			missing, advice = append(missing, function), cmp.Or(advice, unavailable.Advice)
		} else if env.Test {
			pending = append(pending, function)
		}
	}
	result.Outcome = module.WouldChange
	if len(missing) > 0 {
		result.Outcome = module.Failure
		sentences = append(sentences, fmt.Sprintf("Unavailable function%s: %s.", plural(missing), strings.Join(missing, ", ")))
	}
	if advice != "" {
		sentences = append(sentences, advice)
	}
	if len(pending) > 0 {
		sentences = append(sentences, fmt.Sprintf("Function%s %s to be executed.", plural(pending), strings.Join(pending, ", ")))
	}
	result.Comment = strings.Join(sentences, " ")
	return result, len(sentences) > 0
}

func plural(items []string) string {
	if len(items) > 1 {
		return "s"
	}
	return ""
}

// callListed calls a function with a list in which dicts are keywords and all else is positional.
func callListed(ctx context.Context, env *module.Env, function string, listed []value.Value) (value.Value, error) {
	fn, err := env.Functions.Lookup(env, function)
	if err != nil {
		return nil, err
	}
	args := module.ArgsOf()
	for _, item := range listed {
		keywords, isDict := item.(*value.Dict)
		if !isDict {
			args.Positional = append(args.Positional, item)
		}
		for key, content := range keywords.Fields() {
			if !args.Keywords.Has(key) {
				args.Keywords.Set(key, content)
			}
		}
	}

	// As in Salt, required arguments given by keyword follow the positional ones, wherever those belong.
	var missing []string
	for i, param := range fn.Signature().Positional() {
		switch {
		case !param.Required:
		case args.Keywords.Has(param.Name) && len(missing) == 0:
			args.Positional = append(args.Positional, args.Keywords.Delete(param.Name))
		case i >= len(args.Positional) && !args.Keywords.Has(param.Name):
			missing = append(missing, param.Name)
		}
	}
	if len(missing) > 0 {
		return nil, module.Invalidf("Missing arguments: %s", strings.Join(missing, ", "))
	}
	return fn.Call(ctx, env, args)
}

// summary returns the text of a return, or for a dict its comment.
func summary(returned value.Value, withoutComment string) string {
	d, isDict := returned.(*value.Dict)
	switch {
	case !isDict:
		return value.String(returned)
	case d.Has("comment"):
		return value.String(d.Get("comment"))
	}
	return withoutComment
}

// succeeded is false for False, and for a dict with a false "result" or a "retcode" other than 0 at any depth.
func succeeded(returned value.Value) bool {
	d, _ := returned.(*value.Dict)
	if returned == value.False || d.Get("result") == value.False || (d.Has("retcode") && !value.Equal(d.Get("retcode"), value.Int(0))) {
		return false
	}
	for _, content := range d.All() {
		if inner, ok := content.(*value.Dict); ok && !succeeded(inner) {
			return false
		}
	}
	return true
}
