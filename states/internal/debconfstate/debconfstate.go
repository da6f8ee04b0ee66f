// Package debconfstate is Salt's debconf state module.
package debconfstate

import (
	"context"
	"strconv"

	"pinch/internal/module"
	"pinch/internal/systool"
	"pinch/internal/value"
)

// Funcs lists the module's functions.
func Funcs() []module.Func {
	return []module.Func{
		module.DefState("set", set),
		module.DefState("set_file", setFile),
	}
}

type fileArgs struct {
	Name     string      `salt:"name"`
	Source   string      `salt:"source"`
	Template string      `salt:"template,default=None"`
	Context  value.Value `salt:"context,default=None"`
	Defaults value.Value `salt:"defaults,default=None"`
	Kwargs   *value.Dict `salt:"**kwargs"`
}

func isDictOrNone(v value.Value) bool {
	_, isDict := v.(*value.Dict)
	return isDict || value.IsNone(v)
}

// setFile sets the answers in a file of selections. It does so on every run, and reports no changes.
func setFile(ctx context.Context, env *module.Env, a fileArgs) (module.Result, error) {
	switch {
	case !isDictOrNone(a.Context):
		return module.Failed("Context must be formed as a dict"), nil
	case !isDictOrNone(a.Defaults):
		return module.Failed("Defaults must be formed as a dict"), nil
	case env.Test:
		return module.Pending("Debconf selections would have been set.", nil), nil
	}
	function, args := "debconf.set_file", []any{a.Source}
	if a.Template != "" {
		function, args = "debconf.set_template", []any{a.Source, a.Template, a.Context, a.Defaults}
	}
	if done, err := systool.CallTrue(ctx, env, function, append(args, module.Kwargs{Dict: a.Kwargs})...); !done || err != nil {
		return module.Failed("Unable to set debconf selections from file."), err
	}
	return module.Changed("Debconf selections were set.", nil), nil
}

type setArgs struct {
	Name string         `salt:"name"`
	Data *value.Dict    `salt:"data"`
	_    module.Ignored `salt:"**kwargs"`
}

type answer struct{ question, kind, text string }

func (a answer) shown() string {
	if a.kind == "password" {
		return "(password hidden)"
	}
	return a.text
}

func answersIn(data *value.Dict) ([]answer, error) {
	var answers []answer
	for question, content := range data.Fields() {
		fields, _ := content.(*value.Dict)
		if !fields.Has("type") || !fields.Has("value") {
			return nil, module.Invalidf("The answer to %s needs a type and a value", question)
		}
		a := answer{question, fields.GetStr("type"), value.String(fields.Get("value"))}
		if a.kind == "boolean" {
			a.text = strconv.FormatBool(fields.GetBool("value"))
		}
		answers = append(answers, a)
	}
	return answers, nil
}

// set makes sure that a package's questions have the answers in data, which maps each to its type and value.
func set(ctx context.Context, env *module.Env, a setArgs) (module.Result, error) {
	answers, err := answersIn(a.Data)
	if err != nil {
		return module.Failed(err.Error()), nil
	}
	current, err := env.Call(ctx, "debconf.show", a.Name)
	if err != nil {
		return module.Result{}, err
	}
	result := module.Changed("", value.NewDict())
	for _, wanted := range answers {
		switch {
		case value.Contains(value.Listify(current), value.ListOf(wanted.question, wanted.kind, wanted.text)):
			if result.Comment == "" {
				result.Comment = "Unchanged answers: "
			}
			result.Comment += wanted.question + " "
		case env.Test:
			result.Outcome = module.WouldChange
			result.Changes.Set(wanted.question, "New value: "+wanted.shown())
		default:
			done, err := systool.CallTrue(ctx, env, "debconf.set", a.Name, wanted.question, wanted.kind, wanted.text)
			if err != nil {
				return module.Failed(err.Error()).WithChanges(result.Changes), nil
			}
			result.Changes.Set(wanted.question, wanted.shown())
			if !done {
				result.Outcome, result.Comment = module.Failure, "Some settings failed to be applied."
				result.Changes.Set(wanted.question, "Failed to set!")
			}
		}
	}
	if result.Changes.Len() == 0 {
		return module.Unchanged("All specified answers are already set"), nil
	}
	return result, nil
}
