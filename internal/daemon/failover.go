package daemon

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"pinch/internal/minion"
	"pinch/transport"
)

const (
	// defaultAliveInterval lets a short restart pass. Salt would stay with a dead master for ever.
	defaultAliveInterval = 30 * time.Second
	linkPoll             = 250 * time.Millisecond
)

// failOver serves one master at a time, and moves on when that one stays away.
func (d *Daemon) failOver(ctx context.Context) error {
	var order []*link
	for _, name := range minion.MastersByPreference(d.Config) {
		order = append(order, d.linkTo(name))
	}
	preferred := order[0]

	current, jobs, err := d.connect(ctx, order)
	for err == nil {
		term, end := context.WithCancel(ctx)
		served := make(chan struct{})
		go func() {
			defer close(served)
			d.serve(ctx, term, current, jobs)
		}()
		back := d.awaitChange(ctx, current, jobs, preferred)
		end()
		<-served

		if back != nil {
			d.Log.Info("Going back to the first master", "master", preferred.MasterName)
			current, jobs = preferred, back
		} else if err = ctx.Err(); err == nil {
			d.Log.Warn("The master stays away; trying the others", "master", current.MasterName)
			order = append(slices.DeleteFunc(order, func(l *link) bool { return l == current }), current)
			current, jobs, err = d.connect(ctx, order)
		}
	}
	return err
}

// awaitChange returns nil when the current master has been away for too long, and a subscription to the preferred one
// when master_failback is on and that one is back.
func (d *Daemon) awaitChange(ctx context.Context, current *link, jobs *transport.Subscription, preferred *link) *transport.Subscription {
	patience := cmp.Or(max(d.Config.Seconds("master_alive_interval"), 0), defaultAliveInterval)
	watch, gone := context.WithCancel(ctx)
	defer gone()
	go func() {
		defer gone()
		awaitOutage(watch, jobs, patience)
	}()

	if current == preferred || !d.Config.Bool("master_failback") {
		<-watch.Done()
		return nil
	}
	for sleep(watch, cmp.Or(max(d.Config.Seconds("master_failback_interval"), 0), patience)) {
		back, err := preferred.client.Subscribe(watch)
		if err == nil {
			return back
		} else if !errors.Is(err, context.Canceled) {
			d.Log.Debug("The first master is not back", "master", preferred.MasterName, "error", err)
		}
	}
	return nil
}

// awaitOutage returns when the link has been down for that long without a break, or ctx ends.
func awaitOutage(ctx context.Context, jobs *transport.Subscription, patience time.Duration) {
	for seen := time.Now(); time.Since(seen) < patience && sleep(ctx, max(patience/10, linkPoll)); {
		if jobs.Connected() {
			seen = time.Now()
		}
	}
}
