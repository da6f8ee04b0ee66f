package daemon

import (
	"context"
	"slices"

	"pinch/internal/value"
)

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
	// All are marked first, so that a master that becomes ready just now catches up.
	for _, l := range d.links {
		l.missed.Store(&missedRefresh{passedBy: l.passedBy()})
	}
	asked := d.reachableLinks()
	for _, l := range d.links {
		if !slices.Contains(asked, l) {
			l.missed.Store(&missedRefresh{passedBy: true})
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
