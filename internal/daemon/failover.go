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

// failOver serves one master at a time, and moves on when that one stays away, keeps turning us away, or keeps failing
// to give a pillar.
func (d *Daemon) failOver(ctx context.Context) error {
	var order []*link
	for _, name := range minion.MastersByPreference(d.Config) {
		order = append(order, d.linkTo(name))
	}
	preferred := order[0]

	current, jobs, err := d.connect(ctx, order)
	for hasPillar := false; err == nil; {
		term, end := context.WithCancel(ctx)
		served := make(chan struct{})
		go func() {
			defer close(served)
			defer end()
			d.serve(ctx, term, current, jobs, hasPillar)
		}()
		back := d.awaitChange(term, current, jobs, preferred)
		end()
		<-served

		if hasPillar = back != nil; hasPillar {
			d.Log.Info("Going back to the first master", "master", preferred.MasterName)
			current, jobs = preferred, back
		} else if err = ctx.Err(); err == nil {
			d.Log.Warn("The master stays away, turns this minion away, or gives no pillar; trying the others", "master", current.MasterName)
			order = append(slices.DeleteFunc(order, func(l *link) bool { return l == current }), current)
			current, jobs, err = d.connect(ctx, order)
		}
	}
	return err
}

// patience is how long a failover minion waits for one master.
func (d *Daemon) patience() time.Duration {
	return cmp.Or(max(d.Config.Seconds("master_alive_interval"), 0), defaultAliveInterval)
}

// awaitChange returns nil when the current master has been away for too long or ctx ends, and a subscription to the
// preferred one when master_failback is on and that one is back.
func (d *Daemon) awaitChange(ctx context.Context, current *link, jobs *transport.Subscription, preferred *link) *transport.Subscription {
	patience := d.patience()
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
		back, err := d.rejoin(watch, preferred)
		if err == nil {
			return back
		} else if !errors.Is(err, context.Canceled) {
			d.Log.Debug("The first master is not back", "master", preferred.MasterName, "error", err)
		}
	}
	return nil
}

// rejoin fetches the pillar too, so that a master that works is not left for one that only has its ports open.
func (d *Daemon) rejoin(ctx context.Context, l *link) (*transport.Subscription, error) {
	jobs, err := l.client.Subscribe(ctx)
	if err != nil {
		return nil, err
	}
	if err := l.refreshPillar(ctx, d.currentGrains(), false); err != nil {
		jobs.Close()
		return nil, err
	}
	return jobs, nil
}

// awaitOutage returns when the link has been down for that long without a break, or ctx ends.
func awaitOutage(ctx context.Context, jobs *transport.Subscription, patience time.Duration) {
	for seen := time.Now(); time.Since(seen) < patience && sleep(ctx, max(patience/10, linkPoll)); {
		if jobs.Connected() {
			seen = time.Now()
		}
	}
}
