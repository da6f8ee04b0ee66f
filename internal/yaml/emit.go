package yaml

import (
	"math"
	"strings"
	"unicode/utf8"
)

// emitter lays nodes out. The library's own cannot serve: it indents lists, and has no width.
type emitter struct {
	out        strings.Builder
	step       int
	width      int
	ascii      bool
	indent     int // -1 at the root
	column     int
	flowDepth  int
	afterSpace bool // the last thing written separates tokens
	inMargin   bool // the line holds only indentation and the indicators - ? :
	openEnded  bool // the last scalar keeps its trailing line breaks, so the document needs an end marker
}

// role is the place of a node in its parent.
type role int

const (
	asItem role = iota
	asMappingPart
	asSimpleKey
)

const maxSimpleKey = 128

func newEmitter(opts DumpOptions) *emitter {
	e := &emitter{step: opts.Indent, width: opts.Width, ascii: opts.EscapeUnicode, indent: -1, afterSpace: true, inMargin: true}
	if e.step < 2 || e.step > 9 {
		e.step = 2
	}
	if e.width < 0 {
		e.width = math.MaxInt
	} else if e.width <= 2*e.step {
		e.width = 80
	}
	return e
}

func emit(root *node, opts DumpOptions) string {
	e := newEmitter(opts)
	if opts.ExplicitStart {
		e.word("---")
	}
	e.node(root, asItem)
	e.newLine()
	if opts.ExplicitEnd || e.openEnded {
		e.write("...\n")
	}
	return e.out.String()
}

func (e *emitter) write(text string) {
	e.out.WriteString(text)
	e.column += utf8.RuneCountInString(text)
	e.afterSpace, e.inMargin = false, false
}

func (e *emitter) writeRune(r rune) {
	e.out.WriteRune(r)
	e.column++
	e.afterSpace, e.inMargin = false, false
}

func (e *emitter) lineBreak(r rune) {
	e.out.WriteRune(r)
	e.column, e.afterSpace, e.inMargin = 0, true, true
}

// word writes text apart from what came before.
func (e *emitter) word(text string) {
	if !e.afterSpace {
		e.write(" ")
	}
	e.write(text)
}

// marker writes an indicator after which a block collection may start on the same line.
func (e *emitter) marker(text string) {
	inMargin := e.inMargin
	e.word(text)
	e.inMargin = inMargin
}

// newLine moves to the current indentation, on the next line unless this one is still empty.
func (e *emitter) newLine() {
	indent := max(e.indent, 0)
	if !e.inMargin || e.column > indent || e.column == indent && !e.afterSpace {
		e.lineBreak('\n')
	}
	e.write(strings.Repeat(" ", indent-e.column))
	e.afterSpace, e.inMargin = true, true
}

func (e *emitter) node(n *node, as role) {
	if n.emitted {
		e.word("*" + n.anchor)
		return
	}
	if n.anchor != "" {
		n.emitted = true
		e.word("&" + n.anchor)
	}
	outer := e.indent
	defer func() { e.indent = outer }()
	e.indent = max(outer, 0) + e.step
	if n.kind == scalarNode {
		e.scalar(n, as == asSimpleKey)
		return
	}
	if n.tag != "" {
		e.word(n.tag)
	}
	if n.flow || e.flowDepth > 0 || len(n.content) == 0 {
		e.flowCollection(n)
		return
	}
	// A list that is the value of a key is not indented.
	if outer < 0 || n.kind == sequenceNode && as != asItem && !e.inMargin {
		e.indent = max(outer, 0)
	}
	if n.kind == sequenceNode {
		e.blockSequence(n)
	} else {
		e.blockMapping(n)
	}
}

func (e *emitter) blockSequence(n *node) {
	for _, item := range n.content {
		e.newLine()
		e.marker("-")
		e.node(item, asItem)
	}
}

func (e *emitter) blockMapping(n *node) {
	for i := 0; i < len(n.content); i += 2 {
		e.newLine()
		if key := n.content[i]; isSimpleKey(key) {
			e.node(key, asSimpleKey)
			e.write(":")
		} else {
			e.marker("?")
			e.node(key, asMappingPart)
			e.newLine()
			e.marker(":")
		}
		e.node(n.content[i+1], asMappingPart)
	}
}

func (e *emitter) flowCollection(n *node) {
	opening, closing, stride := "[", "]", 1
	if n.kind == mappingNode {
		opening, closing, stride = "{", "}", 2
	}
	e.word(opening)
	e.afterSpace = true
	e.flowDepth++
	for i := 0; i < len(n.content); i += stride {
		if i > 0 {
			e.write(",")
		}
		e.wrap()
		if n.kind == mappingNode {
			e.flowKey(n.content[i])
		}
		e.node(n.content[i+stride-1], asItem)
	}
	e.flowDepth--
	e.write(closing)
	e.openEnded = false
}

func (e *emitter) flowKey(key *node) {
	if isSimpleKey(key) {
		e.node(key, asSimpleKey)
		e.write(":")
		return
	}
	e.word("?")
	e.node(key, asMappingPart)
	e.wrap()
	e.word(":")
}

func (e *emitter) wrap() {
	if e.column > e.width {
		e.newLine()
	}
}

func isSimpleKey(key *node) bool {
	if key.kind != scalarNode {
		return len(key.content) == 0
	}
	length := len(key.text)
	if key.tag == "!!binary" {
		length += len(key.tag)
	}
	return length <= maxSimpleKey && !strings.ContainsFunc(key.text, isBreak)
}
