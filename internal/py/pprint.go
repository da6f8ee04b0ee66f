package py

import (
	"cmp"
	"slices"
	"strings"

	"pinch/internal/value"
)

// Pretty is pprint.pformat(v).
func Pretty(v value.Value) (string, error) { return PrettyWith(v, 1, 80) }

// PrettyWith is pprint.pformat(v, indent, width), for a positive indent.
func PrettyWith(v value.Value, indent, width int) (string, error) {
	if err := CheckWeight(v); err != nil {
		return "", err
	}
	v, err := withSortedKeys(v, 0)
	if err != nil {
		return "", err
	}
	p := prettyPrinter{step: indent, width: width}
	p.print(v, 0, 0)
	return p.String(), CheckText(p.Len())
}

// withSortedKeys returns a copy of v in which every dict is sorted.
func withSortedKeys(v value.Value, depth int) (_ value.Value, err error) {
	if depth > MaxNesting {
		return nil, NestingError()
	}
	if d, ok := v.(*value.Dict); ok {
		ordered := value.NewDict()
		for _, key := range sortedLoosely(d.Keys()) {
			item, _ := d.Lookup(key)
			if item, err = withSortedKeys(item, depth+1); err != nil {
				return nil, err
			}
			ordered.Store(key, item)
		}
		return ordered, nil
	}
	items, ok := value.Items(v)
	if !ok {
		return v, nil
	}
	items = slices.Clone(items)
	for i := 0; i < len(items) && err == nil; i++ {
		items[i], err = withSortedKeys(items[i], depth+1)
	}
	return itemsLike(v, items), err
}

// sortedLoosely orders values that have no order by the names of their types.
func sortedLoosely(items []value.Value) []value.Value {
	slices.SortStableFunc(items, func(a, b value.Value) int {
		if sign, err := value.Compare(Base(a), Base(b)); err == nil {
			return sign
		}
		return cmp.Compare(a.TypeName(), b.TypeName())
	})
	return items
}

type prettyPrinter struct {
	strings.Builder
	step, width int
}

// print writes v, which starts in column indent and must leave room for some characters after it.
func (p *prettyPrinter) print(v value.Value, indent, after int) {
	if p.Len() > MaxText {
		return
	}
	text := value.Repr(v)
	if runeCount(text) <= p.width-indent-after {
		p.WriteString(text)
		return
	}
	switch v := v.(type) {
	case *value.List:
		p.items("[", v.Items, "]", indent, after, nil)
	case *value.Set:
		p.items("{", sortedLoosely(v.Members()), "}", indent, after, nil)
	case *value.Dict:
		p.items("{", v.Keys(), "}", indent, after, v)
	case value.Tuple:
		if len(v) == 1 {
			p.items("(", v, ",)", indent, after, nil)
		} else {
			p.items("(", v, ")", indent, after, nil)
		}
	case value.Str:
		p.longText(string(v), indent, after)
	default:
		p.WriteString(text)
	}
}

// items writes one item on each line. With a dict, they are its keys.
func (p *prettyPrinter) items(open string, items []value.Value, end string, indent, after int, d *value.Dict) {
	p.WriteString(open + strings.Repeat(" ", p.step-1))
	for i, item := range items {
		column, room := indent+p.step, len(",")
		if i > 0 {
			p.WriteString(",\n" + strings.Repeat(" ", column))
		}
		if i == len(items)-1 {
			room = after + len(end)
		}
		if d != nil {
			label := value.Repr(item) + ": "
			p.WriteString(label)
			item, _ = d.Lookup(item)
			column += runeCount(label)
		}
		p.print(item, column, room)
	}
	p.WriteString(end)
}

// longText writes a string as adjacent literals, cut after line ends and whitespace.
func (p *prettyPrinter) longText(text string, indent, after int) {
	alone := indent == 0
	if alone {
		indent, after = 1, 1
	}
	var literals []string
	current := ""
	for text != "" {
		word := leadingWord(text)
		room := p.width - indent
		if text = text[len(word):]; text == "" {
			room -= after
		}
		if current != "" && (endsLine(current) || runeCount(value.Repr(value.Str(current+word))) > room) {
			literals, current = append(literals, value.Repr(value.Str(current))), ""
		}
		current += word
	}
	literals = append(literals, value.Repr(value.Str(current)))
	joined := strings.Join(literals, "\n"+strings.Repeat(" ", indent))
	if alone && len(literals) > 1 {
		joined = "(" + joined + ")"
	}
	p.WriteString(joined)
}

// leadingWord returns the first word of text with the whitespace after it, up to the end of its line.
func leadingWord(text string) string {
	previous := 'x'
	for i, r := range text {
		if IsSpace(previous) && !IsSpace(r) || isLineBreak(previous) && (previous != '\r' || r != '\n') {
			return text[:i]
		}
		previous = r
	}
	return text
}

func endsLine(text string) bool { return strings.TrimRightFunc(text, isLineBreak) != text }
