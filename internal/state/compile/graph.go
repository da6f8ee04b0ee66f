package compile

import (
	"fmt"
	"slices"
	"strings"

	"pinch/internal/glob"
	"pinch/internal/value"
)

// node is a chunk, the dry run of one, or a group of aggregated ones.
type node struct {
	tag     string
	chunk   *Chunk  // nil for a group
	members []*node // of a group
	in, out []*edge // in the order they were made, which Salt's ordering depends on

	mayAggregate bool
	group        *node
}

// edge says that from comes before to.
type edge struct {
	from, to *node
	kinds    []Kind
}

// reference is the "file: /etc/motd" of a requisite. Its kind is a state module, "id" or "sls".
type reference struct{ kind, name string }

type graph struct {
	nodes []*node
	byTag map[string]*node
	edges map[[2]*node]*edge

	targets map[reference][]*node
	names   map[string][]string // the names in targets by kind, for patterns to go through
	matched map[reference][]*node
}

func newGraph() *graph {
	return &graph{
		byTag:   map[string]*node{},
		edges:   map[[2]*node]*edge{},
		targets: map[reference][]*node{},
		names:   map[string][]string{},
		matched: map[reference][]*node{},
	}
}

// add makes the node of a low chunk. Of two chunks with one tag the later wins.
func (g *graph) add(low *value.Dict, mayAggregate bool) {
	chunk := NewChunk(low)
	if n, taken := g.byTag[chunk.Tag]; taken {
		n.chunk.Low, n.mayAggregate = low, mayAggregate
		return
	}
	n := &node{tag: chunk.Tag, chunk: chunk, mayAggregate: mayAggregate}
	chunk.node, g.byTag[n.tag] = n, n
	g.nodes = append(g.nodes, n)

	for _, kind := range []string{field(low, "state"), "id"} {
		g.addTarget(reference{kind, field(low, "name")}, n)
		g.addTarget(reference{kind, field(low, "__id__")}, n)
	}
	if sls := low.GetStr("__sls__"); sls != "" {
		g.addTarget(reference{"sls", sls}, n)
	}
	for _, includer := range value.Strings(low.Get("__sls_included_from__")) {
		g.addTarget(reference{"sls", includer}, n)
	}
}

func (g *graph) addTarget(ref reference, n *node) {
	known := g.targets[ref]
	if len(known) == 0 {
		g.names[ref.kind] = append(g.names[ref.kind], ref.name)
	} else if known[len(known)-1] == n {
		return
	}
	g.targets[ref] = append(known, n)
}

// resolve returns the nodes that a reference stands for. Only a pattern of SLS names may stand for none.
func (g *graph) resolve(ref reference) (nodes []*node, ok bool) {
	if !strings.ContainsAny(ref.name, "*?[]") {
		nodes = g.targets[ref]
		return nodes, len(nodes) > 0
	}
	nodes, known := g.matched[ref]
	if !known {
		for _, name := range glob.Filter(ref.name, g.names[ref.kind]) {
			nodes = append(nodes, g.targets[reference{ref.kind, name}]...)
		}
		g.matched[ref] = nodes
	}
	return nodes, len(nodes) > 0 || ref.kind == "sls"
}

func (g *graph) connect(from, to *node, kind Kind) {
	e := g.edges[[2]*node{from, to}]
	if e == nil {
		e = &edge{from: from, to: to}
		g.edges[[2]*node{from, to}] = e
		from.out, to.in = append(from.out, e), append(to.in, e)
	}
	if !slices.Contains(e.kinds, kind) {
		e.kinds = append(e.kinds, kind)
	}
}

// linkRequisites makes the edges of one low chunk. It stops at the first problem, and returns it.
func (g *graph) linkRequisites(low *value.Dict, disabled []string) string {
	n := g.byTag[Tag(low)]
	for _, kind := range []Kind{Require, RequireAny, Watch, WatchAny, Prereq, OnFail, OnFailAny, OnFailAll, OnChanges, OnChangesAny} {
		if slices.Contains(disabled, kind.String()) {
			continue
		}
		for _, written := range value.Listify(low.Get(kind.String())) {
			if problem := g.linkReference(n, kind, written); problem != "" {
				return problem
			}
		}
	}
	return ""
}

func (g *graph) linkReference(n *node, kind Kind, written value.Value) string {
	refKind, content, qualified := FirstEntry(written)
	if !qualified {
		refKind, content = "id", written
	}
	refKind, _, _ = strings.Cut(refKind, ".")
	if value.IsNone(content) {
		return ""
	}
	low := n.chunk.Low
	name, isText := content.(value.Str)
	if !isText {
		return fmt.Sprintf("Requisite [%s: %s] in state [%s] in SLS [%s] must have a string as the value",
			kind, refKind, field(low, "name"), field(low, "__sls__"))
	}
	targets, found := g.resolve(reference{refKind, string(name)})
	if !found {
		return fmt.Sprintf("Referenced state does not exist for requisite [%s: (%s: %s)] in state [%s] in SLS [%s]",
			kind, refKind, name, field(low, "name"), field(low, "__sls__"))
	}
	for _, target := range targets {
		if kind == Prereq {
			g.linkPrereq(n, target)
			continue
		}
		if n.chunk.dryRun != nil {
			g.connect(target, n.chunk.dryRun, kind)
		}
		g.connect(target, n, kind)
	}
	return ""
}

// linkPrereq puts n between a dry run of target and its real run.
func (g *graph) linkPrereq(n, target *node) {
	n.chunk.Low.Set("__prerequiring__", true)
	target.chunk.Low.Set("__prereq__", true)
	if target.chunk.dryRun == nil {
		g.addDryRun(target)
	}
	g.connect(target.chunk.dryRun, n, Prereq)
	g.connect(n, target, Require)
	if n.chunk.dryRun != nil {
		g.connect(target.chunk.dryRun, n.chunk.dryRun, Prereq)
	}
}

func (g *graph) addDryRun(target *node) {
	dryRun := &node{tag: target.tag + "_|-__prereq_test__", chunk: target.chunk}
	target.chunk.dryRun = dryRun
	g.nodes = append(g.nodes, dryRun)
	for _, e := range target.in {
		for _, kind := range e.kinds {
			if kind != Prereq {
				g.connect(e.from, dryRun, kind)
			}
		}
	}
}
