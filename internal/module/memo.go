package module

import "sync"

// Memo holds what a job has already worked out, as __context__ does in Salt. Parallel states may share it.
// As with context keys, each package uses a key type of its own.
type Memo struct {
	values sync.Map
}

// Load returns the value under key.
func (m *Memo) Load(key any) (any, bool) { return m.values.Load(key) }

// Store puts v under key.
func (m *Memo) Store(key, v any) { m.values.Store(key, v) }

// Forget drops the value under key.
func (m *Memo) Forget(key any) { m.values.Delete(key) }

// Clear drops every value.
func (m *Memo) Clear() { m.values.Clear() }

// Remember returns the value under key, and calls compute if there is none. An error is not remembered.
func Remember[T any](m *Memo, key any, compute func() (T, error)) (T, error) {
	if known, ok := m.values.Load(key); ok {
		return known.(T), nil
	}
	fresh, err := compute()
	if err != nil {
		return fresh, err
	}
	known, _ := m.values.LoadOrStore(key, fresh)
	return known.(T), nil
}
