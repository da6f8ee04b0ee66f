// Package compile turns high data into an ordered plan of low chunks. It touches nothing but the data it is given.
//
// Problems in the data are returned as Salt's messages, since a list of them is what a state run returns.
package compile

import (
	"pinch/internal/value"
)

// Options are the settings that shape a plan. The zero value is Salt's default.
type Options struct {
	// HasFunction reports whether a state function such as "service.mod_watch" exists. Nil means that none does.
	HasFunction func(name string) bool
	// Aggregate is the setting state_aggregate: True, or a list of state modules.
	Aggregate value.Value
	// DisabledRequisites are keywords to ignore.
	DisabledRequisites []string
	// DisabledFunctions are the patterns of the grain state_runs_disabled.
	DisabledFunctions []string
	OrchestrationJID  value.Value
}

func (o Options) has(function string) bool { return o.HasFunction != nil && o.HasFunction(function) }

// Plan is a run before it starts.
type Plan struct {
	// Order lists the chunks as they are to run. The target of a prereq is there twice: the first is its dry run.
	Order []*Chunk
	// Disabled lists the chunks that state.disable has taken out.
	Disabled []Disabled

	graph *graph
}

// Disabled is a chunk whose function is disabled by a pattern.
type Disabled struct {
	Chunk   *Chunk
	Pattern string
}

// High takes high data through every step to a plan. It changes high.
func High(high *value.Dict, opts Options) (*Plan, []string) {
	if problems := append(extend(high), Verify(high)...); len(problems) > 0 {
		return nil, problems
	}
	if problems := ReverseRequisites(high, opts); len(problems) > 0 {
		return nil, problems
	}
	exclude(high)
	return Lower(high, opts)
}

// Lower is the last step of High: it makes the chunks of verified high data, links them and orders them.
func Lower(high *value.Dict, opts Options) (*Plan, []string) {
	plan := &Plan{graph: newGraph()}
	var lows []*value.Dict
	for _, low := range lowsOf(high, opts.OrchestrationJID) {
		if pattern, disabled := disabledBy(low, opts.DisabledFunctions); disabled {
			plan.Disabled = append(plan.Disabled, Disabled{NewChunk(low), pattern})
			continue
		}
		plan.graph.add(low, mayAggregate(low, opts))
		lows = append(lows, low)
	}

	var problems []string
	for _, low := range lows {
		demoteWatch(low, opts)
		if problem := plan.graph.linkRequisites(low, opts.DisabledRequisites); problem != "" {
			problems = append(problems, problem)
		}
	}
	sorted := plan.graph.sort(defaultOrder(lows))
	if len(sorted) < len(plan.graph.nodes) {
		problems = append(problems, "Recursive requisites were found: "+plan.graph.describeCycle())
	}
	if len(problems) > 0 {
		return nil, problems
	}
	plan.graph.aggregate(sorted)
	for _, n := range sorted {
		plan.Order = append(plan.Order, n.chunk)
	}
	return plan, nil
}

// Lows returns the low data in order, as state.show_lowstate shows it.
func (p *Plan) Lows() []*value.Dict {
	lows := make([]*value.Dict, len(p.Order))
	for i, chunk := range p.Order {
		lows[i] = chunk.Low
	}
	return lows
}
