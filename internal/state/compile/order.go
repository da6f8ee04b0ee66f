package compile

import (
	"cmp"
	"container/heap"
	"math"

	"pinch/internal/value"
)

// lastOffset is how far "order: last" lies beyond the default order.
const lastOffset = 1_000_000

// defaultOrder returns the order of a state that has none: after all that have one.
func defaultOrder(lows []*value.Dict) int64 {
	fallback := int64(1)
	for _, low := range lows {
		if order, ok := value.AsInt(low.Get("order")); ok && order >= fallback {
			fallback = order + 100
		}
	}
	return fallback
}

// sort returns the nodes, each after those it depends on and otherwise by rank.
// Nodes on or behind a cycle are left out.
func (g *graph) sort(fallback int64) []*node {
	ready := &rankHeap{}
	waitsFor := make(map[*node]int, len(g.nodes))
	for _, n := range g.nodes {
		if waitsFor[n] = len(n.in); len(n.in) == 0 {
			heap.Push(ready, rankOf(n, fallback))
		}
	}
	sorted := make([]*node, 0, len(g.nodes))
	for ready.Len() > 0 {
		n := heap.Pop(ready).(*rank).node
		sorted = append(sorted, n)
		for _, e := range n.out {
			if waitsFor[e.to]--; waitsFor[e.to] == 0 {
				heap.Push(ready, rankOf(e.to, fallback))
			}
		}
	}
	return sorted
}

// rank decides between nodes that are both free to run.
type rank struct {
	urgency float64 // the order, or that of a state which waits for this one if it is lower
	order   float64
	label   string
	node    *node
}

func rankOf(n *node, fallback int64) *rank {
	low := n.chunk.Low
	order := settleOrder(low, fallback)
	r := &rank{urgency: order, order: order, node: n}
	r.label = field(low, "state") + field(low, "name") + field(low, "fun")

	// Salt heeds a waiting state only if its requisite ranks no lower than all before it.
	highest := Kind(0)
	for _, e := range n.out {
		for _, kind := range e.kinds {
			if kind >= highest {
				highest = kind
				r.urgency = min(r.urgency, writtenOrder(e.to.chunk.Low, fallback))
			}
		}
	}
	return r
}

// writtenOrder returns the order of a low chunk as a number, before names and negative orders are worked in.
func writtenOrder(low *value.Dict, fallback int64) float64 {
	written := low.Get("order")
	if written == nil {
		return math.Inf(1)
	}
	order, _ := value.AsFloat(numericOrder(written, fallback))
	return order
}

func numericOrder(written value.Value, fallback int64) value.Value {
	if _, ok := value.AsFloat(written); ok {
		return written
	}
	switch value.String(written) {
	case "first":
		return value.Int(0)
	case "last":
		return value.Int(fallback + lastOffset)
	}
	return value.Int(fallback)
}

// settleOrder stores the final order in a low chunk, and returns it.
func settleOrder(low *value.Dict, fallback int64) float64 {
	settled := numericOrder(low.Get("order"), fallback)
	order, _ := value.AsFloat(settled)
	if position, ok := value.AsFloat(low.Delete("name_order")); ok {
		order += position / 10000
		settled = value.Float(order)
	}
	if order < 0 {
		order += float64(fallback + lastOffset)
		if _, whole := settled.(value.Int); whole {
			settled = value.Int(order)
		} else {
			settled = value.Float(order)
		}
	}
	low.Set("order", settled)
	return order
}

type rankHeap []*rank

func (h rankHeap) Len() int      { return len(h) }
func (h rankHeap) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h *rankHeap) Push(r any)   { *h = append(*h, r.(*rank)) }

func (h rankHeap) Less(i, j int) bool {
	a, b := h[i], h[j]
	if byOrder := cmp.Or(cmp.Compare(a.urgency, b.urgency), cmp.Compare(a.order, b.order)); byOrder != 0 {
		return byOrder < 0
	}
	return cmp.Or(cmp.Compare(a.label, b.label), cmp.Compare(a.node.tag, b.node.tag)) < 0
}

func (h *rankHeap) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
