package yaml

import (
	"fmt"
	"slices"
	"strings"

	syntax "go.yaml.in/yaml/v3"

	"pinch/internal/value"
)

// maxAliasedValues bounds what aliases add to a document. They cost nothing to load, since they share their
// target, but whatever walks the result pays for each use.
const maxAliasedValues = 5_000_000

// builder turns nodes into values.
type builder struct {
	newDict func() *value.Dict
	repeats bool // a key may come again
	octal   bool // a leading zero means octal
	anchors map[string]*anchored
	size    int // values so far, counting each use of an alias in full
	aliased int // the part of size that is due to aliases
}

type anchored struct {
	value value.Value // nil while its content is being built
	size  int
	line  int
}

func faultAt(node *syntax.Node, format string, args ...any) error {
	return &Error{Line: node.Line, Problem: fmt.Sprintf(format, args...)}
}

func (b *builder) build(node *syntax.Node) (value.Value, error) {
	if node.Kind == syntax.AliasNode {
		return b.alias(node)
	}
	if node.Anchor == "" {
		return b.construct(node)
	}
	if first, ok := b.anchors[node.Anchor]; ok {
		return nil, faultAt(node, "found duplicate anchor '%s'; first occurrence on line %d", node.Anchor, first.line)
	}
	if b.anchors == nil {
		b.anchors = map[string]*anchored{}
	}
	anchor, before := &anchored{line: node.Line}, b.size
	b.anchors[node.Anchor] = anchor
	built, err := b.construct(node)
	anchor.value, anchor.size = built, b.size-before
	return built, err
}

func (b *builder) alias(node *syntax.Node) (value.Value, error) {
	anchor := b.anchors[node.Value]
	if anchor == nil || anchor.value == nil {
		return nil, faultAt(node, "alias '%s' is used inside its own anchor", node.Value)
	}
	b.size += anchor.size
	if b.aliased += anchor.size; b.aliased > maxAliasedValues {
		return nil, faultAt(node, "aliases expand to more than the limit of %d values", maxAliasedValues)
	}
	return anchor.value, nil
}

func (b *builder) construct(node *syntax.Node) (value.Value, error) {
	b.size++
	switch tag := tagOf(node); {
	case node.Kind == syntax.ScalarNode:
		b.size += len(node.Value) / 64 // so that a long text counts for what it costs
		text := node.Value
		if tag == "!!int" && !b.octal {
			text = withoutLeadingZeros(text)
		}
		scalar, err := constructScalar(tag, text)
		if err != nil {
			return nil, faultAt(node, "%s", err)
		}
		return scalar, nil
	case node.Kind == syntax.SequenceNode && tag == "!!seq":
		return b.sequence(node)
	case node.Kind == syntax.SequenceNode && (tag == "!!omap" || tag == "!!pairs"):
		return b.pairs(node)
	case node.Kind == syntax.MappingNode && (tag == "!!map" || tag == "!!omap"):
		return b.mapping(node)
	case node.Kind == syntax.MappingNode && tag == "!!set":
		return b.set(node)
	default:
		return nil, faultAt(node, "%s", unknownTag(tag))
	}
}

func tagOf(node *syntax.Node) string {
	if node.Kind == syntax.ScalarNode && node.Style == 0 {
		return resolve(node.Value)
	}
	return node.Tag
}

func unknownTag(tag string) error {
	if name, ok := strings.CutPrefix(tag, "!!"); ok {
		tag = "tag:yaml.org,2002:" + name
	}
	return fmt.Errorf("could not determine a constructor for the tag '%s'", tag)
}

func (b *builder) sequence(node *syntax.Node) (*value.List, error) {
	items := make([]value.Value, len(node.Content))
	for i, child := range node.Content {
		var err error
		if items[i], err = b.build(child); err != nil {
			return nil, err
		}
	}
	return value.NewList(items...), nil
}

func (b *builder) pairs(node *syntax.Node) (value.Value, error) {
	list, err := b.sequence(node)
	if err != nil {
		return nil, err
	}
	for i, item := range list.Items {
		pair, _ := item.(*value.Dict)
		if pair.Len() != 1 {
			return nil, faultAt(node.Content[i], "expected a mapping of length 1")
		}
		for key, v := range pair.All() {
			list.Items[i] = value.Tuple{key, v}
		}
	}
	return list, nil
}

func (b *builder) set(node *syntax.Node) (value.Value, error) {
	members, err := b.mapping(node)
	if err != nil {
		return nil, err
	}
	set := &value.Set{}
	for member := range members.All() {
		if err := set.Add(member); err != nil {
			return nil, err
		}
	}
	return set, nil
}

func (b *builder) mapping(node *syntax.Node) (*value.Dict, error) {
	own := b.newDict()
	var merged []*value.Dict
	for i := 0; i < len(node.Content); i += 2 {
		keyNode, valueNode := node.Content[i], node.Content[i+1]
		if tagOf(keyNode) == "!!merge" {
			sources, err := b.mergeSources(valueNode)
			if err != nil {
				return nil, err
			}
			merged = append(merged, sources...)
			continue
		}
		key, err := b.key(keyNode)
		if err != nil {
			return nil, err
		}
		if _, repeated := own.Lookup(key); repeated && !b.repeats {
			return nil, conflict(node, keyNode, key)
		}
		item, err := b.build(valueNode)
		if err != nil {
			return nil, err
		}
		if own.Put(key, item) != nil {
			return nil, faultAt(keyNode, "found unacceptable key %s; is there a Jinja {{ ... }} that was not rendered?", value.Repr(key))
		}
	}
	if merged == nil {
		return own, nil
	}
	return b.merge(node, merged, own)
}

func (b *builder) key(node *syntax.Node) (value.Value, error) {
	if tagOf(node) == "!!value" {
		return value.Str(node.Value), nil
	}
	return b.build(node)
}

func conflict(mapping, at *syntax.Node, key value.Value) error {
	return &Error{
		Line: at.Line, Problem: fmt.Sprintf("found conflicting ID '%s'", value.String(key)),
		Context: "while constructing a mapping", ContextLine: mapping.Line,
	}
}

// mergeSources returns the mappings that a << key names, in the order in which their keys come.
func (b *builder) mergeSources(node *syntax.Node) ([]*value.Dict, error) {
	built, err := b.build(node)
	if err != nil {
		return nil, err
	}
	items, isList := value.Items(built)
	if !isList {
		items = []value.Value{built}
	}
	var sources []*value.Dict
	for _, item := range slices.Backward(items) {
		source, ok := item.(*value.Dict)
		if !ok {
			return nil, faultAt(node, "expected a mapping or list of mappings for merging, but found %s", item.TypeName())
		}
		sources = append(sources, source)
	}
	return sources, nil
}

// merge puts merged keys first and lets the mapping's own win. Two sources that share any other key repeat it.
func (b *builder) merge(node *syntax.Node, sources []*value.Dict, own *value.Dict) (*value.Dict, error) {
	all := b.newDict()
	for _, source := range sources {
		for key, item := range source.All() {
			if _, overridden := own.Lookup(key); overridden {
				continue
			}
			if _, repeated := all.Lookup(key); repeated && !b.repeats {
				return nil, conflict(node, node, key)
			}
			all.Store(key, item)
		}
	}
	all.Update(own)
	return all, nil
}
