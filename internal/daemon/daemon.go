// Package daemon is salt-minion: it keeps the links to the masters, and starts a worker for each job.
package daemon

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"pinch/internal/config"
	"pinch/internal/control"
	"pinch/internal/host"
	"pinch/internal/job"
	"pinch/internal/metrics"
	"pinch/internal/minion"
	"pinch/internal/poll"
	"pinch/internal/value"
	"pinch/internal/version"
)

// stopGrace bounds the wait for returns in flight to reach the spool. Workers are not waited for.
const stopGrace = 1500 * time.Millisecond

// Daemon is a running minion. Its Minion has no Master: each link has its own.
type Daemon struct {
	*minion.Minion
	lock   *host.FileLock
	links  []*link // in the config's order, and never empty
	chores []chore

	metrics *metrics.Registry // nil unless metrics_address is set

	// Each refresh replaces the grains whole, so that jobs can read them without a lock.
	grains     atomic.Pointer[value.Dict]
	refreshing sync.Mutex

	ready   atomic.Bool
	resumed sync.Once
	heard   recentJobs
	idler   idler
	workers *pool
	pending tasks // work that must end in the spool or with the master before we exit
}

// New claims the host for this daemon. It fails if another one runs with the same config.
func New(ctx context.Context, cfg *config.Config, log *slog.Logger) (*Daemon, error) {
	d := &Daemon{Minion: &minion.Minion{Config: cfg, Log: log}}
	d.workers = &pool{daemon: d, limit: cfg.Int("process_count_max"), jobs: map[string]job.Record{}}

	err := host.MakePrivateDir(cfg.RunDir())
	if err == nil {
		d.lock, err = host.TryLock(filepath.Join(cfg.RunDir(), "daemon.lock"))
	}
	if errors.Is(err, host.ErrLocked) {
		return nil, errors.New("An instance is already running. Exiting the Salt Minion")
	} else if err != nil {
		return nil, fmt.Errorf("sock_dir: %w", err)
	}

	collected, err := d.CollectGrains(ctx)
	if err != nil {
		return nil, err
	}
	d.grains.Store(collected)

	masters := Masters(cfg)
	if len(masters) == 0 {
		if !cfg.Masterless() {
			return nil, errors.New("the setting 'master' names none; for a host without one, set master_type to disable")
		}
		masters = []string{""}
	}
	for _, master := range masters {
		l, err := d.newLink(master)
		if err != nil {
			return nil, err
		}
		d.links = append(d.links, l)
	}
	d.heard.size = max(cfg.Int("minion_jid_queue_hwm"), 1)
	if len(masters) > 1 {
		d.heard.size = max(d.heard.size, minRecentJobs)
	}
	d.chores = newChores(d)
	return d, nil
}

// Run serves the masters until ctx ends. It fails only for a reason that trying again would not cure.
func (d *Daemon) Run(ctx context.Context) error {
	defer d.lock.Unlock()
	ctx, cancel := context.WithCancel(ctx)
	defer d.settle(cancel)

	d.idler.busy()
	d.Log.Info("Starting Pinch", "version", version.Pinch, "id", d.Config.Str("id"))
	d.startMetrics(ctx)
	if err := control.Serve(ctx, d.Config.RunDir(), d.answer); err != nil {
		return fmt.Errorf("sock_dir: %w", err)
	}
	// The probe hangs, and the watchdog fires, if the daemon can no longer start jobs.
	go takeSupervisor().run(ctx, func() { d.workers.records() })
	d.startEarlyBeacons(ctx)
	if err := d.serveMasters(ctx); ctx.Err() == nil {
		return err
	}
	return nil
}

func (d *Daemon) serveMasters(ctx context.Context) error {
	if alone := d.links[0]; alone.client == nil {
		d.Log.Warn("This minion is masterless, and takes no jobs: see master_type, file_client and use_master_when_local")
		d.resume(ctx)
		if d.loadFirstPillar(ctx, alone) {
			alone.ready.Store(true)
			d.becomeReady(ctx)
		}
		<-ctx.Done()
		return nil
	}

	if most := d.Config.Seconds("random_startup_delay"); most > 0 {
		sleep(ctx, rand.N(most))
	}
	if d.oneMasterAtATime() {
		return d.failOver(ctx)
	}
	return together(d.links, func(l *link) error {
		_, jobs, err := d.connect(ctx, []*link{l})
		if err == nil {
			d.serve(ctx, ctx, l, jobs, false)
		}
		return err
	})
}

func (d *Daemon) oneMasterAtATime() bool {
	return len(d.links) > 1 && d.Config.Str("master_type") != "str"
}

func (d *Daemon) settle(cancel func()) {
	cancel()
	select {
	case <-d.pending.none():
	case <-time.After(stopGrace):
	}
	d.Log.Info("Pinch has stopped")
}

// sleep returns false if ctx ends first.
func sleep(ctx context.Context, duration time.Duration) bool { return poll.Pause(ctx, duration) == nil }

// every calls do at each interval until ctx ends. An interval that is not positive means never.
func every(ctx context.Context, interval time.Duration, do func()) {
	for interval > 0 && sleep(ctx, interval) {
		do()
	}
}
