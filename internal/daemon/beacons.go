package daemon

import (
	"context"
	"errors"
	"sync/atomic"

	"pinch/internal/beacon"
	"pinch/internal/module"
	"pinch/internal/value"
	"pinch/transport"
)

// beacons is the chore that runs them.
type beacons struct {
	daemon *Daemon
	runner *beacon.Runner
}

func newBeacons(d *Daemon) *beacons {
	b := &beacons{daemon: d}
	b.runner = beacon.NewRunner(beacon.Host{Config: d.Config, Log: d.Log, Pillar: b.pillar, Env: b.newEnv, Send: b.send})
	return b
}

// startEarlyBeacons starts those in the config before there is a master. Their events wait for one.
func (d *Daemon) startEarlyBeacons(ctx context.Context) {
	for _, chore := range d.chores {
		if b, ok := chore.(*beacons); ok && d.Config.Bool("beacons_before_connect") {
			b.run(ctx)
		}
	}
}

func (b *beacons) run(ctx context.Context) { b.runner.Start(ctx) }
func (b *beacons) reload(context.Context)  { b.runner.Reload() }

func (b *beacons) answer(_ context.Context, tag string, data *value.Dict) (*value.Dict, error) {
	switch tag {
	case beacon.ManageEvent:
		return b.runner.Manage(data)
	case beacon.RefreshEvent:
		b.runner.Reload()
		return nil, nil
	}
	return nil, errNotMine
}

func (b *beacons) pillar() *value.Dict {
	return value.DictOf("beacons", b.daemon.fromPillars("beacons"))
}

func (b *beacons) newEnv() *module.Env {
	d, l := b.daemon, b.daemon.lead()
	env := l.NewEnv(d.currentGrains(), l.pillar.Load(), value.NewDict())
	env.Minion = insideDaemon{l.Minion, d.workers}
	return env
}

// send asks to be called again only if no master can have the events. A masterless host drops them, as in Salt.
func (b *beacons) send(ctx context.Context, events *value.List) error {
	if b.daemon.links[0].client == nil {
		return nil
	}
	links := b.daemon.reachableLinks()
	if len(links) == 0 || !links[0].connected() {
		return beacon.ErrNoMaster
	}
	var mayHaveArrived atomic.Bool
	err := together(links, func(l *link) error {
		_, err := l.client.Request(ctx, "_minion_event", value.DictOf("pretag", nil, "events", events))
		if !errors.Is(err, transport.ErrNotDelivered) {
			mayHaveArrived.Store(true)
		}
		return err
	})
	if !mayHaveArrived.Load() {
		return beacon.ErrNoMaster
	}
	return err
}
