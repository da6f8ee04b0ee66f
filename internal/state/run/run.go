// Package run carries out a plan of states.
//
// One goroutine owns a Runner and the plan. A parallel state gets copies of all that it reads, and hands its
// result back over a channel.
package run

import (
	"context"
	"fmt"

	"pinch/internal/config"
	"pinch/internal/module"
	"pinch/internal/state/compile"
	"pinch/internal/value"
)

// Options are the settings of a run that are not in the configuration.
type Options struct {
	// Mock reports success for each state without calling it.
	Mock bool
	// Pillar compiles the run's pillar again, for reload_pillar.
	Pillar func(context.Context) (*value.Dict, error)
}

// Runner runs the states of one state run. The setting "test" of its Env makes that a dry run.
type Runner struct {
	env       *module.Env
	opts      Options
	dryConfig *config.Config
	// saltWatches keeps the cases in which Salt drops a watch.
	saltWatches bool

	lowstate    []*value.Dict
	results     *value.Dict
	runNumber   int
	tasks       map[*compile.Chunk]*task
	woken       []*task // deferred tasks that may go on
	initialized map[string]bool
	background  background
}

// New returns a Runner, or an error if a setting that it reads is wrong.
func New(env *module.Env, opts Options) (*Runner, error) {
	semantics := env.Config.Str("requisite_semantics")
	if semantics != "" && semantics != "pinch" && semantics != "salt" {
		return nil, module.Errorf("requisite_semantics must be 'pinch' or 'salt', not '%s'", semantics)
	}
	return &Runner{
		env:         env,
		opts:        opts,
		dryConfig:   env.Config.With(value.DictOf("test", true)),
		saltWatches: semantics == "salt",
		results:     value.NewDict(),
		tasks:       map[*compile.Chunk]*task{},
		initialized: map[string]bool{},
		background:  newBackground(env.Config.Int("state_max_parallel")),
	}, nil
}

// CompileOptions returns the options with which to compile a plan for env.
func CompileOptions(env *module.Env) compile.Options {
	return compile.Options{
		HasFunction:        func(name string) bool { return env.States.Has(env, name) },
		Aggregate:          env.Config.Get("state_aggregate"),
		DisabledRequisites: env.Config.Strings("disabled_requisites"),
		DisabledFunctions:  value.Strings(env.Grains.Get("state_runs_disabled")),
	}
}

// All runs every state of the plan and then the listeners, and returns the results by tag.
func (r *Runner) All(ctx context.Context, plan *compile.Plan) *value.Dict {
	defer r.forgetPauses()
	r.lowstate = plan.Lows()
	for _, disabled := range plan.Disabled {
		r.reportDisabled(disabled)
	}
	r.runInOrder(ctx, plan.Order)
	r.runListeners(ctx, plan.Order)
	r.runInOrder(ctx, beaconChunks(plan.Order))
	return r.results
}

// ID runs the states of one ID and all that they depend on.
func (r *Runner) ID(ctx context.Context, plan *compile.Plan, id string) *value.Dict {
	defer r.forgetPauses()
	r.lowstate = plan.Lows()
	var chosen []*compile.Chunk
	for _, chunk := range plan.Order {
		if chunk.Low.GetStr("__id__") == id {
			chosen = append(chosen, chunk)
		}
	}
	r.runInOrder(ctx, chosen)
	return r.results
}

// Single runs one low chunk without regard to requisites, and returns its result.
func (r *Runner) Single(ctx context.Context, low *value.Dict) *value.Dict {
	r.initModule(ctx, low)
	result := r.callInForeground(ctx, low)
	takeWatchHints(result)
	return result
}

func (r *Runner) reportDisabled(disabled compile.Disabled) {
	low := disabled.Chunk.Low
	comment := fmt.Sprintf(`The state function "%s" is currently disabled by "%[2]s", to re-enable, run state.enable %[2]s.`,
		compile.Function(low), disabled.Pattern)
	r.results.Set(disabled.Chunk.Tag, value.DictOf("changes", value.NewDict(), "result", false, "comment", comment,
		"__run_num__", r.nextRunNumber(), "__sls__", low.Get("__sls__")))
}

func (r *Runner) nextRunNumber() int {
	r.runNumber++
	return r.runNumber - 1
}

// envFor returns the Env in which the functions of one low chunk run.
func (r *Runner) envFor(low *value.Dict) *module.Env {
	env := r.env.WithOwnRetcode()
	if low.GetBool("__prereq__") {
		env.Config = r.dryConfig
	}
	env.Test = env.Config.Bool("test")
	env.Saltenv = r.saltenvOf(low)
	env.Low, env.RunAs = low, low.GetStr("runas")
	env.Lowstate, env.Running = r.lowstate, r.results
	return env
}

func (r *Runner) saltenvOf(low *value.Dict) string {
	if saltenv := low.GetStr("saltenv"); saltenv != "" && !r.env.Config.Bool("lock_saltenv") {
		return saltenv
	}
	if saltenv := low.GetStr("__env__"); saltenv != "" {
		return saltenv
	}
	return "base"
}
