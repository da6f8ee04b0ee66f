// Package teststate is Salt's test state module: states that only report, for trying out a tree.
package teststate

import (
	"context"
	"math/rand/v2"
	"strings"

	"pinch/internal/module"
	"pinch/internal/state/compile"
	"pinch/internal/value"
)

// Funcs lists the functions of the module.
func Funcs() []module.Func {
	return []module.Func{
		module.DefState("check_pillar", checkPillar),
		module.DefState("configurable_test_state", configurable),
		module.DefState("fail_with_changes", failWithChanges),
		module.DefState("fail_without_changes", failWithoutChanges),
		module.DefState("mod_watch", modWatch),
		module.DefState("nop", nop),
		module.DefState("show_notification", showNotification),
		module.DefState("succeed_with_changes", succeedWithChanges),
		module.DefState("succeed_without_changes", succeedWithoutChanges),
	}
}

func pretendedChanges() *value.Dict {
	return value.DictOf("testing", value.DictOf("old", "Unchanged", "new", "Something pretended to change"))
}

type nopArgs struct {
	Name module.Ignored `salt:"name"`
	_    module.Ignored `salt:"**kwargs"`
}

// nop does nothing and succeeds. Other states can use it as an anchor for requisites.
func nop(context.Context, *module.Env, nopArgs) (module.Result, error) {
	return module.Unchanged("Success!"), nil
}

type reportArgs struct {
	nopArgs
	Comment value.Value `salt:"comment,optional"`
}

// report lets the argument comment replace the comment of a result.
func (a reportArgs) report(result module.Result) (module.Result, error) {
	if a.Comment != nil {
		result = result.With("comment", a.Comment)
	}
	return result, nil
}

// succeedWithoutChanges succeeds and reports no changes.
func succeedWithoutChanges(_ context.Context, _ *module.Env, a reportArgs) (module.Result, error) {
	return a.report(module.Unchanged("Success!"))
}

// failWithoutChanges fails and reports no changes, in a dry run too.
func failWithoutChanges(_ context.Context, env *module.Env, a reportArgs) (module.Result, error) {
	if env.Test {
		return module.Failed("If we weren't testing, this would be a failure!"), nil
	}
	return a.report(module.Failed("Failure!"))
}

// succeedWithChanges succeeds and reports a made-up change.
func succeedWithChanges(_ context.Context, env *module.Env, a reportArgs) (module.Result, error) {
	if env.Test {
		return module.Pending("If we weren't testing, this would be successful with changes", pretendedChanges()), nil
	}
	return a.report(module.Changed("Success!", pretendedChanges()))
}

// failWithChanges fails and reports a made-up change.
func failWithChanges(_ context.Context, env *module.Env, a reportArgs) (module.Result, error) {
	if env.Test {
		return module.Pending("If we weren't testing, this would be failed with changes", pretendedChanges()), nil
	}
	return a.report(module.Failed("Failure!").WithChanges(pretendedChanges()))
}

type configurableArgs struct {
	Name                 module.Ignored `salt:"name"`
	Changes              value.Value    `salt:"changes,default=True"`
	Result               value.Value    `salt:"result,default=True"`
	Comment              value.Value    `salt:"comment,default="`
	Warnings             value.Value    `salt:"warnings,default=None"`
	AllowTestModeFailure bool           `salt:"allow_test_mode_failure,default=False"`
}

// configurable reports the changes, result, comment and warnings that it is given. The first two may be "Random".
func configurable(_ context.Context, env *module.Env, a configurableArgs) (module.Result, error) {
	changes, err := readChoice("changes", a.Changes)
	if err != nil {
		return module.Result{}, err
	}
	succeeds, err := readChoice("result", a.Result)
	if err != nil {
		return module.Result{}, err
	}

	result := module.Failed("").With("comment", a.Comment)
	if changes {
		result.Changes = pretendedChanges()
	}
	switch {
	case !env.Test && !succeeds, env.Test && a.AllowTestModeFailure && a.Result == value.False:
	case env.Test && a.Changes != value.False:
		result.Outcome = module.WouldChange
	default:
		result.Outcome = module.Success
	}
	if env.Test && !value.Truth(a.Comment) {
		result = result.With("comment", "This is a test")
	}
	switch a.Warnings.(type) {
	case value.NoneType:
		return result, nil
	case value.Str, *value.List:
		return result.With("warnings", value.Listify(a.Warnings)), nil
	}
	return result, module.Invalidf("You have specified the state option 'warnings' with invalid arguments. " +
		"It must be a string or a list of strings")
}

func readChoice(option string, given value.Value) (bool, error) {
	if choice, ok := given.(value.Bool); ok {
		return bool(choice), nil
	}
	if strings.EqualFold(value.String(given), "random") {
		return rand.IntN(2) == 0, nil
	}
	return false, module.Invalidf("You have specified the state option '%s' with invalid arguments. "+
		"It must be either True, False, or 'Random'", option)
}

type notificationArgs struct {
	Name module.Ignored `salt:"name"`
	Text value.Value    `salt:"text,default=None"`
	_    module.Ignored `salt:"**kwargs"`
}

// showNotification succeeds with the text as its comment.
func showNotification(_ context.Context, _ *module.Env, a notificationArgs) (module.Result, error) {
	if !value.Truth(a.Text) {
		return module.Result{}, module.Invalidf("Missing required argument text.")
	}
	return module.Unchanged("").With("comment", a.Text), nil
}

type watchArgs struct {
	Name   module.Ignored `salt:"name"`
	Sfun   module.Ignored `salt:"sfun,default=None"`
	Kwargs *value.Dict    `salt:"**kwargs"`
}

// modWatch reports the watched states that changed, unless the state gives its own result, comment or changes.
func modWatch(_ context.Context, env *module.Env, a watchArgs) (module.Result, error) {
	var changed []string
	for _, item := range value.Listify(a.Kwargs.GetDict("__reqs__").Get("watch")) {
		if low, _ := item.(*value.Dict); env.Running.GetDict(compile.Tag(low)).GetBool("changes") {
			changed = append(changed, low.GetStr("state")+": "+low.GetStr("__id__"))
		}
	}
	result := module.Changed("Watch statement fired.", value.DictOf("Requisites with changes", changed))
	for _, key := range []string{"result", "comment", "changes"} {
		if a.Kwargs.Has(key) {
			result = result.With(key, a.Kwargs.Get(key))
		}
	}
	return result, nil
}
