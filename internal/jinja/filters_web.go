package jinja

import (
	"net/url"
	"strings"

	"pinch/internal/json"
	"pinch/internal/py"
	"pinch/internal/value"
)

func filterToJSON(c call) (value.Value, error) {
	var v, width value.Value
	if err := c.unpack("value", &v, "indent?", &width); err != nil {
		return nil, err
	}
	text, err := dumpJSON(v, !value.IsNone(width))
	if err == nil && strings.Contains(text, "\n") {
		text, err = reindent(text, width)
	}
	safe := strings.NewReplacer("<", `\u003c`, ">", `\u003e`, "&", `\u0026`, "'", `\u0027`)
	return Markup(safe.Replace(text)), err
}

// dumpJSON writes v with sorted keys, on one line or else with one space for each level.
func dumpJSON(v value.Value, indented bool) (string, error) {
	failure := py.CheckWeight(v)
	if failure != nil {
		return "", failure
	}
	options := json.Options{SortKeys: true, Default: func(v value.Value) value.Value {
		if derived, ok := v.(py.Derived); ok {
			return derived.Base()
		} else if failure == nil {
			failure = py.TypeError("Object of type %s is not JSON serializable", strings.TrimPrefix(v.TypeName(), "datetime."))
		}
		return value.None
	}}
	if indented {
		options.Indent = new(1)
	}
	text, err := json.Dump(v, options)
	if err != nil && failure == nil {
		failure = py.TypeError("%v", err)
	}
	return text, failure
}

// reindent replaces each leading space of text's lines.
func reindent(text string, width value.Value) (string, error) {
	indent, err := indentation(width)
	if err != nil {
		return "", err
	}
	var out output
	for line := range strings.Lines(text) {
		rest := strings.TrimLeft(line, " ")
		margin, err := py.Repeat(indent, len(line)-len(rest))
		if err == nil {
			err = out.write(margin + rest)
		}
		if err != nil {
			return "", err
		}
	}
	return out.String(), nil
}

// queryEscape quotes the text of v for a query string.
func queryEscape(v value.Value) (string, error) {
	if data, ok := v.(value.Bytes); ok {
		return url.QueryEscape(string(data)), nil
	}
	text, err := py.Str(v)
	return url.QueryEscape(text), err
}

func filterURLEncode(v value.Value) (value.Value, error) {
	if isA[value.Str](v) || !py.IsIterable(v) {
		text, err := queryEscape(v)
		return value.Str(strings.NewReplacer("+", "%20", "%2F", "/").Replace(text)), err
	}
	if d, ok := v.(*value.Dict); ok {
		v = py.Items(d)
	}
	query, err := py.Join("&", v, func(item value.Value) (string, error) {
		pair, err := py.Destructure(item, 2)
		if err != nil {
			return "", err
		}
		return py.Join("=", value.Tuple(pair), queryEscape)
	})
	return value.Str(query), err
}

func filterXMLAttr(c call) (value.Value, error) {
	var v value.Value
	leadingSpace := true
	if err := c.unpack("d", &v, "autospace?", &leadingSpace); err != nil {
		return nil, err
	}
	attrs, err := asMapping(v)
	if err != nil {
		return nil, err
	}
	var out output
	for key, item := range attrs.All() {
		if value.IsNone(item) || IsUndefined(item) {
			continue
		}
		name, ok := py.AsStr(key)
		if !ok {
			return nil, py.TypeError("expected string or bytes-like object, got '%s'", key.TypeName())
		} else if strings.ContainsAny(name, " \t\n\r\f\v/>=") {
			return nil, py.ValueError("Invalid character in attribute name: %s", value.Repr(key))
		}
		text, err := escape(item)
		if err == nil {
			err = out.write(" " + escapeFormatted(key, name) + `="` + value.String(text) + `"`)
		}
		if err != nil {
			return nil, err
		}
	}
	if !leadingSpace {
		return markupIf(c.escaping, strings.TrimPrefix(out.String(), " ")), nil
	}
	return markupIf(c.escaping, out.String()), nil
}
