package module

import (
	"maps"
	"sync"
)

// Fallback is something that Pinch lacks and had the host's Python Salt do. Both fields become labels of a metric,
// so they hold names such as "function" and "lvm.pvdisplay", and never an argument.
type Fallback struct{ Kind, Name string }

type tally struct {
	mu     sync.Mutex
	counts map[Fallback]int
}

func tallyOf(env *Env) *tally {
	type key struct{}
	t, _ := Remember(env.Memo, key{}, func() (*tally, error) { return &tally{counts: map[Fallback]int{}}, nil })
	return t
}

// CountFallback notes one use of the fallback in this job.
func CountFallback(env *Env, kind, name string) {
	t := tallyOf(env)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.counts[Fallback{kind, name}]++
}

// Fallbacks returns how often this job has used each fallback so far.
func Fallbacks(env *Env) map[Fallback]int {
	t := tallyOf(env)
	t.mu.Lock()
	defer t.mu.Unlock()
	return maps.Clone(t.counts)
}
