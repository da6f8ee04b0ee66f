package daemon

import (
	"runtime/debug"
	"sync"
	"time"
)

const (
	// idleAfter is how long the daemon must have had no work before it gives memory back.
	idleAfter = 5 * time.Second
	// worthFreeing keeps an occasional ping from paying for a garbage collection and for page faults.
	worthFreeing = 4 << 20
)

// idler gives back what starting, or a burst of jobs, has left resident. Go would take minutes over the heap, and
// never let go of the code that ran only once.
type idler struct {
	mu    sync.Mutex
	timer *time.Timer
	lean  int64 // the resident bytes after the last time
}

// busy notes that there is work, or just was.
func (i *idler) busy() {
	i.mu.Lock()
	defer i.mu.Unlock()
	if i.timer == nil {
		i.timer = time.AfterFunc(idleAfter, i.shrink)
	} else {
		i.timer.Reset(idleAfter)
	}
}

func (i *idler) shrink() {
	i.mu.Lock()
	lean := i.lean
	i.mu.Unlock()
	if resident, known := residentBytes(); known && resident < lean+worthFreeing {
		return
	}
	debug.FreeOSMemory()
	unmapProgramPages()
	lean, _ = residentBytes()
	i.mu.Lock()
	defer i.mu.Unlock()
	i.lean = lean
}
