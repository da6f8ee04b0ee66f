package py

import (
	"strings"

	"pinch/internal/value"
)

func strMethod(name string) method[string] {
	switch name {
	case "split", "rsplit":
		return strSplit
	case "splitlines":
		return strSplitLines
	case "partition", "rpartition":
		return strPartition
	case "strip", "lstrip", "rstrip":
		return strStrip
	case "removeprefix", "removesuffix":
		return strRemoveAffix
	case "startswith", "endswith":
		return strHasAffix
	case "find", "rfind", "index", "rindex", "count":
		return strFind
	case "replace":
		return strReplace
	case "join":
		return strJoin
	case "center", "ljust", "rjust":
		return strJustify
	case "zfill":
		return strZeroFill
	case "expandtabs":
		return strExpandTabs
	case "translate":
		return strTranslate
	case "maketrans":
		return strMakeTable
	case "encode":
		return strEncode
	case "format", "format_map":
		return func(s string, c call) (value.Value, error) { return Formatter{}.Method(s, c.name, c.Args) }
	}
	if convert := caseConversion(name); convert != nil {
		return func(s string, c call) (value.Value, error) { return value.Str(convert(s)), c.unpack() }
	}
	if test := characterTest(name); test != nil {
		return func(s string, c call) (value.Value, error) { return value.Bool(test(s)), c.unpack() }
	}
	return nil
}

func strStrip(s string, c call) (value.Value, error) {
	var chars value.Value
	if err := c.unpack("chars?", &chars); err != nil {
		return nil, err
	}
	stripped := IsSpace
	if set, ok := AsStr(chars); ok {
		stripped = func(r rune) bool { return strings.ContainsRune(set, r) }
	} else if !value.IsNone(chars) {
		return nil, TypeError("%s arg must be None or str", c.name)
	}
	if c.name != "rstrip" {
		s = strings.TrimLeftFunc(s, stripped)
	}
	if c.name != "lstrip" {
		s = strings.TrimRightFunc(s, stripped)
	}
	return value.Str(s), nil
}

func strRemoveAffix(s string, c call) (value.Value, error) {
	var affix string
	err := c.unpack("affix", &affix)
	if c.name == "removeprefix" {
		return value.Str(strings.TrimPrefix(s, affix)), err
	}
	return value.Str(strings.TrimSuffix(s, affix)), err
}

// search is the arguments of a method that looks for something between two optional indexes.
type search struct {
	wanted value.Value
	within string
	offset int
	empty  bool // the indexes leave no room even for an empty string
}

func searchOf(s string, c call) (search, error) {
	var wanted, start, end value.Value
	if err := c.unpack("sub", &wanted, "start?", &start, "end?", &end); err != nil || start == nil && end == nil {
		return search{wanted: wanted, within: s}, err
	}
	length := runeCount(s)
	bounds, err := sliceIndexes(length, start, end, nil)
	first, _ := sliceIndex(start, 0)
	return search{wanted, substring(s, bounds.Start, bounds.Stop), bounds.Start, first > length || bounds.Start > bounds.Stop}, err
}

func strHasAffix(s string, c call) (value.Value, error) {
	q, err := searchOf(s, c)
	if err != nil {
		return nil, err
	}
	has := strings.HasPrefix
	if c.name == "endswith" {
		has = strings.HasSuffix
	}
	choices, isTuple := q.wanted.(value.Tuple)
	if !isTuple {
		choices = value.Tuple{q.wanted}
	}
	for _, choice := range choices {
		switch affix, ok := AsStr(choice); {
		case !ok && isTuple:
			return nil, TypeError("tuple for %s must only contain str, not %s", c.name, value.TypeName(choice))
		case !ok:
			return nil, TypeError("%s first arg must be str or a tuple of str, not %s", c.name, value.TypeName(choice))
		case !q.empty && has(q.within, affix):
			return value.True, nil
		}
	}
	return value.False, nil
}

func mustBeStr(v value.Value) (string, error) {
	s, ok := AsStr(v)
	if !ok {
		return "", TypeError("must be str, not %s", value.TypeName(v))
	}
	return s, nil
}

