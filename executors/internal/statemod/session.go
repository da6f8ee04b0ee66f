package statemod

import (
	"context"
	"fmt"
	"strings"
	"time"

	"pinch/internal/metrics"
	"pinch/internal/module"
	"pinch/internal/pillar"
	"pinch/internal/state/compile"
	"pinch/internal/state/run"
	"pinch/internal/state/sls"
	"pinch/internal/value"
	"pinch/internal/yaml"
)

// Salt's return codes for a state run.
const (
	codeCompileError = 1
	codeStateFailed  = 2
	codePillarFailed = 5
)

// maxRunDepth ends a state that applies its own SLS, which the lock lets through. The nested returns still fit in a message.
const maxRunDepth = 50

// settings are what the functions of this module have in common.
type settings struct {
	test, queue, stateEvents value.Value
	kwargs                   *value.Dict

	// inBase makes base the environment if none is named, where otherwise all take part.
	inBase bool
	// withoutTree marks a function that is handed its states. It runs in spite of errors in the pillar.
	withoutTree bool
	// onlyShows marks a function that runs no states.
	onlyShows bool
	// raisesPillarErrors makes errors in the pillar an error, and not the return.
	raisesPillarErrors bool
}

// session is one call that holds the host's turn to run states.
type session struct {
	caller *module.Env
	env    *module.Env // with the run's own configuration and pillar
	kwargs *value.Dict
	tree   *sls.Tree
	pillar module.PillarRequest
}

// inSession waits for the turn to run states, or returns what is in the way. Then it prepares a session for work.
func inSession(ctx context.Context, env *module.Env, set settings, work func(*session) (value.Value, error)) (ret value.Value, err error) {
	if env.RunDepth >= maxRunDepth {
		return nil, module.Errorf("State runs that start state runs exceed the limit of %d levels; does a state apply its own SLS?", maxRunDepth)
	}
	release, conflicts, err := takeTurn(ctx, env, set.queue, set.kwargs.GetBool("concurrent"))
	if err != nil {
		return nil, err
	}
	s := &session{caller: env, env: env.WithOwnRetcode(), kwargs: set.kwargs}
	if len(conflicts) > 0 {
		return s.refuse(conflicts)
	}
	defer release()
	s.env.RunDepth++
	if metrics.Enabled(env.Config) && !set.onlyShows && !set.kwargs.GetBool("mock") && !isDryRun(ctx, env, set) {
		defer func(started time.Time) { metrics.NoteStateRun(env, started, ret) }(time.Now())
	}

	if err := s.configure(ctx, set); err != nil {
		return nil, err
	}
	if err := s.gatherPillar(ctx); err != nil {
		return nil, err
	}
	s.tree = sls.New(s.env)
	problems := value.Strings(s.env.Pillar.Get("_errors"))
	if len(problems) == 0 || set.withoutTree || set.kwargs.GetBool("force") {
		return work(s)
	}
	env.SetRetcode(codePillarFailed)
	if set.raisesPillarErrors {
		return nil, module.Errorf("Pillar failed to render. Additional info follows:\n\n- %s", strings.Join(problems, "\n- "))
	}
	return value.Of(append([]string{"Pillar failed to render with the following messages:"}, problems...)), nil
}

// refuse returns the problems that keep a run from starting.
func (s *session) refuse(problems []string) (value.Value, error) {
	s.caller.SetRetcode(codeCompileError)
	return value.Of(problems), nil
}

func (s *session) configure(ctx context.Context, set settings) error {
	env := s.env
	if path := s.kwargs.GetStr("localconfig"); path != "" {
		content, err := yaml.LoadFile(path)
		if err != nil {
			return fmt.Errorf("cannot read localconfig: %w", err)
		}
		overrides, ok := content.(*value.Dict)
		if !ok && value.Truth(content) {
			return module.Invalidf("localconfig %s does not hold a dictionary", path)
		}
		env.Config = env.Config.With(overrides)
	}
	overrides, err := environments(env, set)
	if err != nil {
		return err
	}
	env.Test = isDryRun(ctx, env, set)
	overrides.Set("test", env.Test)
	if !value.IsNone(set.stateEvents) {
		overrides.Set("state_events", set.stateEvents)
	}
	env.Config = env.Config.With(overrides)
	env.Saltenv, env.Low, env.RunAs = "", nil, ""
	if set.withoutTree {
		return nil
	}
	fromMaster, err := sls.MasterSettings(ctx, env)
	env.Config = env.Config.With(fromMaster)
	return err
}

