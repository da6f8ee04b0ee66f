package statemod

import (
	"context"
	"fmt"
	"os"
	"strings"

	"pinch/internal/module"
	"pinch/internal/render"
	"pinch/internal/state/compile"
	"pinch/internal/state/run"
	"pinch/internal/value"
)

type singleArgs struct {
	Fun    string      `salt:"fun"`
	Name   value.Value `salt:"name"`
	Test   value.Value `salt:"test,default=None"`
	Queue  value.Value `salt:"queue,default=None"`
	Kwargs *value.Dict `salt:"**kwargs"`
}

// single runs one state function with the given arguments.
func single(ctx context.Context, env *module.Env, a singleArgs) (value.Value, error) {
	parts := strings.Split(a.Fun, ".")
	if len(parts) < 2 {
		env.SetRetcode(codeCompileError)
		return value.Str("Invalid function passed"), nil
	}
	chunk := a.Kwargs.Copy()
	for _, key := range []string{"concurrent", "localconfig", "mock", "pillar", "pillar_enc", "pillarenv"} {
		chunk.Delete(key) // meant for the run, and not for the state
	}
	chunk.Update(value.DictOf("state", parts[0], "fun", parts[1], "__id__", a.Name, "name", a.Name))
	set := settings{test: a.Test, queue: a.Queue, kwargs: a.Kwargs, withoutTree: true}
	return runLow(ctx, env, set, chunk, func(results *value.Dict) value.Value { return results })
}

type lowArgs struct {
	Data   *value.Dict `salt:"data"`
	Queue  value.Value `salt:"queue,default=None"`
	Kwargs *value.Dict `salt:"**kwargs"`
}

// low runs one low chunk, and returns its result without a tag.
func low(ctx context.Context, env *module.Env, a lowArgs) (value.Value, error) {
	chunk := a.Data.Copy()
	if !chunk.Has("__id__") {
		chunk.Set("__id__", chunk.Get("name"))
	}
	set := settings{queue: a.Queue, kwargs: a.Kwargs, withoutTree: true}
	return runLow(ctx, env, set, chunk, func(results *value.Dict) value.Value { return results.Get(compile.Tag(chunk)) })
}

func runLow(ctx context.Context, env *module.Env, set settings, chunk *value.Dict, pick func(results *value.Dict) value.Value) (value.Value, error) {
	return inSession(ctx, env, set, func(s *session) (value.Value, error) {
		if problems := run.Verify(s.env, chunk); len(problems) > 0 {
			return s.refuse(problems)
		}
		runner, err := s.newRunner()
		if err != nil {
			return nil, err
		}
		return pick(s.finish(value.DictOf(compile.Tag(chunk), runner.Single(ctx, chunk)), nil)), nil
	})
}

type highArgs struct {
	Data   *value.Dict `salt:"data"`
	Test   value.Value `salt:"test,default=None"`
	Queue  value.Value `salt:"queue,default=None"`
	Kwargs *value.Dict `salt:"**kwargs"`
}

// high runs high data, such as state.show_sls returns.
func high(ctx context.Context, env *module.Env, a highArgs) (value.Value, error) {
	set := settings{test: a.Test, queue: a.Queue, kwargs: a.Kwargs, withoutTree: true}
	return inSession(ctx, env, set, func(s *session) (value.Value, error) {
		return s.runHigh(ctx, a.Data.Copy().DeepCopy())
	})
}

type templateArgs struct {
	Template string      `salt:"tem"`
	Queue    value.Value `salt:"queue,default=None"`
	Kwargs   *value.Dict `salt:"**kwargs"`
}

// template runs an SLS file that is on the minion's own disk.
func template(ctx context.Context, env *module.Env, a templateArgs) (value.Value, error) {
	set := settings{queue: a.Queue, kwargs: a.Kwargs, raisesPillarErrors: true}
	return inSession(ctx, env, set, func(s *session) (value.Value, error) {
		path := strings.TrimSuffix(a.Template, ".sls") + ".sls"
		text, err := os.ReadFile(path)
		if os.IsNotExist(err) {
			return s.refuse([]string{fmt.Sprintf("Specified SLS %s on local filesystem cannot be found.", path)})
		}
		if err != nil {
			return nil, err
		}
		high, problems := s.tree.HighOf(ctx, render.Source{Text: text, Path: path, SLS: path, Saltenv: s.env.DefaultSaltenv()})
		if len(problems) > 0 {
			return s.refuse(problems)
		}
		return s.runHigh(ctx, high)
	})
}

// templateStr runs the text of an SLS file. As in Salt, its states run in the order of their names, not as written.
func templateStr(ctx context.Context, env *module.Env, a templateArgs) (value.Value, error) {
	return inSession(ctx, env, settings{queue: a.Queue, kwargs: a.Kwargs, withoutTree: true}, func(s *session) (value.Value, error) {
		s.env.Config = s.env.Config.With(value.DictOf("state_auto_order", false))
		src := render.Source{Text: []byte(a.Template), SLS: "<template-str>", Saltenv: s.env.DefaultSaltenv()}
		high, problems := s.tree.HighOf(ctx, src)
		if len(problems) > 0 {
			return s.refuse(problems)
		}
		for id := range high.Fields() {
			if body := high.GetDict(id); body != nil {
				body.Delete("__sls__")
			}
		}
		return s.runHigh(ctx, high)
	})
}
