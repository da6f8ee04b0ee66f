package filter

import (
	"strings"

	"pinch/internal/jinja"
	"pinch/internal/jmespath"
	"pinch/internal/nested"
	"pinch/internal/py"
	"pinch/internal/value"
)

func dataFilters() map[string]function {
	return map[string]function{
		"append_dict_key_value": editKey(appendAt),
		"compare_dicts":         compareDicts,
		"extend_dict_key_value": editKey(extendAt),
		"from_entries":          onItems(fromEntries),
		"json_decode_dict":      unary(encodeStrings),
		"json_decode_list":      unary(encodeStrings),
		"json_encode_dict":      unary(encodeStrings),
		"json_encode_list":      unary(encodeStrings),
		"json_query":            jsonQuery,
		"mysql_to_dict":         mysqlToDict,
		"set_dict_key_value":    editKey(func(_, v value.Value, _ *value.Dict) (value.Value, error) { return v, nil }),
		"to_entries":            unary(toEntries),
		"traverse":              traverse,
		"update_dict_key_value": editKey(updateAt),
	}
}

func skip(value.Value) (value.Value, error) { return value.Str(""), nil }

func isList(v value.Value) (value.Value, error) {
	_, ok := v.(*value.List)
	return value.Bool(ok), nil
}

func isIter(v value.Value) (value.Value, error) { return value.Bool(isCollection(v)), py.Usable(v) }

// isCollection reports whether v can be looped over and is not a str.
func isCollection(v value.Value) bool {
	switch v.(type) {
	case *value.List, value.Tuple, *value.Dict, *value.Set, value.Bytes, py.Iterable:
		return true
	}
	return false
}

func sequence(v value.Value) (value.Value, error) {
	switch py.Base(v).(type) {
	case *value.List, value.Tuple, *value.Dict, *value.Set:
		return v, nil
	}
	return value.NewList(v), nil
}

func toBool(v value.Value) (value.Value, error) {
	switch v := py.Base(v).(type) {
	case value.Str:
		text := strings.ToLower(string(v))
		return value.Bool(text == "yes" || text == "1" || text == "true"), nil
	case value.Bool, value.Int, value.BigInt:
		n, _ := value.AsBig(v)
		return value.Bool(n.Sign() > 0), nil
	case *value.List, *value.Dict, *value.Set:
		return value.Bool(value.Truth(v)), nil
	}
	return value.False, nil
}

func methodCall(c call) (value.Value, error) {
	var object value.Value
	var name string
	var args py.Args
	if err := c.unpack("obj", &object, "f_name", &name, "*", &args.Pos, "**", &args.Kw); err != nil {
		return nil, err
	}
	return callMethod(c, object, name, args)
}

// callMethod gives None for a method that the object lacks.
func callMethod(c call, object value.Value, name string, args py.Args) (value.Value, error) {
	method := py.Attr(object, name)
	if method == nil || jinja.IsUndefined(object) {
		return value.None, py.Usable(object)
	}
	return py.Call(c.ctx, method, args)
}

func traverse(c call) (value.Value, error) {
	var data, key, fallback value.Value
	delimiter := ":"
	if err := c.unpack("data", &data, "key", &key, "default?", &fallback, "delimiter?", &delimiter); err != nil {
		return nil, err
	}
	if found := nested.Lookup(data, key, delimiter); found != nil {
		return found, nil
	}
	return value.OrNone(fallback), nil
}

func jsonQuery(c call) (value.Value, error) {
	var data value.Value
	var query string
	if err := c.unpack("data", &data, "expr", &query); err != nil {
		return nil, err
	}
	return jmespath.Search(query, data)
}

func dictOf(v value.Value) (*value.Dict, error) {
	if dict, ok := v.(*value.Dict); ok {
		return dict, nil
	}
	return nil, py.TypeError("expected a dict, not %s", value.TypeName(v))
}

func compareDicts(c call) (value.Value, error) {
	var first, second value.Value
	if err := c.unpack("old?", &first, "new?", &second); err != nil {
		return nil, err
	}
	before, _ := first.(*value.Dict)
	after, _ := second.(*value.Dict)
	changes := value.NewDict()
	for key, now := range after.All() {
		if was, ok := before.Lookup(key); !ok {
			changes.Store(key, value.DictOf("old", "", "new", now))
		} else if !value.Equal(was, now) {
			changes.Store(key, value.DictOf("old", was, "new", now))
		}
	}
	for key, was := range before.All() {
		if _, ok := after.Lookup(key); !ok {
			changes.Store(key, value.DictOf("new", "", "old", was))
		}
	}
	return changes, nil
}

// encodeStrings returns a copy of v with bytes for each str.
func encodeStrings(v value.Value) (value.Value, error) {
	if err := checkTree(v); err != nil {
		return nil, err
	}
	return encoded(v), nil
}

func encoded(v value.Value) value.Value {
	if text, ok := v.(value.Str); ok {
		return value.Bytes(text)
	}
	if dict, ok := v.(*value.Dict); ok {
		out := value.NewDict()
		for key, item := range dict.All() {
			if _, isTuple := key.(value.Tuple); !isTuple {
				key = encoded(key)
			}
			out.Store(key, encoded(item))
		}
		return out
	}
	if items, ok := value.Items(v); ok {
		out := value.NewList()
		for _, item := range items {
			out.Append(encoded(item))
		}
		return out
	}
	return v
}

func toEntries(v value.Value) (value.Value, error) {
	entries := value.NewList()
	switch v := v.(type) {
	case *value.Dict:
		for key, item := range v.All() {
			entries.Append(value.DictOf("key", key, "value", item))
		}
	case *value.List:
		for i, item := range v.Items {
			entries.Append(value.DictOf("key", i, "value", item))
		}
	default:
		return nil, py.ValueError("Input data must be a dict or list")
	}
	return entries, nil
}

func fromEntries(entries []value.Value) (value.Value, error) {
	out := value.NewDict()
	for _, entry := range entries {
		given, err := dictOf(entry)
		if err != nil {
			return nil, err
		}
		fields := value.NewDict()
		for name, v := range given.Fields() {
			fields.Set(strings.ToLower(name), v)
		}
		key := fields.Get("key")
		if !value.Truth(key) {
			key = fields.Get("name")
		}
		if !value.Truth(key) {
			continue
		}
		if err := out.Put(key, fields.Get("value")); err != nil {
			return nil, err
		}
	}
	return out, nil
}

// mysqlToDict reads the lines of a table that the mysql client printed, and files each row under one column.
func mysqlToDict(c call) (value.Value, error) {
	var lines value.Value
	var key string
	if err := c.unpack("data", &lines, "key", &key); err != nil {
		return nil, err
	}
	var columns []string
	rows := value.NewDict()
	for _, line := range value.Strings(lines) {
		cells := strings.Split(line, "|")
		if len(cells) < 3 || line[0] == '+' {
			continue
		}
		if cells = cells[1 : len(cells)-1]; columns == nil {
			columns = cells
			continue
		}
		row := value.NewDict()
		for i := range min(len(columns), len(cells)) {
			cell, _ := toNumber(value.Str(strings.TrimSpace(cells[i])))
			row.Set(strings.TrimSpace(columns[i]), cell)
		}
		if !row.Has(key) {
			return nil, py.Errorf("KeyError", "'%s'", key)
		}
		rows.Store(row.Get(key), row)
	}
	return rows, nil
}
