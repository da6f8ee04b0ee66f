package compile

import (
	"fmt"
	"slices"
	"strings"

	"pinch/internal/value"
)

// describeCycle names the states and requisites of the first cycle.
func (g *graph) describeCycle() string {
	var steps []string
	for _, e := range g.findCycle() {
		kind, dependent := e.kinds[0], e.to.chunk.Low
		if kind == Require && !dependent.Has("require") {
			kind = Prereq // the edge that holds back the target of a prereq
		}
		steps = append(steps, fmt.Sprintf("(%s, '%s', %s)", describeLow(dependent), kind, describeLow(e.from.chunk.Low)))
	}
	return strings.Join(steps, ", ")
}

func describeLow(low *value.Dict) string {
	description := value.DictOf("SLS", low.Get("__sls__"), "ID", low.Get("__id__"))
	if !value.Equal(low.Get("__id__"), low.Get("name")) {
		description.Set("NAME", low.Get("name"))
	}
	return value.Repr(description)
}

// findCycle searches depth first, with a stack of its own since a chain may be very long.
func (g *graph) findCycle() []*edge {
	followed := map[*node]int{} // how many of a node's edges
	onPath := map[*node]bool{}
	for _, current := range g.nodes {
		var path []*edge
		for {
			onPath[current] = followed[current] < len(current.out)
			if onPath[current] {
				e := current.out[followed[current]]
				followed[current]++
				path = append(path, e)
				if onPath[e.to] {
					return path[slices.IndexFunc(path, func(step *edge) bool { return step.from == e.to }):]
				}
				current = e.to
			} else if len(path) > 0 {
				current, path = path[len(path)-1].from, path[:len(path)-1]
			} else {
				break
			}
		}
	}
	return nil
}

// Dot returns the plan's requisites as a Graphviz graph.
func (p *Plan) Dot() string {
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace
	lines := []string{"digraph G {"}
	for _, n := range p.graph.nodes {
		if n.chunk == nil {
			state := field(n.members[0].chunk.Low, "state")
			lines = append(lines, fmt.Sprintf(`  "%s" [label="Aggregate %s", shape=box];`, escape(n.tag), escape(state)))
			continue
		}
		id, name := field(n.chunk.Low, "__id__"), field(n.chunk.Low, "name")
		label := Function(n.chunk.Low) + "\n" + id
		if name != id {
			label += "\n(" + name + ")"
		}
		lines = append(lines, fmt.Sprintf(`  "%s" [label="%s"];`, escape(n.tag), escape(label)))
	}
	for _, n := range p.graph.nodes {
		for _, e := range n.out {
			for _, kind := range e.kinds {
				lines = append(lines, fmt.Sprintf(`  "%s" -> "%s" [label="%s"];`, escape(n.tag), escape(e.to.tag), kind))
			}
		}
	}
	return strings.Join(append(lines, "}"), "\n")
}
