package daemon

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"pinch/internal/minion"
	"pinch/internal/module"
	"pinch/internal/render"
	"pinch/internal/value"
	"pinch/transport"
)

// link is the minion as one master knows it, with that master's pillar. A masterless daemon has one with no client.
type link struct {
	*minion.Minion
	client *transport.Client

	// Each refresh replaces the pillar whole, so that jobs can read it without a lock.
	pillar     atomic.Pointer[value.Dict]
	refreshing sync.Mutex
	// missed is nil unless the pillar is due for a refresh that has not happened yet.
	missed atomic.Pointer[missedRefresh]

	// ready says that we have its pillar and take its jobs, even if it is away at the moment.
	ready   atomic.Bool
	jobs    atomic.Pointer[transport.Subscription]
	spooled chan struct{}
}

// missedRefresh is a refresh of the pillar that a master failed at, or was passed by for.
type missedRefresh struct{ passedBy bool }

func (d *Daemon) newLink(master string) (*link, error) {
	l := &link{Minion: d.For(master), spooled: make(chan struct{}, 1)}
	l.pillar.Store(value.NewDict())
	if master == "" {
		return l, nil
	}
	opts := transport.Options{Master: master, Grains: d.currentGrains(), Log: d.Log}
	var err error
	if l.client, err = transport.NewClient(l.Config, opts); err != nil {
		return nil, err
	}
	l.Master = l.client
	return l, nil
}

func (l *link) connected() bool {
	jobs := l.jobs.Load()
	return jobs != nil && jobs.Connected()
}

// passedBy reports whether other masters were asked for a newer pillar while this one was away.
func (l *link) passedBy() bool {
	missed := l.missed.Load()
	return missed != nil && missed.passedBy
}

func (l *link) session() *value.Dict {
	if l.client == nil {
		return nil
	}
	return l.client.Session()
}

// refreshPillar keeps the old pillar if there is no new one. It is also how the master learns our grains.
func (l *link) refreshPillar(ctx context.Context, grains *value.Dict, cleanCache bool) error {
	l.refreshing.Lock()
	defer l.refreshing.Unlock()
	env := l.NewEnv(grains.DeepCopy(), value.NewDict(), value.NewDict())
	defer env.Python.Close()
	missed := l.missed.Load()
	fresh, err := l.CompilePillar(ctx, env, module.PillarRequest{CleanCache: cleanCache})
	if err != nil {
		l.missed.CompareAndSwap(nil, &missedRefresh{})
		return err
	}
	for _, problem := range value.Strings(fresh.Get("_errors")) {
		l.Log.Error("Pillar did not render", "error", render.WithoutExcerpts(problem))
	}
	l.pillar.Store(fresh)
	l.missed.CompareAndSwap(missed, nil) // one that was missed meanwhile is still due
	return nil
}

// loadFirstPillar gives up only to fail over, since a job that ran with an empty pillar could undo the host's
// configuration. It never cuts a request short: a pillar may well take longer than master_alive_interval.
func (d *Daemon) loadFirstPillar(ctx context.Context, l *link) (loaded bool) {
	var pause backoff
	for began := time.Now(); ; {
		err := l.refreshPillar(ctx, d.currentGrains(), false)
		if err == nil || ctx.Err() != nil {
			return err == nil
		}
		l.Log.Error("Not taking jobs until there is a pillar", "error", err)
		if d.oneMasterAtATime() && time.Since(began) >= d.patience() {
			return false
		}
		sleep(ctx, pause.next())
	}
}

// announce sends the start events, and then pings the master if the config wants that.
func (l *link) announce(ctx context.Context, grains *value.Dict) {
	id := l.Config.Str("id")
	event := value.DictOf("pretag", nil, "data", fmt.Sprintf("Minion %s started at %s", id, time.Now().Format(time.ANSIC)))
	if names := l.Config.Strings("start_event_grains"); len(names) > 0 {
		chosen := value.NewDict()
		for name, grain := range l.Grains(grains).Fields() {
			if slices.Contains(names, name) {
				chosen.Set(name, grain)
			}
		}
		event.Set("grains", chosen)
	}
	tags := []string{"salt/minion/" + id + "/start"}
	if l.Config.Bool("enable_legacy_startup_events") {
		tags = slices.Insert(tags, 0, "minion_start")
	}
	for _, tag := range tags {
		event.Set("tag", tag)
		if _, err := l.client.Request(ctx, "_minion_event", event); err != nil {
			l.Log.Error("Could not send a start event", "tag", tag, "error", err)
		}
	}
	l.Log.Info("Minion is ready to receive requests!")

	every(ctx, 60*l.Config.Seconds("ping_interval"), func() {
		if err := l.FireMaster(ctx, "minion_ping", value.Str("ping")); err != nil {
			l.Log.Warn("Could not ping the master", "error", err)
		}
	})
}
