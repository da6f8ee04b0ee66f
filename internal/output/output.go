// Package output prints returns as Salt's outputters do.
package output

import (
	"errors"
	"fmt"
	"strings"
	"unicode"

	"pinch/internal/config"
	"pinch/internal/json"
	"pinch/internal/py"
	"pinch/internal/value"
	"pinch/internal/yaml"
)

// ErrUnknown says that there is no outputter of that name.
var ErrUnknown = errors.New("no such outputter")

// Printer formats returns.
type Printer struct {
	// Config gives output_indent, strip_colors and the state_* settings.
	Config *config.Config
	Color  bool
	// Failed colours the keys red.
	Failed bool
}

// Format returns the text for one minion's return, without a final newline.
func (p Printer) Format(outputter, minion string, ret value.Value) (text string, err error) {
	byMinion := value.DictOf(minion, ret)
	switch outputter {
	case "", "nested", "grains":
		text = p.nested(byMinion, p.Config.Int("nested_indent"))
	case "highstate":
		text = p.highstate(minion, ret)
	case "json":
		text, err = p.json(byMinion)
	case "yaml":
		text, err = p.yaml(byMinion)
	case "txt", "text":
		text = plainText(minion, ret)
	case "raw":
		text = value.Repr(byMinion)
	case "pprint":
		text, err = py.Pretty(byMinion)
	case "newline_values_only":
		text = strings.Join(value.Strings(ret), "\n")
	case "quiet":
	default:
		err = fmt.Errorf("%w: %s", ErrUnknown, outputter)
	}
	return strings.TrimRightFunc(text, unicode.IsSpace), err
}

// Nested is the nested outputter without colour, as Salt uses it inside messages.
func Nested(v value.Value) string {
	plain := Printer{Config: config.FromDict(nil)}
	return strings.TrimRightFunc(plain.nested(v, 0), unicode.IsSpace)
}

func (p Printer) json(data value.Value) (string, error) {
	opts := json.Options{
		Indent:      new(4),
		KeepUnicode: true,
		Default:     func(v value.Value) value.Value { return value.Str(value.Repr(v)) },
	}
	switch indent := p.Config.Get("output_indent"); {
	case indent == nil:
	case indent == value.Value(value.Str("pretty")):
		opts.SortKeys = true
	case value.IsNone(indent) || p.Config.Int("output_indent") < 0:
		opts.Indent = nil
	default:
		opts.Indent = new(p.Config.Int("output_indent"))
	}
	return json.Dump(data, opts)
}

func (p Printer) yaml(data value.Value) (string, error) {
	opts := yaml.DumpOptions{Layout: yaml.Block, Indent: p.Config.Int("output_indent")}
	if opts.Indent < 0 {
		opts.Layout = yaml.Flow
	}
	return yaml.Dump(data, opts)
}

func plainText(minion string, ret value.Value) string {
	lines := []string{value.String(ret)}
	if text, ok := ret.(value.Str); ok {
		lines = splitLines(string(text))
	}
	for i, line := range lines {
		lines[i] = minion + ": " + line
	}
	return strings.Join(lines, "\n")
}

func splitLines(text string) []string {
	lines, err := py.SplitLines(text, false)
	if err != nil {
		return []string{text} // more lines than a template may have, and no reason to print none
	}
	return lines
}
