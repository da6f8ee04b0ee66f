package jinja

import (
	"context"
	"html"
	"slices"
	"strings"

	"pinch/internal/py"
	"pinch/internal/value"
)

// Markup is a str that is safe from HTML escaping, and that escapes a str that is added to it.
type Markup string

// TypeName implements value.Value.
func (Markup) TypeName() string { return "Markup" }

// Base implements py.Derived.
func (m Markup) Base() value.Value { return value.Str(m) }

// HashKey makes m the same key as a str.
func (m Markup) HashKey() value.Value { return value.Str(m) }

// Equal compares m as a str.
func (m Markup) Equal(v value.Value) bool { return value.Equal(value.Str(m), py.Base(v)) }

// Truth reports whether m is not empty.
func (m Markup) Truth() bool { return m != "" }

func (m Markup) String() string { return string(m) }

// Repr is Python's repr.
func (m Markup) Repr() string { return "Markup(" + value.Repr(value.Str(m)) + ")" }

// Operate implements py.Operand.
func (m Markup) Operate(op py.Op, left, right value.Value) (value.Value, error) {
	_, leftIsText := py.AsStr(left)
	_, rightIsText := py.AsStr(right)
	switch {
	case op == py.Add && leftIsText && rightIsText:
		return join(Markup(""), []value.Value{left, right}, true)
	case op == py.Add && isMarkup(left) && !IsUndefined(right):
		return nil, py.TypeError("unsupported operand type(s) for +: 'Markup' and '%s'", right.TypeName())
	case op == py.Mul:
		times := right
		if !isMarkup(left) {
			times = left
		}
		n, err := py.Index(times)
		if err != nil {
			return nil, err
		}
		text, err := py.Repeat(string(m), n)
		return Markup(text), err
	case op == py.Mod && isMarkup(left):
		text, err := py.Formatter{Escape: escapeFormatted}.Percent(string(m), right)
		return Markup(text), err
	}
	return nil, nil
}

// Attr returns a method. The methods that make text return Markup, and escape the text that they insert.
func (m Markup) Attr(name string) value.Value {
	plain := py.Attr(value.Str(m), name)
	switch {
	case name == "striptags":
		return py.Func(func(context.Context, py.Args) (value.Value, error) { return value.Str(stripTags(string(m))), nil })
	case name == "unescape":
		return py.Func(func(context.Context, py.Args) (value.Value, error) {
			return value.Str(html.UnescapeString(string(m))), nil
		})
	case name == "join":
		return py.Func(m.join)
	case plain == nil:
		return nil
	}
	return py.Func(func(ctx context.Context, args py.Args) (result value.Value, err error) {
		if len(args.Pos) > 1 && slices.Contains([]string{"replace", "center", "ljust", "rjust"}, name) {
			args.Pos = slices.Clone(args.Pos)
			if args.Pos[1], err = escape(args.Pos[1]); err != nil {
				return nil, err
			}
		}
		result, err = py.Call(ctx, plain, args)
		parts, _ := value.Items(result)
		for i, part := range parts {
			parts[i] = keepMarkup(m, part)
		}
		return keepMarkup(m, result), err
	})
}

func (m Markup) join(_ context.Context, args py.Args) (value.Value, error) {
	var iterable value.Value
	if err := args.Unpack("join", "iterable", &iterable); err != nil {
		return nil, err
	}
	items, err := py.Collect(iterable)
	if err != nil {
		return nil, err
	}
	return join(m, items, true)
}

func isMarkup(v value.Value) bool {
	_, ok := v.(Markup)
	return ok
}

func markupIf(safe bool, text string) value.Value {
	if safe {
		return Markup(text)
	}
	return value.Str(text)
}

// keepMarkup makes a str that was derived from Markup into Markup.
func keepMarkup(source, derived value.Value) value.Value {
	if text, ok := derived.(value.Str); ok && isMarkup(source) {
		return Markup(text)
	}
	return derived
}

// softStr is str(v), but leaves Markup as it is.
func softStr(v value.Value) (value.Value, error) {
	text, err := py.Str(v)
	return markupIf(isMarkup(v), text), err
}

func escapeText(text string) string { return html.EscapeString(text) }

func isSafe(v value.Value) bool {
	_, isModule := v.(*module)
	return isModule || isMarkup(v)
}

func escapeFormatted(v value.Value, text string) string {
	if isSafe(v) {
		return text
	}
	return escapeText(text)
}

func escape(v value.Value) (value.Value, error) {
	text, err := py.Str(v)
	if err != nil {
		return nil, err
	}
	text = escapeFormatted(v, text)
	return Markup(text), py.CheckText(len(text))
}

// join puts items together as text. When escaping, one piece of Markup makes the whole Markup.
func join(separator value.Value, items []value.Value, escaping bool) (value.Value, error) {
	escaping = escaping && (isMarkup(separator) || slices.ContainsFunc(items, isMarkup))
	textOf := func(v value.Value) (string, error) {
		text, err := py.Str(v)
		if escaping {
			text = escapeFormatted(v, text)
		}
		return text, err
	}
	between, err := textOf(separator)
	if err != nil {
		return nil, err
	}
	var out output
	for i, item := range items {
		text, err := textOf(item)
		if err == nil {
			err = py.CheckText(out.Len() + len(between) + len(text))
		}
		if err != nil {
			return nil, err
		}
		if i > 0 {
			out.WriteString(between)
		}
		out.WriteString(text)
	}
	return markupIf(escaping, out.String()), nil
}

// stripTags removes comments and tags, collapses whitespace and resolves entities.
func stripTags(text string) string {
	var b strings.Builder
	for {
		start := strings.IndexByte(text, '<')
		if start < 0 {
			break
		}
		closer := ">"
		if strings.HasPrefix(text[start:], "<!--") {
			closer = "-->"
		}
		_, rest, closed := strings.Cut(text[start:], closer)
		if !closed {
			break
		}
		b.WriteString(text[:start])
		text = rest
	}
	return html.UnescapeString(strings.Join(strings.FieldsFunc(b.String()+text, py.IsSpace), " "))
}
