package yaml

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"pinch/internal/textenc"
	"pinch/internal/value"
)

// Layout is PyYAML's default_flow_style.
type Layout int

// The layouts.
const (
	Mixed Layout = iota // None: flow style for collections that hold only scalars
	Block               // False
	Flow                // True
)

// LayoutOf reads the value of a default_flow_style argument.
func LayoutOf(flowStyle value.Value) Layout {
	switch {
	case value.IsNone(flowStyle):
		return Mixed
	case value.Truth(flowStyle):
		return Flow
	}
	return Block
}

// DumpOptions are PyYAML's options. The zero value is Salt's safe_dump.
type DumpOptions struct {
	Layout        Layout
	Indent        int  // 2 unless it is from 2 to 9
	Width         int  // 0 means 80, and a negative width no limit
	KeepOrder     bool // sort_keys=False
	SortOrdered   bool // sort an OrderedDict's keys too, as Salt's yaml serializer does
	EscapeUnicode bool // allow_unicode=False
	ExplicitStart bool
	ExplicitEnd   bool
	ScalarStyle   byte // default_style: one of ' " | >, or 0
}

const maxDumpDepth = 1000

// Dump returns v as a document that ends in a line break, laid out as libyaml does it.
// A list or dict that appears twice gets an anchor, and a value that YAML has no type for is NULL.
func Dump(v value.Value, opts DumpOptions) (string, error) {
	r := representer{opts: opts, seen: map[value.Value]*node{}}
	root, err := r.represent(v, 0)
	if err != nil {
		return "", err
	}
	return emit(root, opts), nil
}

type nodeKind int

const (
	scalarNode nodeKind = iota
	sequenceNode
	mappingNode
)

// node is a value ready for the emitter.
type node struct {
	kind    nodeKind
	tag     string
	text    string
	style   byte
	flow    bool
	content []*node // of a mapping: keys and values in turn
	anchor  string
	emitted bool
}

type representer struct {
	opts    DumpOptions
	seen    map[value.Value]*node
	anchors int
}

func (r *representer) represent(v value.Value, depth int) (*node, error) {
	if depth > maxDumpDepth {
		return nil, fmt.Errorf("the value is nested deeper than the limit of %d levels", maxDumpDepth)
	}
	var n *node
	switch v := v.(type) {
	case value.Tuple:
		n = &node{kind: sequenceNode}
		return n, r.fill(n, v, depth)
	case value.Bytes:
		return &node{tag: "!!binary", text: textenc.Base64Lines(string(v)), style: '|'}, nil
	case *value.List:
		n = &node{kind: sequenceNode}
	case *value.Dict:
		n = &node{kind: mappingNode}
	case *value.Set:
		n = &node{kind: mappingNode, tag: "!!set"}
	default:
		tag, text := scalarOf(v)
		return &node{tag: tag, text: text, style: r.opts.ScalarStyle}, nil
	}
	if first, ok := r.seen[v]; ok {
		if first.anchor == "" {
			r.anchors++
			first.anchor = fmt.Sprintf("id%03d", r.anchors)
		}
		return first, nil
	}
	r.seen[v] = n
	return n, r.fill(n, r.content(v), depth)
}

func (r *representer) content(v value.Value) []value.Value {
	var content []value.Value
	switch v := v.(type) {
	case *value.List:
		return v.Items
	case *value.Set:
		for _, member := range sortedIfPossible(v.Members()) {
			content = append(content, member, value.None)
		}
	case *value.Dict:
		keys := v.Keys()
		if !r.opts.KeepOrder && (r.opts.SortOrdered || !v.IsOrdered()) {
			keys = sortedIfPossible(keys)
		}
		for _, key := range keys {
			item, _ := v.Lookup(key)
			content = append(content, key, item)
		}
	}
	return content
}

func sortedIfPossible(keys []value.Value) []value.Value {
	sorted := slices.Clone(keys)
	if value.Sort(sorted) != nil {
		return keys
	}
	return sorted
}

func (r *representer) fill(n *node, content []value.Value, depth int) error {
	onlyPlain := true
	for _, item := range content {
		child, err := r.represent(item, depth+1)
		if err != nil {
			return err
		}
		onlyPlain = onlyPlain && child.kind == scalarNode && child.style == 0
		n.content = append(n.content, child)
	}
	n.flow = r.opts.Layout == Flow || r.opts.Layout == Mixed && onlyPlain
	return nil
}

func scalarOf(v value.Value) (tag, text string) {
	switch v := value.OrNone(v).(type) {
	case value.Str:
		return "!!str", string(v)
	case value.NoneType:
		return "!!null", "null"
	case value.Bool:
		return "!!bool", strings.ToLower(value.String(v))
	case value.Int, value.BigInt:
		return "!!int", value.String(v)
	case value.Float:
		return "!!float", floatText(v)
	case value.DateTime:
		return "!!timestamp", value.String(v)
	}
	return "!!null", "NULL"
}

func floatText(f value.Float) string {
	text := value.Repr(f)
	switch {
	case math.IsNaN(float64(f)):
		return ".nan"
	case math.IsInf(float64(f), 0):
		return strings.Replace(text, "inf", ".inf", 1)
	case !strings.Contains(text, "."):
		return strings.Replace(text, "e", ".0e", 1) // YAML 1.1 reads 1e+17 as text
	}
	return text
}

// Scalar returns one value as the yaml_encode filter does: on one line, and text always in double quotes.
func Scalar(v value.Value) (string, error) {
	switch v := v.(type) {
	case value.Str:
		return DoubleQuote(string(v)), nil
	case value.Bytes:
		return textenc.Base64Lines(string(v)), nil
	}
	if _, text := scalarOf(v); text != "NULL" {
		return text, nil
	}
	return "", fmt.Errorf("yaml_encode() only works with YAML scalar data; failed for <class '%s'>", v.TypeName())
}

// DoubleQuote returns text as a double-quoted scalar in ASCII, on one line.
func DoubleQuote(text string) string {
	e := newEmitter(DumpOptions{Width: -1, EscapeUnicode: true})
	e.doubleQuoted(text, false)
	return e.out.String()
}

// SingleQuote returns text as a single-quoted scalar.
func SingleQuote(text string) string {
	e := newEmitter(DumpOptions{Width: -1})
	e.singleQuoted(text, false)
	return e.out.String()
}
