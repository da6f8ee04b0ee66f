package py

import (
	"pinch/internal/value"
)

// lookup returns the value under a key that must be hashable, or nil.
func lookup(d *value.Dict, key value.Value) (value.Value, error) {
	if err := Hashable(key); err != nil {
		return nil, err
	}
	item, _ := d.Lookup(key)
	return item, nil
}

// SetItem is d[key] = v.
func SetItem(d *value.Dict, key, v value.Value) error {
	if err := Hashable(key); err != nil {
		return err
	}
	d.Store(key, v)
	return CheckItems(d.Len())
}

// Dict is dict(*args, **kwargs).
func Dict(args Args) (*value.Dict, error) {
	d := value.NewDict()
	return d, update(d, "dict", args)
}

func update(d *value.Dict, fn string, args Args) error {
	if len(args.Pos) > 1 {
		return TypeError("%s expected at most 1 argument, got %d", fn, len(args.Pos))
	}
	for _, source := range args.Pos {
		if other, ok := Base(source).(*value.Dict); ok {
			d.Update(other)
		} else if err := updateFromPairs(d, source); err != nil {
			return err
		}
	}
	d.Update(args.Kw)
	return CheckItems(d.Len())
}

func updateFromPairs(d *value.Dict, pairs value.Value) error {
	if err := Present(pairs); err != nil {
		return err
	}
	i := -1
	return Each(pairs, func(item value.Value) error {
		if i++; !IsIterable(item) {
			return TypeError("cannot convert dictionary update sequence element #%d to a sequence", i)
		}
		pair, err := Collect(item)
		if err != nil {
			return err
		} else if len(pair) != 2 {
			return ValueError("dictionary update sequence element #%d has length %d; 2 is required", i, len(pair))
		}
		return SetItem(d, pair[0], pair[1])
	})
}

func dictMethod(name string) method[*value.Dict] {
	switch name {
	case "get", "pop", "setdefault":
		return dictGet
	case "items", "keys", "values":
		return func(d *value.Dict, c call) (value.Value, error) { return view{d, c.name}, c.unpack() }
	case "update":
		return func(d *value.Dict, c call) (value.Value, error) { return nil, update(d, c.name, c.Args) }
	case "copy":
		return func(d *value.Dict, c call) (value.Value, error) { return d.Copy(), c.unpack() }
	case "clear":
		return mutator((*value.Dict).Clear)
	case "popitem":
		return dictPopItem
	case "move_to_end":
		return dictMoveToEnd
	case "fromkeys":
		return dictFromKeys
	}
	return nil
}

func dictGet(d *value.Dict, c call) (value.Value, error) {
	var key, fallback value.Value
	if err := c.unpack("key", &key, "default?", &fallback); err != nil {
		return nil, err
	}
	item, err := lookup(d, key)
	switch {
	case err != nil:
		return nil, err
	case item != nil && c.name == "pop":
		return d.Remove(key), nil
	case item != nil:
		return item, nil
	case c.name == "setdefault":
		return fallback, SetItem(d, key, fallback)
	case c.name == "pop" && fallback == nil:
		return nil, keyError(key)
	}
	return fallback, nil
}

func dictPopItem(d *value.Dict, c call) (value.Value, error) {
	last := true // as in OrderedDict, which is the type of the dicts that Salt reads from YAML
	if err := c.unpack("last?", &last); err != nil {
		return nil, err
	}
	keys := d.Keys()
	if len(keys) == 0 {
		return nil, keyError(value.Str("popitem(): dictionary is empty"))
	}
	key := keys[0]
	if last {
		key = keys[len(keys)-1]
	}
	return value.Tuple{key, d.Remove(key)}, nil
}

func dictMoveToEnd(d *value.Dict, c call) (value.Value, error) {
	var key value.Value
	last := true
	if err := c.unpack("key", &key, "last?", &last); err != nil {
		return nil, err
	}
	item, err := lookup(d, key)
	if err != nil {
		return nil, err
	} else if item == nil {
		return nil, keyError(key)
	}
	d.Remove(key)
	var rest *value.Dict
	if !last {
		rest = d.Copy()
		d.Clear()
	}
	d.Store(key, item)
	d.Update(rest)
	return nil, nil
}

func dictFromKeys(_ *value.Dict, c call) (value.Value, error) {
	var keys, item value.Value
	if err := c.unpack("iterable", &keys, "value?", &item); err != nil {
		return nil, err
	}
	d := value.NewDict()
	return d, Each(keys, func(key value.Value) error { return SetItem(d, key, item) })
}

// view is what a dict's keys, values or items method returns. It follows changes to the dict.
type view struct {
	dict *value.Dict
	part string
}

// Items is d.items().
func Items(d *value.Dict) value.Value { return view{d, "items"} }

func (v view) TypeName() string { return "dict_" + v.part }
func (v view) Len() int         { return v.dict.Len() }
func (v view) Truth() bool      { return v.dict.Len() > 0 }

// Parts implements Holder.
func (v view) Parts() []value.Value {
	items, _ := Collect(v)
	return items
}

func (v view) Repr() string {
	return v.TypeName() + "(" + value.Repr(value.NewList(v.Parts()...)) + ")"
}

func (v view) Iter() Iterator {
	keys, i := v.dict.Keys(), 0
	return func() (value.Value, error) {
		if v.dict.Len() != len(keys) {
			return nil, Errorf("RuntimeError", "dictionary changed size during iteration")
		} else if i == len(keys) {
			return nil, nil
		}
		key := keys[i]
		if i++; v.part == "keys" {
			return key, nil
		}
		item, ok := v.dict.Lookup(key)
		if !ok {
			return nil, Errorf("RuntimeError", "dictionary keys changed during iteration")
		} else if v.part == "values" {
			return item, nil
		}
		return value.Tuple{key, item}, nil
	}
}

func (v view) Equal(other value.Value) bool {
	if !isSetLike(v) || !isSetLike(other) {
		return false
	}
	subset, _ := orderSets(Le, v, other)
	length, _ := Len(other)
	return subset && length == v.Len()
}

func (v view) Attr(name string) value.Value {
	if name != "isdisjoint" || !isSetLike(v) {
		return nil
	}
	return bind(v, name, value.Value(v), isDisjoint)
}
