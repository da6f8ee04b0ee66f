//go:build unix

package compare_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"pinch/test/internal/compare"
)

var graphBatches = flag.Int("graph-batches", 3, "how many batches of random requisite graphs to compare")

const graphsPerBatch = 20

// TestRandomRequisiteGraphs runs each graph for real and as a dry run, and wants Salt's order, results and changes.
func TestRandomRequisiteGraphs(t *testing.T) {
	for batch := range *graphBatches {
		t.Run(fmt.Sprint(batch), func(t *testing.T) {
			t.Parallel()
			// Salt lists failed requisites, and the targets of one requisite, in the order of a hash set.
			steps := "mask One or more requisite failed: [\\w., ]*\ndrop warnings\n"
			files := "-- etc/minion.d/semantics.conf --\nrequisite_semantics: salt\n"
			for seed := batch * graphsPerBatch; seed < (batch+1)*graphsPerBatch; seed++ {
				for _, options := range []string{"", " test=True"} {
					steps += fmt.Sprintf("call state.apply g%d%s\nunordered\nexpect __run_num__\n", seed, options)
				}
				files += newRandomGraph(seed).files()
			}
			compare.Run(t, []byte(steps+files), compare.Options{})
		})
	}
}

// randomState is one ID. States depend only on those with a lower index, so a graph has no cycle.
type randomState struct {
	id, name, function string
	options            []string
	requisites         map[string][]string
	keywords           []string // of requisites, in order
	// limit is the index below which this state's requisites must lie. A prereq on the state lowers it.
	limit     int
	isPrereqd bool
}

type randomGraph struct {
	*rand.Rand
	sls    string
	states []*randomState
}

// includedStates is how many states lie in a second file, for requisites on an SLS.
const includedStates = 2

func newRandomGraph(seed int) *randomGraph {
	g := &randomGraph{Rand: rand.New(rand.NewPCG(uint64(seed), 0)), sls: fmt.Sprintf("g%d", seed)}
	for i, label := range g.Perm(8 + g.IntN(18)) {
		g.states = append(g.states, g.newState(i, label))
	}
	for i := includedStates; i < len(g.states)-1; i++ {
		if g.IntN(7) == 0 {
			g.addPrereq(i, i+1+g.IntN(len(g.states)-i-1))
		}
	}
	for _, state := range g.states {
		for range min(g.IntN(4), state.limit) {
			g.addRequisite(state)
		}
		// Salt may take the call of a listener for the dry run of a prereq.
		if g.IntN(10) == 0 && !state.isPrereqd {
			g.link(state, "listen", g.states[g.IntN(len(g.states))])
		}
	}
	return g
}

func (g *randomGraph) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g *randomGraph) newState(index, label int) *randomState {
	s := &randomState{id: fmt.Sprintf("s%02d", label), limit: index, requisites: map[string][]string{}}
	s.name, s.function = s.id, g.pick("succeed_with_changes", "succeed_without_changes")
	if g.IntN(7) == 0 {
		s.function = g.pick("fail_with_changes", "fail_without_changes")
	}
	switch g.IntN(8) {
	case 0, 1:
		s.name = fmt.Sprintf("n%02d", index)
		s.options = append(s.options, "name: "+s.name)
	case 2:
		s.options = append(s.options, fmt.Sprintf("names: [%[1]s_z, %[1]s_a]", s.id))
	}
	if g.IntN(5) == 0 {
		s.options = append(s.options, "order: "+g.pick("first", "last", "1", "2", "-1", "-5", "10003", "20000"))
	}
	if g.IntN(25) == 0 {
		s.options = append(s.options, "failhard: True")
	}
	return s
}

func (g *randomGraph) addPrereq(from, to int) {
	state, target := g.states[from], g.states[to]
	target.limit, target.isPrereqd = min(target.limit, state.limit), true
	g.link(state, "prereq", target)
}

func (g *randomGraph) addRequisite(state *randomState) {
	keyword := g.pick("require", "require", "require_any", "watch", "watch", "watch_any",
		"onchanges", "onchanges_any", "onfail", "onfail_any", "onfail_all")
	for range 1 + strings.Count(keyword, "_") + g.IntN(2) {
		target := g.states[g.IntN(state.limit)]
		switch form := g.IntN(12); {
		case form == 0 && state.limit >= includedStates:
			state.add(keyword, "sls: "+g.sls+"_base")
		case form == 1:
			state.add(keyword, "test: '"+target.id+"*'")
		case form == 2:
			state.add(keyword, target.id)
		case form == 3:
			state.add(keyword, "id: "+target.id)
		default:
			g.link(state, keyword, target)
		}
	}
}

// link writes a requisite on its state, or now and then on its target in the _in form.
func (g *randomGraph) link(state *randomState, keyword string, target *randomState) {
	if !strings.Contains(keyword, "_") && g.IntN(3) == 0 {
		target.add(keyword+"_in", "test: "+state.id)
	} else {
		state.add(keyword, "test: "+g.pick(target.id, target.name))
	}
}

func (s *randomState) add(keyword, reference string) {
	if s.requisites[keyword] == nil {
		s.keywords = append(s.keywords, keyword)
	}
	s.requisites[keyword] = append(s.requisites[keyword], reference)
}

func (s *randomState) String() string {
	text := fmt.Sprintf("%s:\n  test:\n    - %s\n", s.id, s.function)
	for _, option := range s.options {
		text += "    - " + option + "\n"
	}
	for _, keyword := range s.keywords {
		text += fmt.Sprintf("    - %s:\n      - %s\n", keyword, strings.Join(s.requisites[keyword], "\n      - "))
	}
	return text
}

// files returns the graph as txtar files, with the states in another order than that of their requisites.
func (g *randomGraph) files() string {
	text := fmt.Sprintf("-- states/%s_base.sls --\n", g.sls)
	for _, state := range g.states[:includedStates] {
		text += state.String()
	}
	text += fmt.Sprintf("-- states/%s.sls --\ninclude: [%[1]s_base]\n", g.sls)
	for _, i := range g.Perm(len(g.states) - includedStates) {
		text += g.states[includedStates+i].String()
	}
	return text
}
