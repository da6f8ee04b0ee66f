package poll

import "context"

// Within returns what call does, or gives up when ctx ends. It is for calls into the system that cannot be
// interrupted, which then go on unheeded.
func Within[T any](ctx context.Context, call func() (T, error)) (T, error) {
	type outcome struct {
		result T
		err    error
	}
	done := make(chan outcome, 1)
	go func() {
		result, err := call()
		done <- outcome{result, err}
	}()
	select {
	case o := <-done:
		return o.result, o.err
	case <-ctx.Done():
		return *new(T), ctx.Err()
	}
}
