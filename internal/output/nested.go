package output

import (
	"slices"
	"strings"
	"unicode/utf8"

	"pinch/internal/value"
)

type tree struct {
	Printer
	lines []string
}

func (p Printer) nested(v value.Value, indent int) string {
	t := tree{Printer: p}
	t.add(v, indent, "")
	return strings.Join(t.lines, "\n")
}

func (t *tree) line(indent int, c color, text, suffix string) {
	t.lines = append(t.lines, strings.Repeat(" ", max(indent, 0))+t.paint(c, text)+suffix)
}

func (t *tree) frameColor(usual color) color {
	if t.Failed {
		return red
	}
	return usual
}

func (t *tree) add(v value.Value, indent int, bullet string) {
	if items, ok := value.Items(v); ok {
		t.addList(items, indent)
		return
	}
	switch v := v.(type) {
	case *value.Dict:
		t.addDict(v, indent)
	case *value.Set:
		t.addList(v.Members(), indent)
	case value.Str, value.Bytes:
		text, _ := value.AsText(v)
		if !utf8.ValidString(text) {
			text = "Not string data"
		}
		for _, line := range splitLines(text) {
			t.line(indent, green, bullet+t.defuse(line), "")
			bullet = strings.Repeat(" ", len(bullet))
		}
	default:
		t.line(indent, lightYellow, bullet+value.String(v), "")
	}
}

func (t *tree) addList(items []value.Value, indent int) {
	for _, item := range items {
		switch item.(type) {
		case *value.List, value.Tuple, *value.Dict:
			t.line(indent, t.frameColor(green), "|_", "")
			t.add(item, indent+2, "")
		default:
			t.add(item, indent, "- ")
		}
	}
}

func (t *tree) addDict(d *value.Dict, indent int) {
	if indent != 0 {
		t.line(indent, t.frameColor(cyan), "----------", "")
	}
	keys := d.Keys()
	if value.Sort(keys) != nil {
		slices.SortFunc(keys, func(a, b value.Value) int { return strings.Compare(value.String(a), value.String(b)) })
	}
	for _, key := range keys {
		t.line(indent, t.frameColor(cyan), value.String(key), ":")
		item, _ := d.Lookup(key)
		t.add(item, indent+4, "")
	}
}
