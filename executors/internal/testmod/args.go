package testmod

import (
	"context"
	"strings"

	"pinch/internal/module"
	"pinch/internal/value"
)

type echoArgs struct {
	Text value.Value `salt:"text"`
}

// echo returns its argument.
func echo(_ context.Context, _ *module.Env, a echoArgs) (value.Value, error) { return a.Text, nil }

type outputterArgs struct {
	Data value.Value `salt:"data"`
}

// outputter returns its argument, for trying out an outputter.
func outputter(_ context.Context, _ *module.Env, a outputterArgs) (value.Value, error) {
	return a.Data, nil
}

type kwargArgs struct {
	Kwargs *value.Dict `salt:"**kwargs"`
}

// kwarg returns its keyword arguments.
func kwarg(_ context.Context, _ *module.Env, a kwargArgs) (value.Value, error) { return a.Kwargs, nil }

type anyArgs struct {
	Args   []value.Value `salt:"*args"`
	Kwargs *value.Dict   `salt:"**kwargs"`
}

// arg returns its arguments as the minion read them.
func arg(_ context.Context, _ *module.Env, a anyArgs) (value.Value, error) {
	return value.DictOf("args", value.Tuple(a.Args), "kwargs", a.Kwargs), nil
}

// argClean returns its arguments, without the keywords that the minion adds.
func argClean(ctx context.Context, env *module.Env, a anyArgs) (value.Value, error) {
	return arg(ctx, env, anyArgs{a.Args, withoutInternal(a.Kwargs)})
}

func withoutInternal(kwargs *value.Dict) *value.Dict {
	for name := range kwargs.Fields() {
		if strings.HasPrefix(name, "__") {
			kwargs.Delete(name)
		}
	}
	return kwargs
}

// argRepr returns its arguments as Python would print them.
func argRepr(_ context.Context, _ *module.Env, a anyArgs) (value.Value, error) {
	return value.DictOf("args", value.Repr(value.Tuple(a.Args)), "kwargs", value.Repr(a.Kwargs)), nil
}

// argType returns the Python type of each argument.
func argType(_ context.Context, _ *module.Env, a anyArgs) (value.Value, error) {
	class := func(v value.Value) value.Value { return value.Str("<class '" + value.TypeName(v) + "'>") }
	args, kwargs := value.NewList(), value.NewDict()
	for _, v := range a.Args {
		args.Append(class(v))
	}
	for name, v := range a.Kwargs.All() {
		kwargs.Store(name, class(v))
	}
	return value.DictOf("args", args, "kwargs", kwargs), nil
}

type crossTestArgs struct {
	Func string        `salt:"func"`
	Args []value.Value `salt:"args,default=None"`
}

// crossTest calls another execution function with a list of arguments.
func crossTest(ctx context.Context, env *module.Env, a crossTestArgs) (value.Value, error) {
	return env.CallArgs(ctx, a.Func, module.Args{Positional: a.Args})
}
