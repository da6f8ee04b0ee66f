package statemod

import (
	"context"
	"slices"

	"pinch/internal/module"
	"pinch/internal/state/compile"
	"pinch/internal/state/sls"
	"pinch/internal/value"
)

type showSLSArgs struct {
	Mods   value.Value `salt:"mods"`
	Test   value.Value `salt:"test,default=None"`
	Queue  value.Value `salt:"queue,default=None"`
	Kwargs *value.Dict `salt:"**kwargs"`
}

// withSLS renders the named SLS files, and returns what show makes of their high data or else the problems.
func withSLS(ctx context.Context, env *module.Env, a showSLSArgs, show func(*session, *value.Dict) (value.Value, error)) (value.Value, error) {
	set := settings{test: a.Test, queue: a.Queue, kwargs: a.Kwargs, inBase: true, raisesPillarErrors: true}
	set.onlyShows = true
	return inSession(ctx, env, set, func(s *session) (value.Value, error) {
		high, problems := s.renderVerified(ctx, a.Mods)
		if len(problems) > 0 {
			return s.refuse(problems)
		}
		return show(s, high)
	})
}

type compileStep func(*value.Dict, compile.Options) (*compile.Plan, []string)

// showing returns a function that compiles high data with step, and returns a view of the plan or else the problems.
func showing(step compileStep, view func(*compile.Plan) value.Value) func(*session, *value.Dict) (value.Value, error) {
	return func(s *session, high *value.Dict) (value.Value, error) {
		plan, problems := step(high, s.compileOptions())
		if len(problems) > 0 {
			return s.refuse(problems)
		}
		return view(plan), nil
	}
}

func asRendered(_ *session, high *value.Dict) (value.Value, error) { return high, nil }
func asLows(plan *compile.Plan) value.Value                        { return value.Of(plan.Lows()) }
func asDot(plan *compile.Plan) value.Value                         { return value.Str(plan.Dot()) }

// showSLS returns the high data of the named SLS files.
func showSLS(ctx context.Context, env *module.Env, a showSLSArgs) (value.Value, error) {
	return withSLS(ctx, env, a, asRendered)
}

// showLowSLS returns the low chunks of the named SLS files in order.
// As in Salt, it heeds neither extend, exclude nor requisites such as require_in.
func showLowSLS(ctx context.Context, env *module.Env, a showSLSArgs) (value.Value, error) {
	return withSLS(ctx, env, a, showing(compile.Lower, asLows))
}

// graph returns the requisites of the named SLS files as a Graphviz graph.
func graph(ctx context.Context, env *module.Env, a showSLSArgs) (value.Value, error) {
	return withSLS(ctx, env, a, showing(compile.High, asDot))
}

// slsExists reports whether the named SLS files exist and render.
func slsExists(ctx context.Context, env *module.Env, a showSLSArgs) (value.Value, error) {
	ret, err := showSLS(ctx, env, a)
	_, rendered := ret.(*value.Dict)
	return value.Bool(rendered), err
}

type idExistsArgs struct {
	IDs value.Value `salt:"ids"`
	showSLSArgs
}

// idExists reports whether the named SLS files declare all of the IDs.
func idExists(ctx context.Context, env *module.Env, a idExistsArgs) (value.Value, error) {
	return withSLS(ctx, env, a.showSLSArgs, func(_ *session, high *value.Dict) (value.Value, error) {
		return value.Bool(len(slices.DeleteFunc(value.CommaSeparated(a.IDs), high.Has)) == 0), nil
	})
}

type showArgs struct {
	Queue  value.Value `salt:"queue,default=None"`
	Kwargs *value.Dict `salt:"**kwargs"`
}

// withTop returns what show makes of all that the top files assign to this minion, or else the problems.
func withTop(ctx context.Context, env *module.Env, a showArgs, show func(*session, sls.Selection) (value.Value, error)) (value.Value, error) {
	return inSession(ctx, env, settings{queue: a.Queue, kwargs: a.Kwargs, raisesPillarErrors: true, onlyShows: true}, func(s *session) (value.Value, error) {
		top, problems, err := s.tree.Top(ctx)
		if err != nil {
			problems = []string{"Unable to render top file: " + err.Error()}
		}
		if len(problems) > 0 {
			return s.refuse(problems)
		}
		selection, err := s.tree.Matches(ctx, top)
		if err != nil {
			return nil, err
		}
		return show(s, selection)
	})
}

// withHighstate is withSLS for the highstate.
func withHighstate(ctx context.Context, env *module.Env, a showArgs, show func(*session, *value.Dict) (value.Value, error)) (value.Value, error) {
	return withTop(ctx, env, a, func(s *session, selection sls.Selection) (value.Value, error) {
		high, problems := s.tree.High(ctx, selection)
		if len(problems) > 0 {
			return s.refuse(problems)
		}
		return show(s, high)
	})
}

// showTop returns the SLS names that the top files assign to this minion, by environment.
func showTop(ctx context.Context, env *module.Env, a showArgs) (value.Value, error) {
	return withTop(ctx, env, a, func(_ *session, selection sls.Selection) (value.Value, error) {
		byEnv := value.NewDict()
		for _, part := range selection {
			byEnv.Set(part.Saltenv, part.Names)
		}
		return byEnv, nil
	})
}

// showHighstate returns the high data of the highstate.
func showHighstate(ctx context.Context, env *module.Env, a showArgs) (value.Value, error) {
	return withHighstate(ctx, env, a, func(s *session, high *value.Dict) (value.Value, error) {
		if high.Len() == 0 {
			s.caller.SetRetcode(codeStateFailed)
		}
		return high, nil
	})
}

// showLowstate returns the low chunks of the highstate in order.
func showLowstate(ctx context.Context, env *module.Env, a showArgs) (value.Value, error) {
	return withHighstate(ctx, env, a, showing(compile.High, asLows))
}

// graphHighstate returns the requisites of the highstate as a Graphviz graph.
func graphHighstate(ctx context.Context, env *module.Env, a showArgs) (value.Value, error) {
	return withHighstate(ctx, env, a, showing(compile.High, asDot))
}

// showStates returns the SLS names of the highstate in the order in which their first states run.
func showStates(ctx context.Context, env *module.Env, a showArgs) (value.Value, error) {
	return withHighstate(ctx, env, a, showing(compile.High, func(plan *compile.Plan) value.Value {
		names := value.NewDict()
		for _, chunk := range plan.Order {
			names.Set(chunk.Low.GetStr("__sls__"), true)
		}
		return value.NewList(names.Keys()...)
	}))
}

// showStateUsage sorts the SLS files of each environment into those that the top files name for this minion and the rest.
func showStateUsage(ctx context.Context, env *module.Env, a showArgs) (value.Value, error) {
	return withTop(ctx, env, a, func(s *session, selection sls.Selection) (value.Value, error) {
		envs, err := s.tree.Envs(ctx)
		if err != nil {
			return nil, err
		}
		usage := value.NewDict()
		for _, saltenv := range append([]string{"base"}, envs...) {
			all, err := s.tree.States(ctx, saltenv)
			if err != nil {
				return nil, err
			}
			var used, unused []string
			for _, name := range all {
				if slices.Contains(selection.Names(saltenv), name) {
					used = append(used, name)
				} else {
					unused = append(unused, name)
				}
			}
			usage.Set(saltenv, value.DictOf("used", used, "unused", unused,
				"count_all", len(all), "count_used", len(used), "count_unused", len(unused)))
		}
		return usage, nil
	})
}
