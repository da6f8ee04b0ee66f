package grainsmod

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"pinch/internal/module"
	"pinch/internal/nested"
	"pinch/internal/value"
)

// An edit changes a nested grain in a copy, so that a refusal or a failed write leaves the grains as they were.
type edit struct {
	grains         *value.Dict
	key, delimiter string
}

func newEdit(env *module.Env, key, delimiter string) *edit {
	return &edit{env.Grains.DeepCopy(), key, cmp.Or(delimiter, nested.Delimiter)}
}

func (e *edit) current(fallback value.Value) value.Value {
	return lookup(e.grains, value.Str(e.key), e.delimiter, fallback)
}

// up moves to the parent of the key, and returns the part that it left.
func (e *edit) up() (child string, ok bool) {
	cut := strings.LastIndex(e.key, e.delimiter)
	if cut < 0 {
		return "", false
	}
	e.key, child = e.key[:cut], e.key[cut+len(e.delimiter):]
	return child, true
}

// storeList saves the top-level grain that holds list.
func (e *edit) storeList(ctx context.Context, env *module.Env, list value.Value) (value.Value, error) {
	v := list
	for child, ok := e.up(); ok; child, ok = e.up() {
		parent := e.current(value.NewDict())
		if d, ok := parent.(*value.Dict); ok {
			d.Set(child, v)
		}
		v = parent
	}
	return setval(ctx, env, setvalArgs{Key: value.Str(e.key), Value: v, RefreshPillar: true})
}

type appendArgs struct {
	Key       string      `salt:"key"`
	Value     value.Value `salt:"val"`
	Convert   bool        `salt:"convert,default=False"`
	Delimiter string      `salt:"delimiter,default=:"`
}

// appendValue adds a value, or the items of a list, to a list grain, which it makes if there is none.
// With convert, a grain of another type becomes the list's first item.
func appendValue(ctx context.Context, env *module.Env, a appendArgs) (value.Value, error) {
	e := newEdit(env, a.Key, a.Delimiter)
	current := e.current(value.NewList())
	list, ok := current.(*value.List)
	if !ok && !a.Convert {
		return notAList(a.Key), nil
	} else if !ok {
		list = value.NewList(value.Listify(current)...)
	}
	if value.Contains(list.Items, a.Value) {
		return value.Str(fmt.Sprintf("The val %s was already in the list %s", value.String(a.Value), a.Key)), nil
	}
	if several, ok := a.Value.(*value.List); ok {
		list.Append(several.Items...)
	} else {
		list.Append(a.Value)
	}
	return e.storeList(ctx, env, list)
}

func notAList(key string) value.Value {
	return value.Str(fmt.Sprintf("The key %s is not a valid list", key))
}

type removeArgs struct {
	Key       string      `salt:"key"`
	Value     value.Value `salt:"val"`
	Delimiter string      `salt:"delimiter,default=:"`
}

// remove takes a value out of a list grain.
func remove(ctx context.Context, env *module.Env, a removeArgs) (value.Value, error) {
	e := newEdit(env, a.Key, a.Delimiter)
	list, ok := e.current(value.NewList()).(*value.List)
	if !ok {
		return notAList(a.Key), nil
	}
	i := slices.IndexFunc(list.Items, func(item value.Value) bool { return value.Equal(item, a.Value) })
	if i < 0 {
		return value.Str(fmt.Sprintf("The val %s was not in the list %s", value.String(a.Value), a.Key)), nil
	}
	list.Items = slices.Delete(list.Items, i, i+1)
	return e.storeList(ctx, env, list)
}

type setArgs struct {
	Key         string      `salt:"key"`
	Value       value.Value `salt:"val,default=''"`
	Force       bool        `salt:"force,default=False"`
	Destructive bool        `salt:"destructive,default=False"`
	Delimiter   string      `salt:"delimiter,default=:"`
}

func (a setArgs) deletes() bool { return a.Destructive && value.IsNone(a.Value) }

// set stores a grain under a key such as a:b, and answers as a state does. To replace a dict or list, or to put
// one in place of a plain value, it needs force.
func set(ctx context.Context, env *module.Env, a setArgs) (value.Value, error) {
	const advice = " Use 'force=True' to overwrite."
	e := newEdit(env, a.Key, a.Delimiter)
	switch current := e.current(nil); {
	case current != nil && value.Equal(current, a.Value) && !a.deletes():
		return report(true, "Grain is already set", nil), nil
	case value.IsNone(current) || a.Force:
	case isContainer(current):
		return report(false, fmt.Sprintf("The key '%s' exists but is a dict or a list.", a.Key)+advice, nil), nil
	case isContainer(a.Value):
		return report(false, fmt.Sprintf("The key '%s' exists and the given value is a dict or a list.", a.Key)+advice, nil), nil
	}

	v := a.Value
	for child, ok := e.up(); ok; child, ok = e.up() {
		parent := e.current(value.NewDict())
		if v = withChild(parent, child, v, a); v == nil {
			return report(false, fmt.Sprintf("The key '%s' value is '%s', which is different from the provided key '%s'.",
				e.key, value.String(parent), child)+advice, nil), nil
		}
	}
	changes, err := setval(ctx, env, setvalArgs{value.Str(e.key), v, a.Destructive, true})
	if err != nil {
		return report(false, err.Error(), nil), nil
	}
	return report(true, "", changes.(*value.Dict)), nil
}

// withChild returns parent with v under child, or nil if that would lose a plain value.
func withChild(parent value.Value, child string, v value.Value, a setArgs) value.Value {
	switch parent := parent.(type) {
	case *value.Dict:
		if a.Destructive && value.IsNone(v) {
			parent.Delete(child)
		} else {
			parent.Set(child, v)
		}
		return parent
	case *value.List:
		setInList(parent, child, v)
		return parent
	}
	if a.Force || value.Equal(parent, value.Str(child)) {
		return value.DictOf(child, v)
	}
	return nil
}

func setInList(list *value.List, child string, v value.Value) {
	found := false
	for i, item := range list.Items {
		if d, _ := item.(*value.Dict); d.Has(child) {
			d.Set(child, v)
			found = true
		} else if value.Equal(item, value.Str(child)) {
			list.Items[i] = value.DictOf(child, v)
			found = true
		}
	}
	if !found {
		list.Append(value.DictOf(child, v))
	}
}

func isContainer(v value.Value) bool {
	switch v.(type) {
	case *value.Dict, *value.List:
		return true
	}
	return false
}

func report(ok bool, comment string, changes *value.Dict) *value.Dict {
	return value.DictOf("comment", comment, "changes", changes, "result", ok)
}

type delvalArgs struct {
	Key         string `salt:"key"`
	Destructive bool   `salt:"destructive,default=False"`
	Force       bool   `salt:"force,default=False"`
}

// delval sets a grain to None, or with destructive removes it. A dict or list needs force.
func delval(ctx context.Context, env *module.Env, a delvalArgs) (value.Value, error) {
	return set(ctx, env, setArgs{Key: a.Key, Value: value.None, Force: a.Force, Destructive: a.Destructive})
}

type delkeyArgs struct {
	Key   string `salt:"key"`
	Force bool   `salt:"force,default=False"`
}

// delkey removes a grain from the grains file. A dict or list needs force.
func delkey(ctx context.Context, env *module.Env, a delkeyArgs) (value.Value, error) {
	return delval(ctx, env, delvalArgs{Key: a.Key, Destructive: true, Force: a.Force})
}
