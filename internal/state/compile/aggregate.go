package compile

import (
	"fmt"
	"slices"

	"pinch/internal/value"
)

// maxGroupSize keeps the command line of an aggregated call within bounds.
const maxGroupSize = 500

func mayAggregate(low *value.Dict, opts Options) bool {
	setting := opts.Aggregate
	if low.Has("aggregate") {
		setting = low.Get("aggregate")
	}
	wanted := setting == value.True || value.Contains(items(setting), low.Get("state"))
	return wanted && opts.has(field(low, "state")+".mod_aggregate")
}

// Group returns the chunks whose work may be done along with c's, c included, or nothing if c stands alone.
func (c *Chunk) Group() []*Chunk {
	if c.node == nil || c.node.group == nil {
		return nil
	}
	var chunks []*Chunk
	for _, member := range c.node.group.members {
		chunks = append(chunks, member.chunk)
	}
	return chunks
}

// aggregate groups the nodes of a state module that do not depend on each other.
// What depends on one member of a group then depends on all of them.
func (g *graph) aggregate(sorted []*node) {
	leaders := map[string][]*node{} // the first member of each group, by state module
	for _, n := range sorted {
		if !n.mayAggregate {
			continue
		}
		state := field(n.chunk.Low, "state")
		ancestors := ancestorsOf(n)
		i := slices.IndexFunc(leaders[state], func(leader *node) bool {
			if leader.group == nil {
				return !ancestors[leader]
			}
			return !ancestors[leader.group] && len(leader.group.members) < maxGroupSize
		})
		if i < 0 {
			leaders[state] = append(leaders[state], n)
			continue
		}
		leader := leaders[state][i]
		if leader.group == nil {
			group := &node{tag: fmt.Sprintf("__aggregate_%s_%d__", state, i)}
			g.nodes = append(g.nodes, group)
			g.join(leader, group)
		}
		g.join(n, leader.group)
	}
}

func (g *graph) join(member, group *node) {
	member.group, group.members = group, append(group.members, member)
	for _, e := range member.in {
		for _, kind := range e.kinds {
			g.connect(e.from, group, kind)
		}
	}
	for _, e := range member.out {
		for _, kind := range e.kinds {
			g.connect(group, e.to, kind)
		}
	}
}

func ancestorsOf(n *node) map[*node]bool {
	ancestors := map[*node]bool{}
	for stack := []*node{n}; len(stack) > 0; {
		n, stack = stack[len(stack)-1], stack[:len(stack)-1]
		for _, e := range n.in {
			if !ancestors[e.from] {
				ancestors[e.from] = true
				stack = append(stack, e.from)
			}
		}
	}
	return ancestors
}
