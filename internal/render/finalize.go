package render

import (
	"slices"
	"strings"

	"pinch/internal/py"
	"pinch/internal/value"
	"pinch/internal/yaml"
)

// finalize prepares a value for printing, so that {{ a_dict }} reads back as YAML. In Python's repr a line break
// would be a \n in single quotes, which YAML takes literally.
func finalize(v value.Value) (value.Value, error) {
	switch v.(type) {
	case *value.Dict, *value.List, value.Tuple:
		if err := py.CheckWeight(v); err != nil {
			return nil, err
		}
		return printable(v, nil), nil
	}
	return v, nil
}

// printable copies v. Open holds the containers on the way to it.
func printable(v value.Value, open []value.Value) value.Value {
	switch v := v.(type) {
	case value.Tuple:
		out := make(value.Tuple, len(v))
		for i, item := range v {
			out[i] = printable(item, open)
		}
		return out
	case *value.List:
		if slices.Contains(open, value.Value(v)) {
			return literal("[...]")
		}
		return value.NewList(printable(value.Tuple(v.Items), append(open, v)).(value.Tuple)...)
	case *value.Dict:
		if slices.Contains(open, value.Value(v)) {
			return literal("{...}")
		}
		out := v.Copy()
		for key, item := range v.All() {
			if text, ok := item.(value.Str); ok && strings.ContainsAny(string(text), "\n\r\t") {
				quoted, _ := yaml.Dump(text, yaml.DumpOptions{ScalarStyle: '"'}) // cannot fail for a str
				item = literal(strings.TrimSuffix(quoted, "\n"))
			}
			out.Store(key, printable(item, append(open, v)))
		}
		return out
	}
	return v
}

// literal prints as its text.
type literal string

func (literal) TypeName() string { return "str" }
func (l literal) Repr() string   { return string(l) }
