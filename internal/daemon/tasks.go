package daemon

import "sync"

// tasks counts goroutines. A sync.WaitGroup may panic if one starts while it is waited for, as happens at shutdown.
type tasks struct {
	mu      sync.Mutex
	running int
	ended   chan struct{}
}

// Go runs a task.
func (t *tasks) Go(task func()) {
	t.count(+1)
	go func() {
		defer t.count(-1)
		task()
	}()
}

func (t *tasks) count(change int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.running += change; t.running == 0 && t.ended != nil {
		close(t.ended)
		t.ended = nil
	}
}

// none returns a channel that closes when no task runs.
func (t *tasks) none() <-chan struct{} {
	t.mu.Lock()
	if t.ended == nil {
		t.ended = make(chan struct{})
	}
	ended := t.ended
	t.mu.Unlock()
	t.count(0)
	return ended
}
