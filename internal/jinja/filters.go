package jinja

import (
	"pinch/internal/py"
	"pinch/internal/value"
)

func builtinFilter(name string) builtin {
	switch name {
	case "default", "d":
		return filterDefault
	case "attr":
		return filterAttr
	case "abs":
		return unary(py.Abs)
	case "int":
		return filterInt
	case "float":
		return filterFloat
	case "round":
		return filterRound
	case "filesizeformat":
		return filterFileSize
	}
	if filter := collectionFilter(name); filter != nil {
		return filter
	}
	return textFilter(name)
}

func collectionFilter(name string) builtin {
	switch name {
	case "length", "count":
		return unary(filterLength)
	case "list":
		return unary(filterList)
	case "items":
		return unary(filterItems)
	case "reverse":
		return unary(filterReverse)
	case "first", "last":
		return filterEnd
	case "random":
		return filterRandom
	case "join":
		return filterJoin
	case "sum":
		return filterSum
	case "sort":
		return filterSort
	case "dictsort":
		return filterDictSort
	case "min", "max":
		return filterExtreme
	case "groupby":
		return filterGroupBy
	case "unique":
		return filterUnique
	case "map":
		return filterMap
	case "select", "reject", "selectattr", "rejectattr":
		return filterSelect
	case "batch":
		return filterBatch
	case "slice":
		return filterSlice
	}
	return nil
}

func textFilter(name string) builtin {
	switch name {
	case "string":
		return unary(softStr)
	case "lower", "upper", "capitalize":
		return strMethodCaller(name)
	case "title":
		return onText(titleWords)
	case "trim":
		return filterTrim
	case "center":
		return filterCenter
	case "replace":
		return filterReplace
	case "format":
		return filterFormat
	case "indent":
		return filterIndent
	case "truncate":
		return filterTruncate
	case "wordcount":
		return onText(countWords)
	case "wordwrap":
		return filterWordWrap
	case "pprint":
		return unary(prettyPrint)
	case "tojson":
		return filterToJSON
	case "escape", "e":
		return unary(escape)
	case "forceescape":
		return onText(func(text string) value.Value { return Markup(escapeText(text)) })
	case "safe":
		return onText(func(text string) value.Value { return Markup(text) })
	case "striptags":
		return onText(func(text string) value.Value { return value.Str(stripTags(text)) })
	case "urlencode":
		return unary(filterURLEncode)
	case "urlize":
		return filterURLize
	case "xmlattr":
		return filterXMLAttr
	}
	return nil
}

// unary makes a filter or test without arguments.
func unary(fn func(value.Value) (value.Value, error)) builtin {
	return func(c call) (value.Value, error) {
		var v value.Value
		if err := c.unpack("value", &v); err != nil {
			return nil, err
		}
		return fn(v)
	}
}

// onText makes a filter without arguments that works on the text of its value.
func onText(fn func(string) value.Value) builtin {
	return unary(func(v value.Value) (value.Value, error) {
		text, err := py.Str(v)
		if err != nil {
			return nil, err
		}
		return fn(text), nil
	})
}

// strMethodCaller makes a filter or test without arguments from a method of str.
func strMethodCaller(method string) builtin {
	return func(c call) (value.Value, error) {
		var v value.Value
		if err := c.unpack("s", &v); err != nil {
			return nil, err
		}
		return c.strMethod(v, method)
	}
}

// strMethod calls a method on the text of v.
func (c call) strMethod(v value.Value, method string, args ...value.Value) (value.Value, error) {
	text, err := softStr(v)
	if err != nil {
		return nil, err
	}
	return py.Call(c.ctx, py.Attr(text, method), py.Positional(args...))
}

func filterDefault(c call) (value.Value, error) {
	var v, fallback, ifFalse value.Value = nil, value.Str(""), nil
	if err := c.unpack("value", &v, "default_value?", &fallback, "boolean?", &ifFalse); err != nil {
		return nil, err
	} else if IsUndefined(v) {
		return fallback, nil
	}
	if on, err := py.Truth(ifFalse); err != nil || on && !value.Truth(v) {
		return fallback, err
	}
	return v, nil
}

func filterAttr(c call) (value.Value, error) {
	var v value.Value
	var name string
	if err := c.unpack("obj", &v, "name", &name); err != nil {
		return nil, err
	}
	if attr, err := c.attribute(v, name); attr != nil || err != nil {
		return attr, err
	}
	return c.missing(v, value.Str(name)), nil
}
