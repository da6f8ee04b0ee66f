// Package json reads and writes JSON as Python's json module does, keeping key order, big integers and NaN.
package json

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"unicode/utf16"

	"pinch/internal/value"
)

// maxDepth is where Python would give up too. It also ends the walk of a container that holds itself.
const maxDepth = 1000

// Options are the keywords of Python's json.dumps. The zero value gives its defaults.
type Options struct {
	Indent          *int // nil for one line
	SortKeys        bool
	KeepUnicode     bool // ensure_ascii=False
	ItemSep, KeySep string
	// Default replaces a value that JSON has no form for. Without it such a value is an error.
	Default func(value.Value) value.Value
}

// Dump returns v as JSON.
func Dump(v value.Value, opts Options) (string, error) {
	if opts.ItemSep == "" {
		opts.ItemSep = ", "
		if opts.Indent != nil {
			opts.ItemSep = ","
		}
	}
	if opts.KeySep == "" {
		opts.KeySep = ": "
	}
	w := writer{Options: opts}
	if err := w.write(v, 0); err != nil {
		return "", err
	}
	return w.out.String(), nil
}

type writer struct {
	Options
	out strings.Builder
}

func (w *writer) write(v value.Value, depth int) error {
	if depth > maxDepth {
		return errors.New("Circular reference detected")
	}
	if text, ok := literal(v); ok {
		w.out.WriteString(text)
		return nil
	}
	if items, ok := value.Items(v); ok {
		return w.sequence('[', ']', len(items), depth, func(i int) error { return w.write(items[i], depth+1) })
	}
	switch v := v.(type) {
	case value.Str:
		w.quote(string(v))
		return nil
	case *value.Dict:
		return w.dict(v, depth)
	}
	if w.Default != nil {
		return w.write(w.Default(v), depth+1)
	}
	return fmt.Errorf("Object of type %s is not JSON serializable", strings.TrimPrefix(v.TypeName(), "datetime."))
}

func literal(v value.Value) (string, bool) {
	switch v := v.(type) {
	case nil, value.NoneType:
		return "null", true
	case value.Bool:
		return strings.ToLower(value.Repr(v)), true
	case value.Int, value.BigInt:
		return value.Repr(v), true
	case value.Float:
		if math.IsNaN(float64(v)) {
			return "NaN", true
		}
		return strings.Replace(value.Repr(v), "inf", "Infinity", 1), true
	}
	return "", false
}

func (w *writer) dict(d *value.Dict, depth int) error {
	keys := d.Keys()
	if w.SortKeys {
		if err := value.Sort(keys); err != nil {
			return err
		}
	}
	return w.sequence('{', '}', len(keys), depth, func(i int) error {
		name, ok := literal(keys[i])
		if text, isText := keys[i].(value.Str); isText {
			name = string(text)
		} else if !ok {
			return fmt.Errorf("keys must be str, int, float, bool or None, not %s", keys[i].TypeName())
		}
		w.quote(name)
		w.out.WriteString(w.KeySep)
		item, _ := d.Lookup(keys[i])
		return w.write(item, depth+1)
	})
}

func (w *writer) sequence(start, end byte, count, depth int, item func(int) error) error {
	w.out.WriteByte(start)
	for i := range count {
		if i > 0 {
			w.out.WriteString(w.ItemSep)
		}
		w.newline(depth + 1)
		if err := item(i); err != nil {
			return err
		}
	}
	if count > 0 {
		w.newline(depth)
	}
	w.out.WriteByte(end)
	return nil
}

func (w *writer) newline(depth int) {
	if w.Indent != nil {
		w.out.WriteByte('\n')
		w.out.WriteString(strings.Repeat(" ", max(*w.Indent, 0)*depth))
	}
}

// The characters that have a short escape, and the letter of each.
const (
	escaped       = "\"\\\b\f\n\r\t"
	escapeLetters = `"\bfnrt`
)

func (w *writer) quote(text string) {
	w.out.WriteByte('"')
	for _, r := range text {
		switch short := strings.IndexRune(escaped, r); {
		case short >= 0:
			w.out.WriteByte('\\')
			w.out.WriteByte(escapeLetters[short])
		case r >= ' ' && (r < 0x7f || w.KeepUnicode):
			w.out.WriteRune(r)
		default:
			for _, unit := range utf16.AppendRune(nil, r) {
				fmt.Fprintf(&w.out, `\u%04x`, unit)
			}
		}
	}
	w.out.WriteByte('"')
}
