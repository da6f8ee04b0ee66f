package statemod

import (
	"context"
	"fmt"
	"slices"

	"pinch/internal/module"
	"pinch/internal/state/compile"
	"pinch/internal/state/sls"
	"pinch/internal/value"
)

type applyArgs struct {
	Mods   value.Value `salt:"mods,default=None"`
	Kwargs *value.Dict `salt:"**kwargs"`
}

// apply runs the named SLS files, or the highstate if none are named.
func apply(ctx context.Context, env *module.Env, a applyArgs) (value.Value, error) {
	if value.Truth(a.Mods) {
		return env.Call(ctx, "state.sls", a.Mods, module.Kwargs{Dict: a.Kwargs})
	}
	return env.Call(ctx, "state.highstate", module.Kwargs{Dict: a.Kwargs})
}

type dryRunArgs struct {
	Args   []value.Value `salt:"*args"`
	Kwargs *value.Dict   `salt:"**kwargs"`
}

// dryRun is state.apply with test=True.
func dryRun(ctx context.Context, env *module.Env, a dryRunArgs) (value.Value, error) {
	a.Kwargs.Set("test", true)
	return env.CallArgs(ctx, "state.apply", module.Args{Positional: a.Args, Keywords: a.Kwargs})
}

type slsArgs struct {
	Mods        value.Value `salt:"mods"`
	Test        value.Value `salt:"test,default=None"`
	Exclude     value.Value `salt:"exclude,default=None"`
	Queue       value.Value `salt:"queue,default=None"`
	SyncMods    value.Value `salt:"sync_mods,default=None"`
	StateEvents value.Value `salt:"state_events,default=None"`
	Kwargs      *value.Dict `salt:"**kwargs"`
}

// applySLS runs the named SLS files and all that they include.
func applySLS(ctx context.Context, env *module.Env, a slsArgs) (value.Value, error) {
	set := settings{test: a.Test, queue: a.Queue, stateEvents: a.StateEvents, kwargs: a.Kwargs, inBase: true}
	return inSession(ctx, env, set, func(s *session) (value.Value, error) {
		if problems := disabledSLS(env, value.CommaSeparated(a.Mods)); len(problems) > 0 {
			return s.refuse(problems)
		}
		if err := s.syncModules(ctx, a.SyncMods); err != nil {
			return nil, err
		}
		high, cached := s.cachedHigh()
		if !cached {
			var problems []string
			if high, problems = s.renderSLS(ctx, a.Mods); len(problems) > 0 {
				return s.refuse(problems)
			}
			addExclusions(high, a.Exclude)
			s.save(s.highCacheName(), high)
		}
		ret, err := s.runHigh(ctx, high)
		if err != nil {
			return nil, err
		}
		ret = s.terse(ctx, ret)
		s.save("sls.p", ret)
		return ret, nil
	})
}

func (s *session) renderSLS(ctx context.Context, mods value.Value) (*value.Dict, []string) {
	return s.tree.High(ctx, sls.Selection{{Saltenv: s.env.Config.Str("saltenv"), Names: value.CommaSeparated(mods)}})
}

func (s *session) syncModules(ctx context.Context, wanted value.Value) error {
	kinds := value.CommaSeparated(wanted)
	if wanted == value.True || slices.Contains(kinds, "all") {
		kinds = []string{"all"}
	}
	for _, kind := range kinds {
		if !s.env.Functions.HasOwn(s.env, "saltutil.sync_"+kind) {
			s.env.Log.Warn("Ignoring an invalid type of custom module", "type", kind)
		} else if _, err := s.env.Call(ctx, "saltutil.sync_"+kind, module.Kw("saltenv", s.env.Config.Str("saltenv"))); err != nil {
			return err
		}
	}
	return nil
}

func addExclusions(high *value.Dict, exclude value.Value) {
	if !value.Truth(exclude) {
		return
	}
	added, isList := value.Items(exclude)
	if !isList {
		added = value.Listify(value.Of(value.CommaSeparated(exclude)))
	}
	high.Set("__exclude__", value.NewList(slices.Concat(value.Listify(high.Get("__exclude__")), added)...))
}

type slsIDArgs struct {
	ID          string      `salt:"id_"`
	Mods        value.Value `salt:"mods"`
	Test        value.Value `salt:"test,default=None"`
	Queue       value.Value `salt:"queue,default=None"`
	StateEvents value.Value `salt:"state_events,default=None"`
	Kwargs      *value.Dict `salt:"**kwargs"`
}

