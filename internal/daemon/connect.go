package daemon

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"pinch/internal/value"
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

// connect signs in and subscribes, and keeps trying for as long as that may help.
func (d *Daemon) connect(ctx context.Context) (*transport.Subscription, error) {
	if most := d.Config.Seconds("random_startup_delay"); most > 0 {
		sleep(ctx, rand.N(most))
	}
	var outage backoff
	forOperator := max(d.Config.Seconds("acceptance_wait_time"), firstRetry)
	for {
		jobs, err := d.client.Subscribe(ctx)
		if err == nil || ctx.Err() != nil {
			return jobs, err
		}

		var pause time.Duration
		switch {
		case errors.Is(err, transport.ErrFingerMismatch),
			errors.Is(err, transport.ErrKeyRejected) && !d.Config.Bool("rejected_retry"):
			return nil, err
		case isVerdict(err):
			pause = forOperator
			forOperator = max(forOperator, min(2*forOperator, d.Config.Seconds("acceptance_wait_time_max")))
		default:
			pause = outage.next()
		}
		d.Log.Error(fmt.Sprintf("Not signed in: %s. Trying again in %s", err, pause.Round(100*time.Millisecond)))
		sleep(ctx, pause)
	}
}

// isVerdict reports whether the master was there, so that only its operator can change the outcome.
func isVerdict(err error) bool {
	return slices.ContainsFunc([]error{
		transport.ErrKeyPending, transport.ErrKeyRejected, transport.ErrMasterFull,
		transport.ErrMasterKeyChanged, transport.ErrUntrusted, transport.ErrRefused,
	}, func(verdict error) bool { return errors.Is(err, verdict) })
}

// announce sends the start events, and then keeps up what the config wants done at intervals.
func (d *Daemon) announce(ctx context.Context) {
	id := d.Config.Str("id")
	event := value.DictOf("pretag", nil, "data", fmt.Sprintf("Minion %s started at %s", id, time.Now().Format(time.ANSIC)))
	if names := d.Config.Strings("start_event_grains"); len(names) > 0 {
		chosen := value.NewDict()
		for name, grain := range d.grains.Load().Fields() {
			if slices.Contains(names, name) {
				chosen.Set(name, grain)
			}
		}
		event.Set("grains", chosen)
	}
	tags := []string{"salt/minion/" + id + "/start"}
	if d.Config.Bool("enable_legacy_startup_events") {
		tags = slices.Insert(tags, 0, "minion_start")
	}
	for _, tag := range tags {
		event.Set("tag", tag)
		if _, err := d.client.Request(ctx, "_minion_event", event); err != nil {
			d.Log.Error("Could not send a start event", "tag", tag, "error", err)
		}
	}
	d.Log.Info("Minion is ready to receive requests!")

	go every(ctx, 60*d.Config.Seconds("grains_refresh_every"), func() { d.refreshIfGrainsChanged(ctx) })
	every(ctx, 60*d.Config.Seconds("ping_interval"), func() {
		if err := d.FireMaster(ctx, "minion_ping", value.Str("ping")); err != nil {
			d.Log.Warn("Could not ping the master", "error", err)
		}
	})
}