func strFind(s string, c call) (value.Value, error) {
	q, err := searchOf(s, c)
	if err != nil {
		return nil, err
	}
	part, err := mustBeStr(q.wanted)
	if err != nil {
		return nil, err
	}
	i := strings.Index(q.within, part)
	if c.name[0] == 'r' {
		i = strings.LastIndex(q.within, part)
	}
	switch found := i >= 0 && !q.empty; {
	case found && c.name == "count":
		return value.Int(strings.Count(q.within, part)), nil
	case found:
		return value.Int(q.offset + runeCount(q.within[:i])), nil
	case c.name == "count":
		return value.Int(0), nil
	case strings.HasSuffix(c.name, "find"):
		return value.Int(-1), nil
	}
	return nil, ValueError("substring not found")
}

func strReplace(s string, c call) (value.Value, error) {
	var old, replacement string
	count := -1
	if err := c.unpack("old", &old, "new", &replacement, "count?", &count); err != nil {
		return nil, err
	}
	if found := strings.Count(s, old); count < 0 || count > found {
		count = found
	}
	if growth := len(replacement) - len(old); growth > 0 && count > (MaxText-len(s))/growth {
		return nil, CheckText(MaxText + 1)
	}
	return value.Str(strings.Replace(s, old, replacement, count)), nil
}

func strJoin(separator string, c call) (value.Value, error) {
	var items value.Value
	if err := c.unpack("iterable", &items); err != nil {
		return nil, err
	}
	if !IsIterable(items) {
		return nil, TypeError("can only join an iterable")
	}
	i := -1
	text, err := Join(separator, items, func(item value.Value) (string, error) {
		text, ok := AsStr(item)
		if i++; !ok {
			return "", TypeError("sequence item %d: expected str instance, %s found", i, value.TypeName(item))
		}
		return text, nil
	})
	return value.Str(text), err
}

// Join returns the texts of an iterable's items with a separator between them.
func Join(separator string, items value.Value, text func(value.Value) (string, error)) (string, error) {
	var b strings.Builder
	before := ""
	err := Each(items, func(item value.Value) error {
		s, err := text(item)
		if err != nil {
			return err
		}
		b.WriteString(before)
		b.WriteString(s)
		before = separator
		return CheckText(b.Len())
	})
	return b.String(), err
}

func strTranslate(s string, c call) (value.Value, error) {
	var table value.Value
	if err := c.unpack("table", &table); err != nil {
		return nil, err
	}
	text, err := Join("", value.Str(s), func(char value.Value) (string, error) {
		mapped, err := Item(table, value.Int([]rune(char.(value.Str))[0]))
		switch mapped := Base(mapped).(type) {
		case nil:
			return value.String(char), err
		case value.NoneType:
			return "", nil
		case value.Int:
			return string(rune(mapped)), nil
		case value.Str:
			return string(mapped), nil
		}
		return "", TypeError("character mapping must return integer, None or str")
	})
	return value.Str(text), err
}

func strMakeTable(_ string, c call) (value.Value, error) {
	if len(c.Pos) == 1 {
		return tableFromDict(c.Pos[0])
	}
	var from, to, dropped string
	if err := c.unpack("x", &from, "y", &to, "z?", &dropped); err != nil {
		return nil, err
	}
	table, targets := value.NewDict(), []rune(to)
	if runeCount(from) != len(targets) {
		return nil, ValueError("the first two maketrans arguments must have equal length")
	}
	for i, r := range []rune(from) {
		table.Store(value.Int(r), value.Int(targets[i]))
	}
	for _, r := range dropped {
		table.Store(value.Int(r), value.None)
	}
	return table, nil
}

func tableFromDict(v value.Value) (value.Value, error) {
	d, ok := v.(*value.Dict)
	if !ok {
		return nil, TypeError("if you give only one argument to maketrans it must be a dict")
	}
	table := value.NewDict()
	for key, item := range d.All() {
		if char, ok := AsStr(key); ok {
			if runeCount(char) != 1 {
				return nil, ValueError("string keys in translate table must be of length 1")
			}
			key = value.Int([]rune(char)[0])
		}
		table.Store(key, item)
	}
	return table, nil
}
