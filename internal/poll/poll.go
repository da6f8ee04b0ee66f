// Package poll waits for times that functions are given in seconds.
package poll

import (
	"context"
	"time"
)

// shortestPause keeps a loop without an interval from using a whole core, and from flooding what it waits for.
const shortestPause = 0.1

// Sleep waits for a number of seconds, or until ctx ends.
func Sleep(ctx context.Context, seconds float64) error {
	select {
	case <-time.After(time.Duration(seconds * float64(time.Second))):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Until calls done at least once, and again after each interval until it reports true, limit has passed or ctx ends.
func Until(ctx context.Context, limit, interval float64, done func() bool) {
	for start := time.Now(); !done() && time.Since(start).Seconds() <= limit; {
		if Sleep(ctx, max(interval, shortestPause)) != nil {
			return
		}
	}
}