// slsID runs the states of one ID in the named SLS files, and their requisites.
// As in Salt, it heeds neither extend nor exclude.
func slsID(ctx context.Context, env *module.Env, a slsIDArgs) (value.Value, error) {
	set := settings{test: a.Test, queue: a.Queue, stateEvents: a.StateEvents, kwargs: a.Kwargs, inBase: true}
	return inSession(ctx, env, set, func(s *session) (value.Value, error) {
		high, problems := s.renderVerified(ctx, a.Mods)
		if problems = append(problems, compile.ReverseRequisites(high, s.compileOptions())...); len(problems) > 0 {
			return s.refuse(problems)
		}
		plan, problems := compile.Lower(high, s.compileOptions())
		if len(problems) > 0 {
			return s.refuse(problems)
		}
		runner, err := s.newRunner()
		if err != nil {
			return nil, err
		}
		results := s.finish(runner.ID(ctx, plan, a.ID), nil)
		if results.Len() == 0 {
			return nil, module.Invalidf("No matches for ID '%s' found in SLS '%s' within saltenv '%s'",
				a.ID, value.String(a.Mods), s.env.Config.Str("saltenv"))
		}
		return results, nil
	})
}

func (s *session) renderVerified(ctx context.Context, mods value.Value) (*value.Dict, []string) {
	high, problems := s.renderSLS(ctx, mods)
	return high, append(problems, compile.Verify(high)...)
}

type highstateArgs struct {
	Test        value.Value `salt:"test,default=None"`
	Queue       value.Value `salt:"queue,default=None"`
	StateEvents value.Value `salt:"state_events,default=None"`
	Kwargs      *value.Dict `salt:"**kwargs"`
}

// highstate runs all that the top files assign to this minion.
func highstate(ctx context.Context, env *module.Env, a highstateArgs) (value.Value, error) {
	if len(disabledSLS(env, []string{"highstate"})) > 0 {
		return value.DictOf("name", "Salt highstate run is disabled. To re-enable, run state.enable highstate",
			"result", "False", "comment", "Disabled"), nil
	}
	set := settings{test: a.Test, queue: a.Queue, stateEvents: a.StateEvents, kwargs: a.Kwargs}
	return inSession(ctx, env, set, func(s *session) (value.Value, error) {
		ret, err := s.runHighstate(ctx)
		return s.terse(ctx, ret), err
	})
}

type topArgs struct {
	TopFile string      `salt:"topfn"`
	Test    value.Value `salt:"test,default=None"`
	Queue   value.Value `salt:"queue,default=None"`
	Kwargs  *value.Dict `salt:"**kwargs"`
}

// top runs the highstate of another top file.
func top(ctx context.Context, env *module.Env, a topArgs) (value.Value, error) {
	return inSession(ctx, env, settings{test: a.Test, queue: a.Queue, kwargs: a.Kwargs}, func(s *session) (value.Value, error) {
		s.env.Config = s.env.Config.With(value.DictOf("state_top", a.TopFile))
		return s.runHighstate(ctx)
	})
}

func (s *session) runHighstate(ctx context.Context) (value.Value, error) {
	if high, cached := s.cachedHigh(); cached {
		return s.runHigh(ctx, high)
	}
	top, problems, err := s.tree.Top(ctx)
	if err != nil {
		return s.noStates("Unable to render top file: " + err.Error()), nil
	}
	selection, err := s.tree.Matches(ctx, top)
	if err != nil {
		return nil, err
	}
	if len(selection) == 0 {
		return s.noStates("No Top file or master_tops data matches found. Please see master log for details."), nil
	}
	if s.kwargs.GetBool("whitelist") {
		selection = selection.Only(value.CommaSeparated(s.kwargs.Get("whitelist")))
	}
	if err := s.syncForHighstate(ctx, selection); err != nil {
		return nil, err
	}

	high, renderProblems := s.tree.High(ctx, selection)
	if problems = append(problems, renderProblems...); len(problems) > 0 {
		return s.refuse(problems)
	}
	addExclusions(high, s.kwargs.Get("exclude"))
	if high.Len() == 0 {
		return s.noStates("No states found for this minion"), nil
	}
	s.save(s.highCacheName(), high)
	return s.runHigh(ctx, high)
}

func (s *session) noStates(comment string) value.Value {
	result := value.DictOf("result", false, "comment", comment, "name", "No States", "changes", value.NewDict(), "__run_num__", 0)
	return s.finish(value.DictOf("no_|-states_|-states_|-None", result), nil)
}

// syncForHighstate fetches the custom modules of the selected environments. New grains may change the pillar.
func (s *session) syncForHighstate(ctx context.Context, selection sls.Selection) error {
	if !s.env.Config.Bool("autoload_dynamic_modules") || !s.env.Functions.HasOwn(s.env, "saltutil.sync_all") || len(selection) == 0 {
		return nil
	}
	var envs []string
	for _, part := range selection {
		envs = append(envs, part.Saltenv)
	}
	synced, err := s.env.Call(ctx, "saltutil.sync_all", envs, module.Kw("refresh", false))
	if err != nil {
		return fmt.Errorf("cannot sync the custom modules: %w", err)
	}
	s.env.Functions.Reload()
	s.env.States.Reload()
	if byKind, _ := synced.(*value.Dict); !byKind.GetBool("grains") {
		return nil
	}
	if err := s.env.Minion.RefreshGrains(ctx, s.env); err != nil {
		return err
	}
	s.env.Pillar, err = s.compilePillar(ctx)
	return err
}
