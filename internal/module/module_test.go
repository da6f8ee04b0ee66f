package module

import (
	"context"
	"errors"
	"testing"

	"pinch/internal/config"
	"pinch/internal/value"
)

type sharedArgs struct {
	Mode string `salt:"mode,default='0644'"`
}

type echoArgs struct {
	Name string `salt:"name"`
	sharedArgs
	Count   *int        `salt:"count,default=None"`
	Default value.Value `salt:"default,optional"`
	_       Unsupported `salt:"owner,default=None"`
}

func echo(_ context.Context, _ *Env, a echoArgs) (value.Value, error) {
	return value.ListOf(a.Name, a.Mode, a.Count, a.Default == nil), nil
}

type gatherArgs struct {
	Rest   []value.Value `salt:"*args"`
	Kwargs *value.Dict   `salt:"**kwargs"`
	Quiet  bool          `salt:"quiet,default=False"`
}

func gather(_ context.Context, _ *Env, a gatherArgs) (value.Value, error) {
	return value.ListOf(a.Rest, a.Kwargs, a.Quiet), nil
}

func pending(context.Context, *Env, echoArgs) (Result, error) { return Pending("soon", nil), nil }

func testEnv() *Env {
	funcs := func() []Func { return []Func{Def("echo", echo), Def("gather", gather), DefState("pending", pending)} }
	return NewEnv(config.FromDict(value.NewDict()), []Provider{
		{Name: "demo", Funcs: funcs},
		{Name: "absent", Funcs: funcs, Available: func(*Env) error { return errors.New("no such tool") }},
	}, nil)
}

func TestCallsBindAsInPython(t *testing.T) {
	for _, c := range []struct {
		function string
		args     []any
		want     string
	}{
		{"demo.echo", []any{"a"}, `['a', '0644', None, True]`},
		{"demo.echo", []any{1, 644, " 3", nil}, `['1', '644', 3, False]`},
		{"demo.echo", []any{Kw("name", "a", "owner", nil)}, `['a', '0644', None, True]`},
		{"demo.gather", []any{1, 2, Kw("x", 3, "quiet", "yes")}, `[[1, 2], {'x': 3}, True]`},
		{"demo.pending", []any{"a"}, `{'name': 'a', 'changes': {}, 'result': None, 'comment': 'soon'}`},
		{"demo.echo", nil, `echo() missing 1 required positional argument: 'name'`},
		{"demo.echo", []any{1, 2, 3, 4, 5, 6}, `echo() takes from 1 to 5 positional arguments but 6 were given`},
		{"demo.echo", []any{"a", Kw("name", "b")}, `echo() got multiple values for argument 'name'`},
		{"demo.echo", []any{"a", Kw("x", 1)}, `echo() got an unexpected keyword argument 'x'`},
		{"demo.echo", []any{"a", Kw("count", "many")}, `argument 'count' must be an integer, not str`},
		{"demo.echo", []any{"a", Kw("owner", "bob")}, `Pinch does not support the argument 'owner'`},
		{"demo.nothing", nil, `'demo.nothing' is not available.`},
		{"absent.echo", nil, `'absent' __virtual__ returned False: no such tool`},
	} {
		ret, err := testEnv().Call(t.Context(), c.function, c.args...)
		got := value.Repr(ret)
		if err != nil {
			got = err.Error()
		}
		if got != c.want {
			t.Errorf("%s%v:\n got %s\nwant %s", c.function, c.args, got, c.want)
		}
	}
}
