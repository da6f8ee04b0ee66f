//go:build linux

package transport

import (
	"os"
	"runtime"
	"testing"

	"pinch/internal/testenv"
)

// It is not parallel, since it counts for the whole process.
func TestFailedAttemptsLeaveNothingBehind(t *testing.T) {
	m := newFakeMaster(t, loopback)
	m.change(func(b *behaviour) { b.away = true })
	hangsUp := newTestClient(t, m, nil)
	absent := newTestClient(t, m, func(o *settings) { o.master = "127.0.0.2" })
	attempt := func() {
		wantError(t, hangsUp.SignIn(t.Context()), ErrNoAnswer)
		wantError(t, absent.SignIn(t.Context()), ErrNotDelivered)
	}
	descriptors := func() int { return len(sure(os.ReadDir("/proc/self/fd"))) }

	attempt()
	goroutines, open := runtime.NumGoroutine(), descriptors()
	for range 100 {
		attempt()
	}
	testenv.Eventually(t, "the goroutines and descriptors of 200 attempts are gone", func() bool {
		return runtime.NumGoroutine() <= goroutines && descriptors() <= open
	})
}
