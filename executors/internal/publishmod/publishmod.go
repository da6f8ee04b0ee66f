// Package publishmod is Salt's publish module: a minion has the master run a job on others, or a runner.
package publishmod

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"pinch/internal/module"
	"pinch/internal/poll"
	"pinch/internal/value"
	"pinch/internal/yaml"
)

const pollPause = 300 * time.Millisecond

// Funcs lists the module's functions.
func Funcs() []module.Func {
	return []module.Func{
		module.Def("full_data", fullData),
		module.Def("publish", publish),
		module.Def("runner", runner),
	}
}

type jobArgs struct {
	Target     value.Value `salt:"tgt"`
	Function   string      `salt:"fun"`
	Arg        value.Value `salt:"arg,default=None"`
	TargetType string      `salt:"tgt_type,default=glob"`
	Returner   string      `salt:"returner,default="`
	Timeout    float64     `salt:"timeout,default=5"`
}

type publishArgs struct {
	jobArgs
	ViaMaster module.Unsupported `salt:"via_master,default=None"`
}

// publish runs a function on other minions, and returns by id what those that answered in time returned. It is empty if
// the master's peer setting does not allow the call.
func publish(ctx context.Context, env *module.Env, a publishArgs) (value.Value, error) {
	answers, err := run(ctx, env, a.jobArgs, "clean")
	returns := value.NewDict()
	for id := range answers.Fields() {
		returns.Set(id, answers.GetDict(id).Get("ret"))
	}
	return returns, err
}

// fullData is publish.publish with each return under "ret", beside what else the master has stored of it.
func fullData(ctx context.Context, env *module.Env, a jobArgs) (value.Value, error) {
	return run(ctx, env, a, "full")
}

func run(ctx context.Context, env *module.Env, a jobArgs, form string) (*value.Dict, error) {
	if env.Master == nil {
		env.Log.Error("Cannot publish a job without a master")
		return value.NewDict(), nil
	}
	if strings.HasPrefix(a.Function, "publish.") {
		env.Log.Error("Cannot publish a job that itself publishes")
		return value.NewDict(), nil
	}
	answer, err := env.Master.Request(ctx, "minion_pub", value.DictOf(
		"fun", a.Function, "arg", argList(a.Arg), "tgt", a.Target, "tgt_type", a.TargetType, "ret", a.Returner,
		"tmo", a.Timeout, "form", form, "no_parse", env.Config.Strings("no_parse"),
	))
	published, _ := answer.(*value.Dict)
	if err != nil || !published.GetBool("jid") || !published.GetBool("minions") {
		return value.NewDict(), err
	}
	return collect(ctx, env, published, time.Now().Add(time.Duration(a.Timeout*float64(time.Second))))
}

// collect polls the master's job cache until every targeted minion is in it, or the deadline has passed.
func collect(ctx context.Context, env *module.Env, published *value.Dict, deadline time.Time) (*value.Dict, error) {
	for {
		answer, err := env.Master.Request(ctx, "pub_ret", value.DictOf("jid", published.Get("jid")))
		if err != nil {
			return nil, err
		}
		answers, ok := answer.(*value.Dict)
		if !ok {
			return nil, errors.New("the master could not read the job's returns from its cache")
		}
		isMissing := func(id string) bool { return !answers.Has(id) }
		if !slices.ContainsFunc(value.Strings(published.Get("minions")), isMissing) || time.Now().After(deadline) {
			return answers, nil
		}
		if err := poll.Pause(ctx, pollPause); err != nil {
			return nil, err
		}
	}
}

// argList reads text as the command line does, and makes a list of anything that is none.
func argList(arg value.Value) *value.List {
	if text, ok := arg.(value.Str); ok {
		arg = yaml.ParseArg(string(text))
	}
	if items, ok := value.Items(arg); ok || value.IsNone(arg) {
		return value.NewList(items...)
	}
	return value.NewList(arg)
}

type runnerArgs struct {
	Function string      `salt:"fun"`
	Arg      value.Value `salt:"arg,default=None"`
	Timeout  value.Value `salt:"timeout,default=5"`
}

// runner has the master call a runner, and returns its result. It is empty if the master's peer_run setting does not
// allow the call.
func runner(ctx context.Context, env *module.Env, a runnerArgs) (value.Value, error) {
	if env.Master == nil {
		return value.Str("No access to master. If using salt-call with --local, please remove."), nil
	}
	return env.Master.Request(ctx, "minion_runner", value.DictOf(
		"fun", a.Function, "arg", argList(a.Arg), "tmo", a.Timeout, "no_parse", env.Config.Strings("no_parse"),
	))
}
