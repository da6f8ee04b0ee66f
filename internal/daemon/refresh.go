package daemon

import (
	"context"
	"os"
	"slices"

	"pinch/internal/metrics"
	"pinch/internal/minion"
	"pinch/internal/module"
	"pinch/internal/value"
	"pinch/internal/version"
	"pinch/internal/worker"
)

// answer acts on an event from a worker or from salt-call.
func (d *Daemon) answer(ctx context.Context, tag string, data value.Value) (*value.Dict, error) {
	fields, _ := data.(*value.Dict)
	switch tag {
	case minion.StatusEvent:
		return value.DictOf("pid", os.Getpid(), "version", version.Pinch, "ready", d.hasPillar()), nil
	case minion.HealthEvent:
		return d.health(), nil
	case metrics.ReportEvent:
		d.metrics.Add(metrics.ReportFrom(fields))
		return nil, nil
	case module.RefreshPillarEvent:
		defer d.reloadChores(ctx)
		if err := d.refreshGrains(ctx); err != nil {
			return nil, err
		}
		return nil, d.refreshPillars(ctx, fields.GetBool("clean_cache"))
	case module.RefreshGrainsEvent, module.RefreshModulesEvent:
		defer d.reloadChores(ctx)
		return nil, d.refreshGrains(ctx)
	case module.FireMasterEvent:
		return nil, d.fireMasters(ctx, minion.EventFields(fields.GetStr("tag"), fields.Get("data")))
	case module.SetEnvironEvent:
		return nil, setEnviron(fields)
	case module.CancelJobEvent:
		d.workers.cancel(ctx, fields.GetStr("jid"))
		return nil, nil
	case worker.ReleaseEvent:
		d.workers.release(ctx, fields.GetStr("jid"))
		return nil, nil
	case minion.SpooledEvent:
		for _, l := range d.links {
			l.wakeSpool()
		}
		return nil, nil
	}
	return d.askChores(ctx, tag, fields)
}

func (d *Daemon) refreshGrains(ctx context.Context) error {
	d.refreshing.Lock()
	defer d.refreshing.Unlock()
	fresh, err := d.CollectGrains(ctx)
	if err == nil {
		d.grains.Store(fresh)
	}
	return err
}

// refreshPillars leaves a master that is away, or fails, to be asked when it is back.
func (d *Daemon) refreshPillars(ctx context.Context, cleanCache bool) error {
	for _, l := range d.links {
		l.stale.Store(true)
	}
	asked := d.reachableLinks()
	for _, l := range d.links {
		if !slices.Contains(asked, l) {
			l.outdated.Store(true)
		}
	}
	return together(asked, func(l *link) error { return l.refreshPillar(ctx, d.currentGrains(), cleanCache) })
}

// grainsRefresher is the chore of grains_refresh_every.
type grainsRefresher struct{ *Daemon }

func (*grainsRefresher) reload(context.Context) {}

func (*grainsRefresher) answer(context.Context, string, *value.Dict) (*value.Dict, error) {
	return nil, errNotMine
}

func (g *grainsRefresher) run(ctx context.Context) {
	every(ctx, 60*g.Config.Seconds("grains_refresh_every"), func() {
		before := g.currentGrains()
		err := g.refreshGrains(ctx)
		if err == nil && !value.Equal(before, g.currentGrains()) {
			err = g.refreshPillars(ctx, false)
			g.reloadChores(ctx)
		}
		if err != nil {
			g.Log.Error("Could not refresh the grains", "error", err)
		}
	})
}

// setEnviron changes the environment that later workers inherit, for environ.setenv with update_minion.
func setEnviron(fields *value.Dict) error {
	if fields.GetBool("clear_all") {
		os.Clearenv()
	}
	for name, v := range fields.GetDict("environ").Fields() {
		var err error
		switch {
		case v != value.Value(value.False):
			err = os.Setenv(name, value.String(v))
		case fields.GetBool("false_unsets"):
			err = os.Unsetenv(name)
		default:
			err = os.Setenv(name, "")
		}
		if err != nil {
			return err
		}
	}
	return nil
}
