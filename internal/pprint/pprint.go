// Package pprint lays values out as Python's pprint.pformat does.
package pprint

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"pinch/internal/value"
)

// Options are pformat's. The zero value gives its defaults.
type Options struct {
	Indent, Width int
	KeepOrder     bool // sort_dicts=False
}

// Format returns v's repr, broken over lines where it is too wide.
func Format(v value.Value, opts Options) string {
	p := printer{Options: opts}
	if p.Indent <= 0 {
		p.Indent = 1
	}
	if p.Width <= 0 {
		p.Width = 80
	}
	return p.format(p.ordered(v, nil), 0, 0, true)
}

type printer struct{ Options }

// ordered copies v with its keys sorted, and cuts a container that holds itself.
func (p printer) ordered(v value.Value, open []value.Value) value.Value {
	switch v := v.(type) {
	case value.Tuple:
		return value.Tuple(p.orderedAll(v, open))
	case *value.List:
		if slices.Contains(open, value.Value(v)) {
			return value.Str("...")
		}
		return value.NewList(p.orderedAll(v.Items, append(open, v))...)
	case *value.Dict:
		if slices.Contains(open, value.Value(v)) {
			return value.Str("...")
		}
		keys, sorted := v.Keys(), value.NewDict()
		if !p.KeepOrder {
			slices.SortStableFunc(keys, compareAny)
		}
		for _, key := range keys {
			item, _ := v.Lookup(key)
			sorted.Store(key, p.ordered(item, append(open, v)))
		}
		return sorted
	}
	return v
}

func (p printer) orderedAll(items, open []value.Value) []value.Value {
	out := make([]value.Value, len(items))
	for i, item := range items {
		out[i] = p.ordered(item, open)
	}
	return out
}

func compareAny(a, b value.Value) int {
	if order, err := value.Compare(a, b); err == nil {
		return order
	}
	return strings.Compare(a.TypeName(), b.TypeName())
}

func width(text string) int { return utf8.RuneCountInString(text) }

// format writes v from a column, and leaves room for so many closing characters after it.
func (p printer) format(v value.Value, column, closers int, top bool) string {
	flat := value.Repr(v)
	if width(flat) <= p.Width-column-closers {
		return flat
	}
	switch v := v.(type) {
	case value.Str:
		return p.text(string(v), column, closers, top)
	case *value.List:
		return p.collection("[", "]", nil, v.Items, column, closers)
	case value.Tuple:
		if len(v) == 1 {
			return p.collection("(", ",)", nil, v, column, closers)
		}
		return p.collection("(", ")", nil, v, column, closers)
	case *value.Dict:
		var labels []string
		var items []value.Value
		for key, item := range v.All() {
			labels, items = append(labels, value.Repr(key)+": "), append(items, item)
		}
		return p.collection("{", "}", labels, items, column, closers)
	}
	return flat
}

func (p printer) collection(opening, closing string, labels []string, items []value.Value, column, closers int) string {
	if len(items) == 0 {
		return opening + closing
	}
	column += p.Indent
	lines := make([]string, len(items))
	for i, item := range items {
		after := 1
		if i == len(items)-1 {
			after = closers + len(closing)
		}
		if labels != nil {
			lines[i] = labels[i]
		}
		lines[i] += p.format(item, column+width(lines[i]), after, false)
	}
	return opening + strings.Repeat(" ", p.Indent-1) + strings.Join(lines, ",\n"+strings.Repeat(" ", column)) + closing
}

// text splits a string into adjacent literals, after each line and where need be after spaces.
func (p printer) text(text string, column, closers int, top bool) string {
	if top {
		column, closers = column+1, closers+1
	}
	var chunks []string
	chunk := ""
	for rest := text; rest != ""; {
		word := firstWord(rest)
		rest = rest[len(word):]
		room := p.Width - column
		if rest == "" {
			room -= closers
		}
		if chunk != "" && (strings.HasSuffix(chunk, "\n") || width(value.Repr(value.Str(chunk+word))) > room) {
			chunks, chunk = append(chunks, value.Repr(value.Str(chunk))), ""
		}
		chunk += word
	}
	joined := strings.Join(append(chunks, value.Repr(value.Str(chunk))), "\n"+strings.Repeat(" ", column))
	if top && chunks != nil {
		return "(" + joined + ")"
	}
	return joined
}

// firstWord includes the spaces after the word, up to the end of its line.
func firstWord(text string) string {
	rest := strings.TrimLeftFunc(strings.TrimLeftFunc(text, func(r rune) bool { return !unicode.IsSpace(r) }), unicode.IsSpace)
	word := text[:len(text)-len(rest)]
	if end := strings.IndexByte(word, '\n'); end >= 0 {
		return word[:end+1]
	}
	return word
}
