package diff

import "slices"

// region is a stretch of each text, as half-open ranges of lines.
type region struct{ aLow, aHigh, bLow, bHigh int }

// block is a run of lines that both texts have.
type block struct{ a, b, size int }

// matcher does Ratcliff-Obershelp matching: take the longest common run, then do the same on each side of it.
type matcher struct {
	a, b   []string
	places [][]int // for each line of a, where b has it
	// runs[j+1] is the length of the common run that ends at b[j], as of the row of a that stamps[j+1] names.
	runs, stamps []int
	row          int
}

// From this many lines on, difflib starts no match on a line that makes up over 1% of the new text.
const popularFrom = 200

func newMatcher(a, b []string) *matcher {
	places := make(map[string][]int, len(b))
	for j, line := range b {
		places[line] = append(places[line], j)
	}
	m := &matcher{a: a, b: b, places: make([][]int, len(a)), runs: make([]int, len(b)+1), stamps: make([]int, len(b)+1)}
	for i, line := range a {
		if found := places[line]; len(b) < popularFrom || len(found) <= len(b)/100+1 {
			m.places[i] = found
		}
	}
	return m
}

// search is a region that is yet to be matched. No run in it is longer than limit, the run that it was split at.
type search struct {
	region
	limit int
}

func (m *matcher) blocks() []block {
	var found []block
	for pending := []search{{region{0, len(m.a), 0, len(m.b)}, len(m.a)}}; len(pending) > 0; {
		r := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		core := m.longest(r)
		if best := m.extend(core, r.region); best.size > 0 {
			found = append(found, best)
			pending = append(pending,
				search{region{r.aLow, best.a, r.bLow, best.b}, core.size},
				search{region{best.a + best.size, r.aHigh, best.b + best.size, r.bHigh}, core.size})
		}
	}
	slices.SortFunc(found, func(x, y block) int { return x.a - y.a })
	return found
}

// longest returns the longest common run in r: of several, the first in a, and then the first in b.
// Stopping at the limit keeps evenly spread changes from taking quadratic time.
func (m *matcher) longest(r search) block {
	best := block{a: r.aLow, b: r.bLow}
	m.row++ // no run continues from an earlier search
	for i := r.aLow; i < r.aHigh && best.size < r.limit; i++ {
		m.row++
		from, _ := slices.BinarySearch(m.places[i], r.bLow)
		to, _ := slices.BinarySearch(m.places[i], r.bHigh)
		// Backwards, so that each run is read before this row overwrites it.
		for _, j := range slices.Backward(m.places[i][from:to]) {
			size := 1
			if m.stamps[j] == m.row-1 {
				size += m.runs[j]
			}
			m.runs[j+1], m.stamps[j+1] = size, m.row
			if size > best.size || (size == best.size && best.a == i-size+1) {
				best = block{i - size + 1, j - size + 1, size}
			}
		}
	}
	return best
}

// extend grows a run over the popular lines on either side of it.
func (m *matcher) extend(run block, r region) block {
	for run.a > r.aLow && run.b > r.bLow && m.a[run.a-1] == m.b[run.b-1] {
		run = block{run.a - 1, run.b - 1, run.size + 1}
	}
	for run.a+run.size < r.aHigh && run.b+run.size < r.bHigh && m.a[run.a+run.size] == m.b[run.b+run.size] {
		run.size++
	}
	return run
}
