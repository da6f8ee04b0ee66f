package daemon

import (
	"context"
	"errors"
	"net"
	"slices"
	"sync"

	"pinch/internal/config"
	"pinch/internal/value"
)

// Masters returns those that a daemon with this config works with. As in Salt, one with local files and no
// use_master_when_local looks only on its own host: a masterless host must not obey whoever answers to the default name.
func Masters(cfg *config.Config) []string {
	if cfg.Str("master_type") == "disable" {
		return nil
	}
	return slices.DeleteFunc(cfg.Masters(), func(name string) bool { return cfg.Masterless() && !isThisHost(name) })
}

func isThisHost(name string) bool {
	if withoutPort, _, err := net.SplitHostPort(name); err == nil {
		name = withoutPort
	}
	return name == "localhost" || net.ParseIP(name).IsLoopback()
}

// linkTo gives the first master what was meant for one that is no longer configured, since it may only have a new name.
func (d *Daemon) linkTo(master string) *link {
	i := slices.IndexFunc(d.links, func(l *link) bool { return l.MasterName == master })
	return d.links[max(i, 0)]
}

// readyLinks lists the masters whose jobs we take: first those that are connected, then those that are away.
func (d *Daemon) readyLinks() []*link {
	var connected, away []*link
	for _, l := range d.links {
		switch {
		case !l.ready.Load():
		case l.connected():
			connected = append(connected, l)
		default:
			away = append(away, l)
		}
	}
	return append(connected, away...)
}

// lead is the link for work that no master asked for. Its NewEnv reaches that master's files, and its MasterName,
// which is "" without a master, goes in a job.Record.
func (d *Daemon) lead() *link {
	if ready := d.readyLinks(); len(ready) > 0 {
		return ready[0]
	}
	return d.links[0]
}

// currentGrains and currentPillar return data that is shared, and only to be read.
func (d *Daemon) currentGrains() *value.Dict { return d.grains.Load() }
func (d *Daemon) currentPillar() *value.Dict { return d.lead().pillar.Load() }

// fromPillars returns a dictionary such as "schedule" with the entries of every ready master's pillar, so that it does not
// depend on which is connected at the moment. The earlier master in the config wins. The result is only to be read.
func (d *Daemon) fromPillars(key string) value.Value {
	ready := slices.DeleteFunc(slices.Clone(d.links), func(l *link) bool { return !l.ready.Load() })
	// A master that is away must not keep alive what has been removed since.
	if current := slices.DeleteFunc(slices.Clone(ready), (*link).passedBy); len(current) > 0 {
		ready = current
	}
	merged := value.NewDict()
	var other value.Value // for the caller to complain of
	for _, l := range ready {
		given := l.pillar.Load().Get(key)
		entries, isDict := given.(*value.Dict)
		if !isDict && value.Truth(given) {
			other = given
		}
		for name, entry := range entries.All() {
			if _, known := merged.Lookup(name); !known {
				merged.Store(name, entry)
			}
		}
	}
	if merged.Len() == 0 && other != nil {
		return other
	}
	return merged
}

// hasPillar is false too while the only masters that we hear have given none.
func (d *Daemon) hasPillar() bool {
	return d.ready.Load() && (d.lead().connected() || !slices.ContainsFunc(d.links, (*link).connected))
}

// reachableLinks leaves out the masters that are away, unless all are, so that one outage does not hold up the rest.
func (d *Daemon) reachableLinks() []*link {
	ready := d.readyLinks()
	if len(ready) == 0 || !ready[0].connected() {
		return ready
	}
	return slices.DeleteFunc(ready, func(l *link) bool { return !l.connected() })
}

// together calls do for all links at once.
func together(links []*link, do func(*link) error) error {
	errs := make([]error, len(links))
	var all sync.WaitGroup
	for i, l := range links {
		all.Go(func() { errs[i] = do(l) })
	}
	all.Wait()
	return errors.Join(errs...)
}

// fireMasters sends the fields of a _minion_event to each master that can be reached.
func (d *Daemon) fireMasters(ctx context.Context, fields *value.Dict) error {
	links := d.reachableLinks()
	if len(links) == 0 || links[0].client == nil {
		return errors.New("this minion has no master to send events to")
	}
	return together(links, func(l *link) error {
		_, err := l.client.Request(ctx, "_minion_event", fields)
		return err
	})
}