// environments returns the settings saltenv and pillarenv, where the call changes them.
func environments(env *module.Env, set settings) (*value.Dict, error) {
	overrides := value.NewDict()
	saltenv, configured := set.kwargs.GetStr("saltenv"), env.Config.Str("saltenv")
	switch {
	case saltenv != "" && saltenv != configured && env.Config.Bool("lock_saltenv"):
		return nil, module.Errorf("lock_saltenv is enabled, saltenv cannot be changed")
	case saltenv != "":
		overrides.Set("saltenv", saltenv)
	case configured == "" && set.inBase:
		overrides.Set("saltenv", "base")
	}
	if set.kwargs.Has("pillarenv") || env.Config.Bool("pillarenv_from_saltenv") {
		overrides.Set("pillarenv", nil)
		for _, name := range []string{saltenv, set.kwargs.GetStr("pillarenv")} {
			if name != "" {
				overrides.Set("pillarenv", name)
			}
		}
	}
	return overrides, nil
}

// isDryRun heeds the argument test, or else a test in any case of letters, in the grains, pillar or configuration.
func isDryRun(ctx context.Context, env *module.Env, set settings) bool {
	if !value.IsNone(set.test) {
		return set.test != value.False
	}
	for key, content := range set.kwargs.Fields() {
		if strings.EqualFold(key, "test") && value.IsTrue(content) {
			return true
		}
	}
	if env.Config.Bool("test") {
		return true
	}
	setting, err := env.Call(ctx, "config.get", "test", module.Kw("omit_opts", true))
	return err == nil && setting == value.True
}

// gatherPillar gives the run a fresh pillar. That of salt-call is fresh already.
func (s *session) gatherPillar(ctx context.Context) error {
	override, err := pillar.Override(ctx, s.env, s.kwargs.Get("pillar"), s.kwargs.GetStr("pillar_enc"))
	if err != nil {
		return err
	}
	cfg := s.env.Config
	s.pillar = module.PillarRequest{Saltenv: cfg.Str("saltenv"), Pillarenv: cfg.Str("pillarenv"), Override: override}
	if override.Len() == 0 && cfg.Str("__cli") == "salt-call" && s.pillar.Pillarenv == s.caller.Config.Str("pillarenv") {
		return nil
	}
	s.env.Pillar, err = s.compilePillar(ctx)
	return err
}

func (s *session) compilePillar(ctx context.Context) (*value.Dict, error) {
	return s.env.Minion.CompilePillar(ctx, s.env, s.pillar)
}

func (s *session) compileOptions() compile.Options {
	opts := run.CompileOptions(s.env)
	opts.OrchestrationJID = s.kwargs.Get("orchestration_jid")
	return opts
}

func (s *session) newRunner() (*run.Runner, error) {
	if s.env.Config.Bool("snapper_states") {
		s.env.Log.Error("Running without a snapshot: Pinch does not support snapper_states")
	}
	return run.New(s.env, run.Options{Mock: s.kwargs.GetBool("mock"), Pillar: s.compilePillar})
}

// runHigh compiles and runs high data, and sets the return code.
func (s *session) runHigh(ctx context.Context, high *value.Dict) (value.Value, error) {
	plan, problems := compile.High(high, s.compileOptions())
	if len(problems) > 0 {
		return s.refuse(problems)
	}
	runner, err := s.newRunner()
	if err != nil {
		return nil, err
	}
	return s.finish(runner.All(ctx, plan), plan), nil
}
