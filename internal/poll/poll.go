// Package poll waits in ways that a context can cut short.
package poll

import (
	"context"
	"time"
)

// shortestPause keeps a loop without an interval from using a whole core, and from flooding what it waits for.
const shortestPause = 0.1

// Pause waits, and fails if ctx ends first or has ended.
func Pause(ctx context.Context, duration time.Duration) error {
	select {
	case <-time.After(duration):
	case <-ctx.Done():
	}
	return ctx.Err()
}

// Sleep is Pause for a number of seconds, as functions are given times.
func Sleep(ctx context.Context, seconds float64) error {
	return Pause(ctx, time.Duration(seconds*float64(time.Second)))
}

// Until calls done at least once, and again after each interval until it reports true, limit has passed or ctx ends.
func Until(ctx context.Context, limit, interval float64, done func() bool) {
	for start := time.Now(); !done() && time.Since(start).Seconds() <= limit; {
		if Sleep(ctx, max(interval, shortestPause)) != nil {
			return
		}
	}
}
