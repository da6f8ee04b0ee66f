package statemod

import (
	"cmp"
	"context"
	"os"

	"pinch/internal/module"
	"pinch/internal/value"
)

func requestFile(env *module.Env) string { return cachePath(env, "req_state.p") }

func readRequests(env *module.Env) (*value.Dict, error) {
	requests, err := readStored(requestFile(env))
	return requests.Copy(), err
}

// request makes a dry run of state.apply, and stores it for state.run_request to carry out.
func request(ctx context.Context, env *module.Env, a applyArgs) (value.Value, error) {
	a.Kwargs.Set("test", true)
	ret, err := apply(ctx, env, a)
	if err != nil {
		return nil, err
	}
	requests, err := readRequests(env)
	if err != nil {
		return nil, err
	}
	requests.Set(cmp.Or(a.Kwargs.GetStr("name"), "default"), value.DictOf("test_run", ret, "mods", a.Mods, "kwargs", a.Kwargs))
	return ret, writePrivate(requestFile(env), requests)
}

type requestNameArgs struct {
	Name string `salt:"name,default=None"`
}

// checkRequest returns the stored requests, or the one with the given name.
func checkRequest(_ context.Context, env *module.Env, a requestNameArgs) (value.Value, error) {
	requests, err := readRequests(env)
	switch {
	case err != nil || a.Name == "" || requests.Len() == 0:
		return requests, err
	case !requests.Has(a.Name):
		return nil, module.Errorf("There is no state request named '%s'", a.Name)
	}
	return requests.Get(a.Name), nil
}

// clearRequest forgets the stored requests, or the one with the given name.
func clearRequest(_ context.Context, env *module.Env, a requestNameArgs) (value.Value, error) {
	if a.Name != "" {
		requests, err := readRequests(env)
		if err != nil {
			return nil, err
		}
		if requests.Len() > 0 && requests.Delete(a.Name) == nil {
			return value.False, nil
		}
		if requests.Len() > 0 {
			return value.True, writePrivate(requestFile(env), requests)
		}
	}
	if err := os.Remove(requestFile(env)); err != nil && !os.IsNotExist(err) {
		return nil, err
	}
	return value.True, nil
}

type runRequestArgs struct {
	Name   string      `salt:"name,default=default"`
	Kwargs *value.Dict `salt:"**kwargs"`
}

// runRequest carries out a stored request, and forgets it.
func runRequest(ctx context.Context, env *module.Env, a runRequestArgs) (value.Value, error) {
	requests, err := readRequests(env)
	stored := requests.GetDict(a.Name)
	if err != nil || stored == nil {
		return value.NewDict(), err
	}
	kwargs := stored.GetDict("kwargs").Copy()
	kwargs.Update(a.Kwargs)
	kwargs.Delete("test")
	ret, err := apply(ctx, env, applyArgs{Mods: stored.Get("mods"), Kwargs: kwargs})
	if err != nil {
		return nil, err
	}
	if _, err := clearRequest(ctx, env, requestNameArgs{a.Name}); err != nil {
		env.Log.Error("Cannot forget a state request that has run", "name", a.Name, "error", err)
	}
	return ret, nil
}
