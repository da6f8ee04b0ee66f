package daemon

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"pinch/transport"
)

const (
	firstRetry = 500 * time.Millisecond
	slowRetry  = 30 * time.Second
)

// backoff gives pauses that start short, so that a brief outage costs little, and grow with jitter,
// so that a fleet does not fall on a master at once.
type backoff struct{ last time.Duration }

func (b *backoff) next() time.Duration {
	b.last = min(max(b.last*3/2, firstRetry), slowRetry)
	return b.last/2 + rand.N(b.last/2)
}

// connect subscribes to the first of the candidates that lets us in, and keeps trying for as long as that may help.
func (d *Daemon) connect(ctx context.Context, candidates []*link) (*link, *transport.Subscription, error) {
	var outage backoff
	forOperator := max(d.Config.Seconds("acceptance_wait_time"), firstRetry)
	for {
		var failures []error
		for _, l := range candidates {
			jobs, err := l.client.Subscribe(ctx)
			if err == nil || ctx.Err() != nil {
				return l, jobs, err
			}
			if failures = append(failures, err); len(d.links) > 1 {
				l.Log.Error("Not signed in: " + err.Error())
			}
		}

		var pause time.Duration
		switch {
		case all(failures, d.isFinal):
			return nil, nil, errors.Join(failures...)
		case all(failures, isVerdict):
			pause = forOperator
			forOperator = max(forOperator, min(2*forOperator, d.Config.Seconds("acceptance_wait_time_max")))
		default:
			pause = outage.next()
		}
		if len(d.links) == 1 {
			d.Log.Error(fmt.Sprintf("Not signed in: %s. Trying again in %s", failures[0], pause.Round(100*time.Millisecond)))
		}
		sleep(ctx, pause)
	}
}

func all(errs []error, holds func(error) bool) bool {
	return !slices.ContainsFunc(errs, func(err error) bool { return !holds(err) })
}

// isFinal reports whether trying that master again would be wrong.
func (d *Daemon) isFinal(err error) bool {
	return errors.Is(err, transport.ErrFingerMismatch) ||
		(errors.Is(err, transport.ErrKeyRejected) && !d.Config.Bool("rejected_retry"))
}

// isVerdict reports whether the master was there, so that only its operator can change the outcome.
func isVerdict(err error) bool {
	return slices.ContainsFunc([]error{
		transport.ErrKeyPending, transport.ErrKeyRejected, transport.ErrMasterFull,
		transport.ErrMasterKeyChanged, transport.ErrFingerMismatch, transport.ErrUntrusted, transport.ErrRefused,
	}, func(verdict error) bool { return errors.Is(err, verdict) })
}
