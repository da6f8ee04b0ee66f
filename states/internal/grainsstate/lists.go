package grainsstate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"pinch/internal/module"
	"pinch/internal/nested"
	"pinch/internal/value"
)

type listArgs struct {
	Name      string      `salt:"name"`
	Value     value.Value `salt:"value"`
	Delimiter string      `salt:"delimiter,default=:"`
}

func (a listArgs) values() []value.Value {
	if list, ok := a.Value.(*value.List); ok {
		return list.Items
	}
	return []value.Value{a.Value}
}

func (g grain) notAList() module.Result {
	return module.Failedf("Grain %s is not a valid list", g.name)
}

// promisedKey is where a dry run remembers what earlier states would have added to a grain.
type promisedKey struct{ grain string }

// listPresent makes sure that a list grain holds a value, or each of a list of values.
func listPresent(ctx context.Context, env *module.Env, a listArgs) (module.Result, error) {
	return about(env, a.Name, a.Delimiter, func(g grain) (module.Result, error) {
		held, isList := value.Items(g.current)
		if !isList && value.Truth(g.current) {
			return g.notAList(), nil
		}
		var promised []value.Value
		if earlier, ok := env.Memo.Load(promisedKey{g.name}); ok && env.Test {
			promised = earlier.([]value.Value)
		}
		known, missing := sortOut(a.values(), slices.Concat(held, promised))
		if len(missing) == 0 && len(held) > 0 {
			return module.Unchanged(fmt.Sprintf("Value %s is already in grain %s (or pending)", value.String(a.Value), g.name)), nil
		} else if len(missing) == 0 {
			return module.Unchanged(fmt.Sprintf("Value %s is already pending in grain %s", value.String(a.Value), g.name)), nil
		}
		addition := a.Value
		if _, several := addition.(*value.List); several {
			addition = value.NewList(missing...)
		}
		if env.Test {
			env.Memo.Store(promisedKey{g.name}, slices.Concat(promised, missing))
			return g.promiseAddition(addition), nil
		}
		return g.add(ctx, env, addition, known)
	})
}

func sortOut(values, held []value.Value) (known, missing []value.Value) {
	for _, v := range values {
		if value.Contains(held, v) || value.Contains(missing, v) {
			known = append(known, v)
		} else {
			missing = append(missing, v)
		}
	}
	return known, missing
}

func (g grain) promiseAddition(addition value.Value) module.Result {
	if value.Truth(g.current) {
		comment := fmt.Sprintf("Value %s is set to be appended to grain %s", value.String(addition), g.name)
		return module.Pending(comment, value.DictOf("new", g.current))
	}
	if g.current == nil {
		g.current = value.Str("")
	}
	return module.Pending(fmt.Sprintf("Grain %s is set to be added", g.name), value.DictOf("new", g.current))
}

func (g grain) add(ctx context.Context, env *module.Env, addition value.Value, known []value.Value) (module.Result, error) {
	// A grain that grains.absent has set to None counts as an empty list.
	stored, err := env.Call(ctx, "grains.append", g.name, addition, module.Kw("convert", value.IsNone(g.current)))
	if err != nil {
		return module.Result{}, err
	}
	held, _ := value.Items(nested.Get(env.Grains, g.name, nested.Delimiter))
	if _, missing := sortOut(listArgs{Value: addition}.values(), held); len(missing) > 0 {
		return module.Failedf("Failed append value %s to grain %s", value.String(addition), g.name), nil
	}
	comment := fmt.Sprintf("Append value %s to grain %s", value.String(addition), g.name)
	if len(known) > 0 {
		comment = fmt.Sprintf("Removed value %s from update due to value found in \"%s\" (or pending).\n%s",
			value.Repr(value.NewList(known...)), g.name, comment)
	}
	return module.Changed(comment, value.DictOf("new", stored)), nil
}

// listAbsent makes sure that a list grain lacks a value, or each of a list of values.
func listAbsent(ctx context.Context, env *module.Env, a listArgs) (module.Result, error) {
	return about(env, a.Name, a.Delimiter, func(g grain) (module.Result, error) {
		held, isList := value.Items(g.current)
		if !value.Truth(g.current) {
			return module.Unchanged(fmt.Sprintf("Grain %s does not exist", g.name)), nil
		} else if !isList {
			return g.notAList(), nil
		}
		var comments []string
		var deleted []value.Value
		for _, v := range a.values() {
			comment := "Value %s is absent from grain %s"
			if value.Contains(held, v) && !value.Contains(deleted, v) {
				deleted, comment = append(deleted, v), "Value %s in grain %s is set to be deleted"
				if !env.Test {
					if _, err := env.Call(ctx, "grains.remove", g.name, v); err != nil {
						return module.Result{}, err
					}
					comment = "Value %s was deleted from grain %s"
				}
			}
			comments = append(comments, fmt.Sprintf(comment, value.String(v), g.name))
		}
		switch comment := strings.Join(comments, "\n"); {
		case len(deleted) == 0:
			return module.Unchanged(comment), nil
		case env.Test:
			return module.Pending(comment, value.DictOf("deleted", deleted)), nil
		default:
			return module.Changed(comment, value.DictOf("deleted", deleted)), nil
		}
	})
}

type appendArgs struct {
	Name      string      `salt:"name"`
	Value     value.Value `salt:"value"`
	Convert   bool        `salt:"convert,default=False"`
	Delimiter string      `salt:"delimiter,default=:"`
}

// appendValue adds a value to a list grain that exists. With convert, a grain of another type becomes a list.
func appendValue(ctx context.Context, env *module.Env, a appendArgs) (module.Result, error) {
	return about(env, a.Name, a.Delimiter, func(g grain) (module.Result, error) {
		text, changes := value.String(a.Value), value.DictOf("added", a.Value)
		held, isList := value.Items(g.current)
		switch {
		case g.current == nil:
			return module.Failedf("Grain %s does not exist", g.name), nil
		case !isList && !a.Convert:
			return g.notAList(), nil
		case value.Contains(held, a.Value):
			return module.Unchanged(fmt.Sprintf("Value %s is already in the list for grain %s", text, g.name)), nil
		case env.Test && isList:
			return module.Pending(fmt.Sprintf("Value %s in grain %s is set to be added", text, g.name), changes), nil
		case env.Test:
			return module.Pending(fmt.Sprintf("Grain %s is set to be converted to list and value %s will be added", g.name, text), changes), nil
		}
		addition := a.Value
		if !isList {
			addition = value.NewList(a.Value)
		}
		_, err := env.Call(ctx, "grains.append", g.name, addition, module.Kw("convert", true))
		return module.Changed(fmt.Sprintf("Value %s was added to grain %s", text, g.name), changes), err
	})
}
