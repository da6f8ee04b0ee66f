package filter

import (
	"strings"

	"pinch/internal/module"
	"pinch/internal/py"
	"pinch/internal/value"
)

// editKey makes a filter that replaces the value at a path of keys with what edit makes of it, and creates the
// dicts on the way. Edit gets None for a missing value, and an empty dict of the kind to create.
func editKey(edit func(old, v value.Value, empty *value.Dict) (value.Value, error)) function {
	return func(c call) (value.Value, error) {
		var data, v value.Value
		path, delimiter, ordered := "", ":", false
		err := c.unpack("in_dict", &data, "keys", &path, "value", &v, "delimiter?", &delimiter, "ordered_dict?", &ordered)
		if err != nil {
			return nil, err
		}
		parent, err := dictOf(data)
		if err != nil {
			return nil, err
		}
		newDict := value.NewDict
		if ordered {
			newDict = value.NewOrderedDict
		}
		for key, rest, more := strings.Cut(path, delimiter); more && delimiter != ""; key, rest, more = strings.Cut(path, delimiter) {
			if parent.GetDict(key) == nil {
				parent.Set(key, newDict())
			}
			parent, path = parent.GetDict(key), rest
		}
		if v, err = edit(value.OrNone(parent.Get(path)), v, newDict()); err != nil {
			return nil, err
		}
		parent.Set(path, v)
		return data, nil
	}
}

func listAt(old value.Value, verb string) (*value.List, error) {
	if value.IsNone(old) {
		return value.NewList(), nil
	}
	if list, ok := old.(*value.List); ok {
		return list, nil
	}
	return nil, module.Invalidf("The last key contains a <class '%s'>, which cannot %s.", old.TypeName(), verb)
}

func appendAt(old, v value.Value, _ *value.Dict) (value.Value, error) {
	list, err := listAt(old, "append")
	if err == nil {
		list.Append(v)
	}
	return list, err
}

func extendAt(old, v value.Value, _ *value.Dict) (value.Value, error) {
	list, err := listAt(old, "extend")
	if err != nil {
		return nil, err
	}
	items, err := py.Collect(v)
	if err != nil {
		return nil, module.Invalidf("Cannot extend <class 'list'> with a <class '%s'>.", v.TypeName())
	}
	list.Append(items...)
	return list, nil
}

func updateAt(old, v value.Value, empty *value.Dict) (value.Value, error) {
	dict, ok := old.(*value.Dict)
	if value.IsNone(old) {
		dict = empty
	} else if !ok {
		return nil, module.Invalidf("The last key contains a <class '%s'>, which cannot update.", old.TypeName())
	}
	more, err := py.Dict(py.Positional(v))
	if err != nil {
		return nil, module.Invalidf("Cannot update <class 'dict'> with a <class '%s'>.", v.TypeName())
	}
	dict.Update(more)
	return dict, nil
}
