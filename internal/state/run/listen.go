package run

import (
	"context"
	"fmt"
	"slices"

	"pinch/internal/state/compile"
	"pinch/internal/value"
)

// address is the "service: nginx" of listen and listen_in. Unlike other requisites, they take no patterns.
type address struct{ state, name string }

// listeners works out which states are to hear of changes at the end of a run.
type listeners struct {
	byAddress map[address][]*compile.Chunk
	bare      map[string]address // the first state with each ID or name
	changed   map[address]bool

	notified map[address]bool
	seen     map[*compile.Chunk]bool
	calls    []*compile.Chunk
	missing  []address
}

// runListeners calls mod_watch once for each state that listens to one that changed.
func (r *Runner) runListeners(ctx context.Context, order []*compile.Chunk) {
	if !slices.ContainsFunc(order, func(c *compile.Chunk) bool { return c.Low.Has("listen") || c.Low.Has("listen_in") }) {
		return
	}
	l := newListeners(order, r.results)
	for _, chunk := range order {
		own := address{chunk.Low.GetStr("state"), chunk.Low.GetStr("__id__")}
		for _, source := range l.addresses(chunk.Low.Get("listen")) {
			l.connect(source, own)
		}
		for _, listener := range l.addresses(chunk.Low.Get("listen_in")) {
			l.connect(own, listener)
		}
	}
	r.runInOrder(ctx, l.calls)

	for _, a := range l.missing {
		tag := fmt.Sprintf("Listen_Error_|-listen_%s_|-listen_%s_|-Listen_Error", a.name, a.state)
		if !r.results.Has(tag) {
			r.results.Set(tag, value.DictOf("comment", fmt.Sprintf("Referenced state %s: %s does not exist", a.state, a.name),
				"name", fmt.Sprintf("listen_%s:%s", a.state, a.name), "result", false, "changes", value.NewDict(),
				"__run_num__", r.nextRunNumber()))
		}
	}
}

func newListeners(order []*compile.Chunk, results *value.Dict) *listeners {
	l := &listeners{
		byAddress: map[address][]*compile.Chunk{},
		bare:      map[string]address{},
		changed:   map[address]bool{},
		notified:  map[address]bool{},
		seen:      map[*compile.Chunk]bool{},
	}
	for _, chunk := range order {
		state, id := chunk.Low.GetStr("state"), chunk.Low.GetStr("__id__")
		for _, name := range []string{id, chunk.Low.GetStr("name")} {
			a := address{state, name}
			l.byAddress[a] = append(l.byAddress[a], chunk)
			l.changed[a] = l.changed[a] || changed(results.GetDict(chunk.Tag))
			if _, taken := l.bare[name]; !taken {
				l.bare[name] = address{state, id}
			}
		}
	}
	return l
}

func (l *listeners) addresses(references value.Value) []address {
	var all []address
	for _, reference := range value.Listify(references) {
		if byState, ok := reference.(*value.Dict); ok {
			for state, name := range byState.Fields() {
				all = append(all, address{state, value.String(name)})
			}
		} else if a, found := l.bare[value.String(reference)]; found {
			all = append(all, a)
		}
	}
	return all
}

func (l *listeners) connect(source, listener address) {
	switch {
	case len(l.byAddress[source]) == 0:
		l.missing = append(l.missing, source)
	case !l.changed[source] || l.notified[listener]:
	case len(l.byAddress[listener]) == 0:
		l.missing = append(l.missing, listener)
	default:
		l.notified[listener] = true
		for _, chunk := range l.byAddress[listener] {
			if !l.seen[chunk] {
				l.seen[chunk] = true
				l.calls = append(l.calls, followUp(chunk, "mod_watch", "listener_"))
			}
		}
	}
}
