package pybridge

import (
	"context"
	"errors"
	"fmt"

	"pinch/internal/config"
	"pinch/internal/module"
	"pinch/internal/nested"
	"pinch/internal/value"
	"pinch/internal/version"
	"pinch/internal/yaml"
)

// answer does what Python asks for in the middle of a call.
func (b *Bridge) answer(ctx context.Context, env *module.Env, question *value.Dict) {
	result, err := b.serve(ctx, env, question)
	if err := b.child.send(answerTo(question, result, err)); err != nil {
		_ = b.child.send(answerTo(question, nil, err)) // text can always be encoded
	}
}

func answerTo(question *value.Dict, result value.Value, err error) *value.Dict {
	answer := value.DictOf("ask", question.Get("ask"))
	if err == nil {
		answer.Set("value", result)
		return answer
	}
	exception := "CommandExecutionError"
	switch module.KindOf(err) {
	case module.InvalidCall:
		exception = "SaltInvocationError"
	case module.BadArguments:
		exception = "TypeError"
	case module.CommandNotFound:
		exception = "CommandNotFoundError"
	case module.ExecutionFailed, module.Uncaught:
	}
	if known, ok := errors.AsType[*module.Error](err); ok && known.Info.Len() > 0 {
		answer.Set("info", known.Info)
		err = known.Unwrap()
	}
	answer.Update(value.DictOf("error", err.Error(), "type", exception))
	return answer
}

func (b *Bridge) serve(ctx context.Context, env *module.Env, q *value.Dict) (value.Value, error) {
	table := env.Functions
	if q.GetStr("kind") == string(module.States) {
		table = env.States
	}
	switch q.GetStr("op") {
	case "data":
		return dataOf(env, q.GetStr("name")), nil
	case "find":
		return b.find(env, table, q.GetStr("name")), nil
	case "list":
		var names []string
		for _, name := range table.Modules(env) {
			names = append(names, table.Names(env, name)...)
		}
		return value.Of(names), nil
	case "call":
		return callBack(ctx, env, table, q)
	case "salt":
		return serveSalt(ctx, env, q)
	case "utils":
		return b.utilsFiles(env, q.GetStr("module")), nil
	}
	return serveLibrary(q)
}

func dataOf(env *module.Env, name string) value.Value {
	switch name {
	case "grains":
		return env.Grains
	case "pillar":
		return env.Pillar
	case "low":
		return env.Low.Copy()
	case "running":
		return env.Running.Copy()
	case "lowstate":
		return value.Of(env.Lowstate)
	}
	opts := env.Config.Dict().Copy()
	if env.Low != nil {
		opts.Set("test", env.Test)
	}
	return opts
}

// find tells Python whether a function exists, and where it is if it can call it directly.
func (b *Bridge) find(env *module.Env, table *module.Table, name string) value.Value {
	fn, err := table.Lookup(env, name)
	if err != nil {
		return value.DictOf("missing", true)
	}
	if place, ok := b.current(env).places.Load(fn); ok {
		return place.(*value.Dict)
	}
	return value.NewDict()
}

func callBack(ctx context.Context, env *module.Env, table *module.Table, q *value.Dict) (value.Value, error) {
	fn, err := table.Lookup(env, q.GetStr("name"))
	if err != nil {
		return nil, err
	}
	return fn.Call(ctx, env, module.Args{Positional: value.Listify(q.Get("args")), Keywords: q.GetDict("kwargs")})
}

// utilsFiles returns the files that may hold a module of __utils__, or all for "".
func (b *Bridge) utilsFiles(env *module.Env, name string) value.Value {
	files := b.current(env).files(utilsKind)
	if name != "" {
		files = candidates(files, name, true)
	}
	paths := value.NewList()
	for _, f := range files {
		paths.Append(value.Str(f.path))
	}
	return paths
}

// serveLibrary does the work of those parts of our salt package that Pinch has in Go.
func serveLibrary(q *value.Dict) (value.Value, error) {
	data := q.Get("data")
	switch op := q.GetStr("op"); op {
	case "load_yaml":
		text, _ := value.AsText(q.Get("text"))
		return yaml.Load(text)
	case "dump_yaml":
		indent, _ := value.AsInt(q.Get("indent"))
		width, _ := value.AsInt(q.Get("width"))
		text, err := yaml.Dump(data, yaml.DumpOptions{
			Layout: yaml.LayoutOf(q.Get("flow")), Indent: int(indent), Width: int(width),
			KeepOrder: true, EscapeUnicode: !q.GetBool("unicode"), ExplicitStart: q.GetBool("start"),
		})
		return value.Str(text), err
	case "traverse":
		if found := nested.Lookup(data, q.Get("key"), q.GetStr("delimiter")); found != nil {
			return value.NewList(found), nil
		}
		return value.NewList(), nil
	case "version":
		return value.Str(version.Salt), nil
	case "default":
		return config.Defaults().Get(q.GetStr("name")), nil
	case "is_true":
		return value.Bool(value.IsTrue(data)), nil
	default:
		return nil, fmt.Errorf("Python asked for %q, which Pinch does not know", op)
	}
}
