package serial

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/BurntSushi/toml"

	"pinch/internal/json"
	"pinch/internal/py"
	"pinch/internal/value"
)

// tomlTable is a dict and its dotted name, with a dot at the end unless it is the root.
type tomlTable struct {
	prefix  string
	content *value.Dict
}

func (t tomlTable) header() string { return "[" + strings.TrimSuffix(t.prefix, ".") + "]\n" }

// dumpTOML has the layout of Python's toml package, which writes tables level by level and leaves None out.
func dumpTOML(v value.Value, _ *value.Dict) (string, error) {
	root, ok := v.(*value.Dict)
	if !ok {
		return "", fmt.Errorf("toml can only serialize dictionaries, not %s", value.TypeName(v))
	}
	if _, err := json.Dump(root, json.Options{}); err != nil {
		return "", fmt.Errorf("the data does not fit TOML: %w", err)
	}
	text, pending := tomlBody(tomlTable{"", root})
	for ; len(pending) > 0; pending = pending[1:] {
		body, inner := tomlBody(pending[0])
		if body != "" || inner == nil {
			if text != "" && !strings.HasSuffix(text, "\n\n") {
				text += "\n"
			}
			text += pending[0].header() + body
		}
		pending = append(pending, inner...)
	}
	return text, py.CheckText(len(text))
}

// tomlBody returns a table's values and arrays of tables, and the tables in it.
func tomlBody(table tomlTable) (body string, inner []tomlTable) {
	var values, arrays strings.Builder
	for name, item := range table.content.Fields() {
		key := tomlKey(name)
		items, _ := value.Items(item)
		switch dict, isDict := item.(*value.Dict); {
		case isDict:
			inner = append(inner, tomlTable{table.prefix + key + ".", dict})
		case len(items) > 0 && !slices.ContainsFunc(items, isNotDict):
			for _, element := range items {
				arrays.WriteString(tomlElement(tomlTable{table.prefix + key + ".", element.(*value.Dict)}))
			}
		case !value.IsNone(item):
			values.WriteString(key + " = " + tomlValue(item) + "\n")
		}
	}
	return values.String() + arrays.String(), inner
}

func isNotDict(v value.Value) bool {
	_, ok := v.(*value.Dict)
	return !ok
}

func tomlElement(table tomlTable) string {
	body, pending := tomlBody(table)
	text := "[[" + strings.TrimSuffix(table.prefix, ".") + "]]\n"
	if strings.HasPrefix(body, "[") {
		text += "\n" + body
	} else {
		text += body + "\n"
	}
	for ; len(pending) > 0; pending = pending[1:] {
		body, inner := tomlBody(pending[0])
		if body != "" || inner == nil {
			text += pending[0].header() + body
		}
		pending = append(pending, inner...)
	}
	return text
}

func tomlKey(name string) string {
	if name != "" && strings.Trim(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-") == "" {
		return name
	}
	return tomlValue(value.Str(name))
}

func tomlValue(v value.Value) string {
	switch v := v.(type) {
	case value.Bool:
		return strings.ToLower(value.String(v))
	case value.Int, value.BigInt, value.Float:
		return strings.NewReplacer("e+0", "e+", "e-0", "e-").Replace(value.String(v))
	case *value.List, value.Tuple:
		var text strings.Builder
		for _, item := range value.Listify(v) {
			text.WriteString(" " + tomlValue(item) + ",")
		}
		return "[" + text.String() + "]"
	case *value.Dict:
		var pairs []string
		for name, item := range v.Fields() {
			pairs = append(pairs, tomlKey(name)+" = "+tomlValue(item))
		}
		return "{ " + strings.Join(pairs, ", ") + " }"
	}
	quoted, _ := json.Dump(value.Str(value.String(v)), json.Options{KeepUnicode: true}) // cannot fail for a str
	return strings.ReplaceAll(quoted, "\x7f", `\u007f`)
}

func loadTOML(text string, _ *value.Dict) (value.Value, error) {
	var data map[string]any
	meta, err := toml.Decode(text, &data)
	if err != nil {
		return nil, err
	}
	rank := map[string]int{}
	for i, key := range slices.Backward(meta.Keys()) {
		for depth := range key {
			rank["\x00"+strings.Join(key[:depth+1], "\x00")] = i
		}
	}
	return fromTOML(data, "", rank), nil
}

// fromTOML converts decoded data. Rank gives the place in the file of each path of keys, since Go's maps have no order.
func fromTOML(data any, path string, rank map[string]int) value.Value {
	list := value.NewList()
	switch data := data.(type) {
	case map[string]any:
		dict := value.NewDict()
		byPlace := func(a, b string) int { return cmp.Or(rank[path+"\x00"+a]-rank[path+"\x00"+b], strings.Compare(a, b)) }
		for _, key := range slices.SortedFunc(maps.Keys(data), byPlace) {
			dict.Set(key, fromTOML(data[key], path+"\x00"+key, rank))
		}
		return dict
	case []map[string]any:
		for _, item := range data {
			list.Append(fromTOML(item, path, rank))
		}
	case []any:
		for _, item := range data {
			list.Append(fromTOML(item, path, rank))
		}
	case time.Time:
		return value.DateTime{Time: data}
	default:
		return value.Of(data)
	}
	return list
}
