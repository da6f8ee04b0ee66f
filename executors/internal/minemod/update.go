package minemod

import (
	"cmp"
	"context"
	"strings"

	"pinch/internal/module"
	"pinch/internal/value"
)

// An item says how to get what the mine holds under one name.
type item struct {
	name     string
	function string // "" unless name is an alias
	args     module.Args
	acl      *value.Dict // allow_tgt and allow_tgt_type, where they are set
}

// readItem reads a dictionary of keyword arguments, or a list in which the dictionaries are those.
func readItem(name string, definition value.Value) item {
	it := item{name: name, args: module.ArgsOf(), acl: value.NewDict()}
	parts, _ := value.Items(definition)
	if keywords, ok := definition.(*value.Dict); ok {
		parts = []value.Value{keywords}
	}
	for _, part := range parts {
		if keywords, ok := part.(*value.Dict); ok {
			it.args.Keywords.Update(keywords)
		} else {
			it.args.Positional = append(it.args.Positional, part)
		}
	}
	it.function = it.args.Keywords.GetStr("mine_function")
	it.args.Keywords.Delete("mine_function")
	for _, key := range []string{"allow_tgt", "allow_tgt_type"} {
		if v := it.args.Keywords.Delete(key); value.Truth(v) {
			it.acl.Set(key, v)
		}
	}
	return it
}

// collect returns the item's value in the form that the master stores, or nil if its function fails.
func (it item) collect(ctx context.Context, env *module.Env) value.Value {
	result, err := env.WithOwnRetcode().CallArgs(ctx, cmp.Or(it.function, it.name), it.args)
	if err != nil {
		env.Log.Error("A mine function failed", "name", it.name, "error", err)
		return nil
	}
	if !it.acl.Has("allow_tgt") {
		return result
	}
	wrapped := value.DictOf(dataKey, result, aclKey, 1)
	wrapped.Update(it.acl)
	return wrapped
}

func configured(ctx context.Context, env *module.Env) (*value.Dict, error) {
	setting, err := env.Call(ctx, "config.merge", "mine_functions", value.NewDict())
	definitions, ok := setting.(*value.Dict)
	if err == nil && !ok && value.Truth(setting) {
		err = module.Errorf("mine_functions must be a dictionary, not %s", value.TypeName(setting))
	}
	return definitions.DeepCopy(), err
}

type updateArgs struct {
	Clear     bool        `salt:"clear,default=False"`
	Functions value.Value `salt:"mine_functions,default=None"`
}

// update calls the mine_functions, or the ones given, and puts their results in the mine. One that fails is logged and
// keeps its old value, unless clear drops all old values.
func update(ctx context.Context, env *module.Env, a updateArgs) (_ value.Value, err error) {
	definitions, _ := a.Functions.(*value.Dict)
	if names, isList := value.Items(a.Functions); !value.Truth(a.Functions) {
		definitions, err = configured(ctx, env)
	} else if isList {
		definitions = value.NewDict()
		for _, name := range names {
			definitions.Set(value.String(name), nil)
		}
	}
	if err != nil || definitions.Len() == 0 {
		return nil, err
	}
	results := value.NewDict()
	for name, definition := range definitions.Fields() {
		if result := readItem(name, definition).collect(ctx, env); result != nil {
			results.Set(name, result)
		}
	}
	return put(ctx, env, results, a.Clear)
}

type sendArgs struct {
	Name   string        `salt:"name"`
	Args   []value.Value `salt:"*args"`
	Kwargs *value.Dict   `salt:"**kwargs"`
}

// send calls one function and puts its result in the mine. With mine_function, name is an alias for that function, and
// allow_tgt says which minions may read the result.
func send(ctx context.Context, env *module.Env, a sendArgs) (value.Value, error) {
	keywords := value.NewDict()
	for key, v := range a.Kwargs.Fields() {
		if !strings.HasPrefix(key, "__") {
			keywords.Set(key, v)
		}
	}
	result := readItem(a.Name, value.NewList(append(a.Args, keywords)...)).collect(ctx, env)
	if result == nil {
		return value.False, nil
	}
	return put(ctx, env, value.DictOf(a.Name, result), false)
}

// valid returns those of the mine_functions whose functions exist.
func valid(ctx context.Context, env *module.Env, _ module.NoArgs) (value.Value, error) {
	definitions, err := configured(ctx, env)
	if err != nil || definitions.Len() == 0 {
		return nil, err
	}
	usable := value.NewDict()
	for name, definition := range definitions.Fields() {
		it := readItem(name, definition)
		switch _, isDict := definition.(*value.Dict); {
		case !env.Functions.Has(env, cmp.Or(it.function, name)):
			env.Log.Error("A mine function is not available", "name", name)
		case it.function != "":
			args := value.NewList(it.args.Positional...)
			for key, v := range it.args.Keywords.Fields() {
				args.Append(value.DictOf(key, v))
			}
			usable.Set(name, value.DictOf(it.function, args))
		case isDict:
			usable.Set(name, it.args.Keywords)
		default:
			usable.Set(name, definition)
		}
	}
	return usable, nil
}
