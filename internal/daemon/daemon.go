// Package daemon is salt-minion: it keeps the link to the master, and starts a worker for each job.
package daemon

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"pinch/internal/config"
	"pinch/internal/control"
	"pinch/internal/host"
	"pinch/internal/job"
	"pinch/internal/minion"
	"pinch/internal/value"
	"pinch/internal/version"
	"pinch/transport"
)

// stopGrace bounds the wait for returns in flight to reach the spool. Workers are not waited for.
const stopGrace = 1500 * time.Millisecond

// Daemon is a running minion.
type Daemon struct {
	*minion.Minion
	client *transport.Client
	lock   *host.FileLock

	// Each refresh replaces these whole, so that jobs can read them without a lock.
	grains, pillar atomic.Pointer[value.Dict]
	refreshing     sync.Mutex

	ready   atomic.Bool
	workers *pool
	spooled chan struct{}
	pending sync.WaitGroup // work that must end in the spool or with the master before we exit
}

// New claims the host for this daemon. It fails if another one runs with the same config.
func New(ctx context.Context, cfg *config.Config, log *slog.Logger) (*Daemon, error) {
	d := &Daemon{Minion: &minion.Minion{Config: cfg, Log: log}, spooled: make(chan struct{}, 1)}
	d.workers = &pool{daemon: d, limit: cfg.Int("process_count_max"), jobs: map[string]job.Record{}}

	err := host.MakePrivateDir(d.RunDir())
	if err == nil {
		d.lock, err = host.TryLock(filepath.Join(d.RunDir(), "daemon.lock"))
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
	d.pillar.Store(value.NewDict())
	if hasMaster(cfg) {
		if d.client, err = transport.NewClient(transport.OptionsFrom(cfg, cfg.Str("master"), collected, log)); err != nil {
			return nil, err
		}
		d.Master = d.client
	}
	return d, nil
}

// hasMaster follows Salt, whose daemon, when it has local files and no use_master_when_local, looks for a master only on
// its own host. A masterless host must not obey whoever answers to the default name.
func hasMaster(cfg *config.Config) bool {
	name := cfg.Str("master")
	if withoutPort, _, err := net.SplitHostPort(name); err == nil {
		name = withoutPort
	}
	isLocal := name == "localhost" || net.ParseIP(name).IsLoopback()
	return !cfg.Masterless() || (isLocal && cfg.Str("master_type") != "disable")
}

// Run serves the master until ctx ends. It fails only for a reason that trying again would not cure.
func (d *Daemon) Run(ctx context.Context) error {
	defer d.lock.Unlock()
	ctx, cancel := context.WithCancel(ctx)
	defer d.settle(cancel)

	d.Log.Info("Starting Pinch", "version", version.Pinch, "id", d.Config.Str("id"))
	if err := control.Serve(ctx, d.RunDir(), d.answer); err != nil {
		return fmt.Errorf("sock_dir: %w", err)
	}
	// The probe hangs, and the watchdog fires, if the daemon can no longer start jobs.
	go takeSupervisor().run(ctx, func() { d.workers.records() })
	if d.client == nil {
		d.Log.Warn("This minion is masterless, and takes no jobs: see master_type, file_client and use_master_when_local")
		d.ready.Store(true)
		<-ctx.Done()
		return nil
	}

	// The subscription comes first, since reactors answer the start events with jobs.
	jobs, err := d.connect(ctx)
	if ctx.Err() != nil {
		return nil
	} else if err != nil {
		return err
	}
	defer jobs.Close()
	d.adoptEarlierJobs(ctx)
	d.pending.Go(func() { d.drainSpool(ctx, jobs.Reconnects()) })
	d.loadFirstPillar(ctx)
	d.ready.Store(ctx.Err() == nil)
	go d.announce(ctx)
	return d.serve(ctx, jobs)
}

func (d *Daemon) settle(cancel func()) {
	cancel()
	settled := make(chan struct{})
	go func() {
		d.pending.Wait()
		close(settled)
	}()
	select {
	case <-settled:
	case <-time.After(stopGrace):
	}
	d.Log.Info("Pinch has stopped")
}

// sleep returns false if ctx ends first.
func sleep(ctx context.Context, duration time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(duration):
		return true
	}
}

// every calls do at each interval until ctx ends. An interval that is not positive means never.
func every(ctx context.Context, interval time.Duration, do func()) {
	for interval > 0 && sleep(ctx, interval) {
		do()
	}
}
