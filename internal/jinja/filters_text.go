package jinja

import (
	"strings"
	"unicode/utf8"

	"pinch/internal/py"
	"pinch/internal/value"
)

func filterTrim(c call) (value.Value, error) {
	var v, chars value.Value
	if err := c.unpack("value", &v, "chars?", &chars); err != nil {
		return nil, err
	}
	return c.strMethod(v, "strip", chars)
}

func filterCenter(c call) (value.Value, error) {
	var v, width value.Value = nil, value.Int(80)
	if err := c.unpack("value", &v, "width?", &width); err != nil {
		return nil, err
	}
	return c.strMethod(v, "center", width)
}

func filterReplace(c call) (_ value.Value, err error) {
	var v, old, replacement, count value.Value
	if err := c.unpack("s", &v, "old", &old, "new", &replacement, "count?", &count); err != nil {
		return nil, err
	}
	if value.IsNone(count) {
		count = value.Int(-1)
	}
	if !c.escaping {
		v = py.Base(v)
	} else if isMarkup(old) || isMarkup(replacement) {
		v, err = escape(v)
	}
	for _, text := range []*value.Value{&v, &old, &replacement} {
		if err == nil {
			*text, err = softStr(*text)
		}
	}
	if err != nil {
		return nil, err
	}
	return c.strMethod(v, "replace", old, replacement, count)
}

func filterFormat(c call) (value.Value, error) {
	var args value.Value = value.Tuple(c.Pos[1:])
	if c.Kw.Len() > 0 {
		if len(c.Pos) > 1 {
			return nil, py.Errorf(classArgument, "can't handle positional and keyword arguments at the same time")
		}
		args = c.Kw
	}
	format, err := softStr(c.Pos[0])
	if err != nil {
		return nil, err
	}
	return py.Binary(py.Mod, format, args)
}

// titleWords is not str.title: a word starts only after whitespace, a hyphen or an opening bracket.
func titleWords(text string) value.Value {
	isBreak := func(r rune) bool { return py.IsSpace(r) || strings.ContainsRune("-({[<", r) }
	var b strings.Builder
	for text != "" {
		first, size := utf8.DecodeRuneInString(text)
		end := strings.IndexFunc(text, func(r rune) bool { return isBreak(r) != isBreak(first) })
		if end < 0 {
			end = len(text)
		}
		b.WriteString(py.Upper(text[:size]) + py.Lower(text[size:end]))
		text = text[end:]
	}
	return value.Str(b.String())
}

func countWords(text string) value.Value {
	count := 0
	for range strings.FieldsFuncSeq(text, func(r rune) bool { return !py.IsWord(r) }) {
		count++
	}
	return value.Int(count)
}

// indentation reads a width, which is a number of spaces or the text itself.
func indentation(width value.Value) (string, error) {
	if text, ok := py.AsStr(width); ok {
		return text, nil
	}
	spaces, err := py.Binary(py.Mul, value.Str(" "), width)
	return value.String(spaces), err
}

func filterIndent(c call) (value.Value, error) {
	var v, width value.Value = nil, value.Int(4)
	var first, blank bool
	if err := c.unpack("s", &v, "width?", &width, "first?", &first, "blank?", &blank); err != nil {
		return nil, err
	}
	indent, err := indentation(width)
	if err == nil {
		err = py.Present(v)
	}
	if err != nil {
		return nil, err
	}
	text, ok := py.AsStr(v)
	if !ok {
		return nil, py.TypeError("indent() needs a str, not %s", v.TypeName())
	}
	lines, err := py.SplitLines(text+"\n", false)
	if err == nil {
		err = py.CheckText(len(text) + len(lines)*len(indent))
	}
	if err != nil {
		return nil, err
	}
	for i, line := range lines {
		if i == 0 && first || i > 0 && (blank || line != "") {
			lines[i] = indent + line
		}
	}
	return markupIf(isMarkup(v), strings.Join(lines, "\n")), nil
}

func filterTruncate(c call) (_ value.Value, err error) {
	var v, slack value.Value
	length, killWords, end, leeway := 255, false, "...", 5
	if err := c.unpack("s", &v, "length?", &length, "killwords?", &killWords, "end?", &end, "leeway?", &slack); err != nil {
		return nil, err
	}
	if !value.IsNone(slack) {
		if leeway, err = py.Index(slack); err != nil {
			return nil, err
		}
	}
	endLength := utf8.RuneCountInString(end)
	if length < endLength {
		return nil, py.Errorf("AssertionError", "expected length >= %d, got %d", endLength, length)
	} else if leeway < 0 {
		return nil, py.Errorf("AssertionError", "expected leeway >= 0, got %d", leeway)
	}
	if size, err := py.Len(v); err != nil || size-leeway <= length {
		return v, err
	}
	text, ok := py.AsStr(v)
	if !ok {
		return nil, py.TypeError("truncate() needs a str, not %s", v.TypeName())
	}
	text = string([]rune(text)[:length-endLength])
	if space := strings.LastIndexByte(text, ' '); space >= 0 && !killWords {
		text = text[:space]
	}
	return py.Binary(py.Add, markupIf(isMarkup(v), text), value.Str(end))
}

func prettyPrint(v value.Value) (value.Value, error) {
	text, err := py.Pretty(v)
	return value.Str(text), err
}
