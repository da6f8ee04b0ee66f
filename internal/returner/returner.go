// Package returner hands a job's return to places other than the master.
package returner

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"runtime"
	"slices"
	"strings"

	"pinch/internal/config"
	"pinch/internal/module"
	"pinch/internal/pybridge"
	"pinch/internal/value"
)

type sendFunc = func(ctx context.Context, env *module.Env, ret *value.Dict) error

type builtIn struct {
	name string
	send sendFunc
}

func builtIns() []builtIn {
	all := []builtIn{{"local", toConsole}, {"rawfile_json", toFile}, {"splunk", toSplunk}}
	if runtime.GOOS != "windows" {
		all = append(all, builtIn{"syslog", toSyslog})
	}
	return all
}

// Names returns the returners of a job: those that it names, and then those of the setting "return",
// which as in Salt does not cover scheduled jobs.
func Names(cfg *config.Config, publication *value.Dict) []string {
	sources := []value.Value{publication.Get("ret")}
	if !publication.Has("schedule") {
		sources = append(sources, cfg.Get("return"))
	}
	var names []string
	for _, given := range sources {
		if !value.Truth(given) {
			continue
		}
		for name := range strings.SplitSeq(strings.Join(value.Strings(given), ","), ",") {
			if name = strings.TrimSpace(name); name != "" && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

// Run gives the return of env.Job to each of its returners in turn. One that fails or runs out of time is logged.
func Run(ctx context.Context, env *module.Env, load *value.Dict) {
	for _, name := range Names(env.Config, env.Job) {
		if err := runOne(ctx, env, name, payload(env, load)); err != nil {
			env.Log.Error("A returner failed", "returner", name, "error", err)
		}
	}
}

func payload(env *module.Env, load *value.Dict) *value.Dict {
	ret := load.Copy()
	for _, field := range []string{"ret_config", "ret_kwargs"} {
		if env.Job.Has(field) {
			ret.Set(field, env.Job.Get(field))
		}
	}
	ret.Set("jid", env.Job.Get("jid")) // the master may have been asked to pick its own
	ret.Set("id", env.Config.Str("id"))
	return ret
}

// runOne leaves a returner behind at its deadline, since a write to a dead mount cannot be called off.
func runOne(ctx context.Context, env *module.Env, name string, ret *value.Dict) error {
	if limit := env.Config.Seconds("returner_timeout"); limit > 0 {
		var cancel func()
		ctx, cancel = context.WithTimeoutCause(ctx, limit, fmt.Errorf("it did not finish within %s (see the setting returner_timeout)", limit))
		defer cancel()
	}
	send, isCustom, err := find(env, name)
	if err != nil {
		return err
	}
	ended := make(chan error, 1)
	go func() { ended <- send(ctx, env, ret) }()
	select {
	case err = <-ended:
	case <-ctx.Done():
		if err = ctx.Err(); isCustom {
			<-ended // Python is being killed, and the next returner must not be handed to it
		}
	}
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

func find(env *module.Env, name string) (send sendFunc, isCustom bool, err error) {
	if slices.Contains(env.Config.Strings("disable_returners"), name) {
		return nil, false, errors.New("it is listed in disable_returners")
	}
	for _, known := range builtIns() {
		if known.name == name {
			send = known.send
		}
	}
	funcs, reason := customFuncs(env, name, send != nil)
	switch fn := funcs[name+".returner"]; {
	case fn != nil:
		return func(ctx context.Context, env *module.Env, ret *value.Dict) error {
			_, err := fn.Call(ctx, env.WithOwnRetcode(), module.ArgsOf(ret))
			return pybridge.Brief(err)
		}, true, nil
	case send != nil:
		return send, false, nil
	}
	return nil, false, &module.NotAvailableError{Name: name + ".returner", Reason: reason}
}

func customFuncs(env *module.Env, name string, isBuiltIn bool) (map[string]*module.Func, error) {
	if env.Python == nil {
		return nil, nil
	}
	return env.Python.Funcs(env, pybridge.Returners, name, isBuiltIn)
}

// Functions returns the sorted full names of the functions of all returners that work on this host.
func Functions(env *module.Env) []string {
	var names []string
	for _, known := range builtIns() {
		names = append(names, known.name+".returner")
	}
	if env.Python != nil {
		for _, name := range env.Python.Modules(env, pybridge.Returners) {
			funcs, _ := customFuncs(env, name, false)
			names = slices.AppendSeq(names, maps.Keys(funcs))
		}
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(function string) bool {
		name, _, _ := strings.Cut(function, ".")
		return slices.Contains(env.Config.Strings("disable_returners"), name)
	})
}

// toConsole prints the return. Of a worker's streams, only standard error leads to the daemon's console.
func toConsole(_ context.Context, env *module.Env, ret *value.Dict) error {
	console := os.Stderr
	if env.Config.Bool("caller") {
		console = os.Stdout
	}
	_, err := fmt.Fprintln(console, value.Repr(ret))
	return err
}
