package daemon

import (
	"context"
	"errors"

	"pinch/internal/value"
)

// A chore is something that the daemon does between jobs. One that is not configured must cost nothing.
type chore interface {
	// run starts once there is a pillar, in a goroutine of its own, and ends with ctx at the latest.
	run(ctx context.Context)
	// reload says that the pillar, the grains, the modules or the ready masters have changed. It may come before run,
	// and from several goroutines, and must not take long.
	reload(ctx context.Context)
	// answer acts on a local event, or returns errNotMine. It too may come before run.
	answer(ctx context.Context, tag string, data *value.Dict) (*value.Dict, error)
}

var errNotMine = errors.New("not this chore's event")

func newChores(d *Daemon) []chore {
	return []chore{
		startupStates{d},
		newScheduler(d),
		&mineUpdater{Daemon: d},
		&grainsRefresher{d},
		newBeacons(d),
	}
}

// becomeReady starts the chores, the first time.
func (d *Daemon) becomeReady(ctx context.Context) {
	if d.ready.Swap(true) {
		d.reloadChores(ctx)
		return
	}
	d.idler.busy()
	for _, chore := range d.chores {
		go chore.run(ctx)
	}
}

func (d *Daemon) reloadChores(ctx context.Context) {
	d.idler.busy()
	for _, chore := range d.chores {
		chore.reload(ctx)
	}
}

// askChores drops an event that none of them knows, as Salt's bus does.
func (d *Daemon) askChores(ctx context.Context, tag string, data *value.Dict) (*value.Dict, error) {
	for _, chore := range d.chores {
		if answer, err := chore.answer(ctx, tag, data); !errors.Is(err, errNotMine) {
			return answer, err
		}
	}
	return nil, nil
}
