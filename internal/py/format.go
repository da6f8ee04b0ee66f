package py

import (
	"strings"

	"pinch/internal/value"
)

// Formatter does Python's two kinds of string formatting. The zero Formatter is plain Python.
type Formatter struct {
	// Attr and Item, if set, look up the ".name" and "[key]" of a replacement field.
	Attr func(v value.Value, name string) (value.Value, error)
	Item func(v, key value.Value) (value.Value, error)
	// Escape, if set, gives the text to insert, from a value and its formatted text.
	Escape func(v value.Value, text string) string
}

// Method is format.format(*args) or format.format_map(*args), as name says.
func (f Formatter) Method(format, name string, args Args) (value.Value, error) {
	r := &replacer{Formatter: f, pos: args.Pos, named: args.Kw}
	if name == "format_map" {
		if err := args.Unpack(name, "mapping", &r.named); err != nil {
			return nil, err
		}
		r.pos = nil
	}
	text, err := r.expand(format, 0)
	return value.Str(text), err
}

// replacer is the state of one call of str.format.
type replacer struct {
	Formatter
	pos       []value.Value
	named     value.Value
	automatic int // the number of fields that were numbered automatically
	manual    bool
}

func (r *replacer) expand(format string, depth int) (string, error) {
	if depth > 2 {
		return "", ValueError("Max string recursion exceeded")
	}
	var b strings.Builder
	for {
		i := strings.IndexAny(format, "{}")
		if i < 0 {
			return b.String() + format, nil
		}
		b.WriteString(format[:i])
		brace, rest := format[i:i+1], format[i+1:]
		if strings.HasPrefix(rest, brace) {
			b.WriteString(brace)
			format = rest[1:]
			continue
		} else if brace == "}" || rest == "" {
			return "", ValueError("Single '%s' encountered in format string", brace)
		}
		f, rest, err := cutField(rest)
		if err != nil {
			return "", err
		}
		text, err := r.replace(f, depth)
		if err == nil {
			err = CheckText(b.Len() + len(text))
		}
		if err != nil {
			return "", err
		}
		b.WriteString(text)
		format = rest
	}
}

// field is {name!conversion:spec}.
type field struct {
	name, spec string
	conversion rune
}

// cutField reads a field after its opening brace, and returns what follows it.
func cutField(text string) (f field, rest string, err error) {
	end := 0
	for ; end < len(text) && !strings.Contains("}:!", text[end:end+1]); end++ {
		switch text[end] {
		case '{':
			return f, "", ValueError("unexpected '{' in field name")
		case '[':
			key, _, _ := strings.Cut(text[end:], "]")
			end += len(key) - 1
		}
	}
	if end == len(text) {
		return f, "", ValueError("expected '}' before end of string")
	}
	if f.name, rest = text[:end], text[end:]; rest[0] == '!' {
		if len(rest) == 1 {
			return f, "", ValueError("end of string while looking for conversion specifier")
		}
		if f.conversion, rest = rune(rest[1]), rest[2:]; rest != "" && rest[0] != ':' && rest[0] != '}' {
			return f, "", ValueError("expected ':' after conversion specifier")
		}
	}
	rest = strings.TrimPrefix(rest, ":")
	for i, depth := 0, 1; i < len(rest); i++ {
		switch rest[i] {
		case '{':
			depth++
		case '}':
			if depth--; depth == 0 {
				f.spec = rest[:i]
				return f, rest[i+1:], nil
			}
		}
	}
	return f, "", ValueError("unmatched '{' in format spec")
}

func (r *replacer) replace(f field, depth int) (string, error) {
	v, err := r.resolve(f.name)
	if err != nil {
		return "", err
	}
	if f.conversion != 0 {
		text, err := convert(f.conversion, v)
		if err != nil {
			return "", err
		}
		v = value.Str(text)
	}
	if f.spec != "" {
		if f.spec, err = r.expand(f.spec, depth+1); err != nil {
			return "", err
		}
	}
	text, err := Format(v, f.spec)
	if r.Escape != nil {
		text = r.Escape(v, text)
	}
	return text, err
}

// convert applies str, repr or ascii, by its first letter.
func convert(letter rune, v value.Value) (string, error) {
	switch letter {
	case 's':
		return Str(v)
	case 'r':
		return Repr(v)
	case 'a':
		text, err := Repr(v)
		return escapeNonASCII(text), err
	}
	return "", ValueError("Unknown conversion specifier %c", letter)
}

func cutAccessor(path string) (name, rest string) {
	if i := strings.IndexAny(path, ".["); i >= 0 {
		return path[:i], path[i:]
	}
	return path, ""
}

// resolve returns the value of a field's name, such as "0.a[b]".
func (r *replacer) resolve(path string) (value.Value, error) {
	name, path := cutAccessor(path)
	v, err := r.argument(name, path == "")
	for path != "" && err == nil {
		var closed bool
		switch path[0] {
		case '.':
			name, path = cutAccessor(path[1:])
			v, err = r.attr(v, name)
		case '[':
			if name, path, closed = strings.Cut(path[1:], "]"); !closed {
				return nil, ValueError("Missing ']' in format string")
			}
			v, err = r.item(v, keyOf(name))
		default:
			return nil, ValueError("Only '.' or '[' may follow ']' in format field specifier")
		}
		if name == "" {
			return nil, ValueError("Empty attribute in format string")
		}
	}
	return v, err
}

func keyOf(name string) value.Value {
	if n, rest, found := leadingNumber(name); found && rest == "" {
		return value.Int(n)
	}
	return value.Str(name)
}

// argument looks up the first part of a field's name. As in string.Formatter, which Jinja2's sandbox uses, only
// a number that stands alone conflicts with automatic numbering.
func (r *replacer) argument(name string, alone bool) (value.Value, error) {
	i, numbered := keyOf(name).(value.Int)
	switch {
	case name == "" && r.manual, numbered && alone && r.automatic > 0:
		return nil, ValueError("cannot switch from manual field specification to automatic field numbering")
	case name == "":
		i = value.Int(r.automatic)
		r.automatic++
	case numbered:
		r.manual = r.manual || alone
	default:
		return mustItem(r.named, value.Str(name))
	}
	if i >= value.Int(len(r.pos)) {
		return nil, Errorf("IndexError", "tuple index out of range")
	}
	return r.pos[i], nil
}

func (r *replacer) attr(v value.Value, name string) (value.Value, error) {
	if r.Attr != nil {
		return r.Attr(v, name)
	}
	if attr := Attr(v, name); attr != nil {
		return attr, nil
	}
	return nil, NoAttribute(v, name)
}

func (r *replacer) item(v, key value.Value) (value.Value, error) {
	if r.Item != nil {
		return r.Item(v, key)
	}
	return mustItem(v, key)
}

// mustItem is Item with an error for what is missing.
func mustItem(v, key value.Value) (value.Value, error) {
	if err := Present(v); err != nil {
		return nil, err
	}
	if item, err := Item(v, key); item != nil || err != nil {
		return item, err
	}
	if _, ok := key.(value.Str); ok && isSequence(v) {
		return nil, TypeError("%s indices must be integers or slices, not str", v.TypeName())
	}
	return nil, keyError(key)
}
