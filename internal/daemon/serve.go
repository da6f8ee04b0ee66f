package daemon

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"pinch/internal/job"
	"pinch/internal/match"
	"pinch/internal/pybridge"
	"pinch/internal/value"
	"pinch/transport"
)

// minRecentJobs is how many job ids we remember with several masters, where one may be far behind the others.
const minRecentJobs = 2000

// recentJobs keeps a job that is heard twice from running twice.
type recentJobs struct {
	mu   sync.Mutex
	size int
	ids  []string
}

func (r *recentJobs) addNew(id string) (isNew bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if slices.Contains(r.ids, id) {
		return false
	}
	r.ids = append(r.ids[max(0, len(r.ids)+1-r.size):], id)
	return true
}

// serve takes a master's jobs until term ends, and then closes the subscription. The jobs live on under ctx.
// The subscription comes before the start events, since reactors answer those with jobs.
func (d *Daemon) serve(ctx, term context.Context, l *link, jobs *transport.Subscription, hasPillar bool) {
	l.jobs.Store(jobs)
	defer l.jobs.Store(nil)
	defer jobs.Close()
	d.resume(ctx)
	l.wakeSpool()
	if !hasPillar && !d.loadFirstPillar(term, l) {
		return
	}
	l.ready.Store(true)
	for _, other := range d.links {
		if other != l && d.oneMasterAtATime() {
			other.ready.Store(false)
		}
	}
	d.becomeReady(ctx)
	go l.announce(term, d.currentGrains())
	go d.catchUp(term, l, jobs.Reconnects())

	for {
		publication, err := jobs.Next(term)
		if err != nil {
			return
		}
		if d.isForUs(l, publication) && d.heard.addNew(publication.GetStr("jid")) {
			d.accept(ctx, l, publication)
		}
	}
}

// catchUp gives a master that is back what it has missed. A refresh may also have come during the first pillar.
func (d *Daemon) catchUp(ctx context.Context, l *link, reconnects <-chan struct{}) {
	for {
		if l.missed.Load() != nil {
			if err := l.refreshPillar(ctx, d.currentGrains(), false); err != nil {
				l.Log.Error("Could not refresh the pillar", "error", err)
			}
			d.reloadChores(ctx)
		}
		select {
		case <-ctx.Done():
			return
		case <-reconnects:
			l.wakeSpool()
		}
	}
}

func (d *Daemon) accept(ctx context.Context, l *link, publication *value.Dict) {
	d.idler.busy()
	job.DropOwnFields(publication)
	id := publication.GetStr("jid")
	l.Log.Info("Executing a job", "jid", id, "function", publication.GetStr("fun"), "user", publication.GetStr("user"))
	if runsInDaemon(publication) && !pybridge.MayOverride(d.Config, publication.GetStr("fun")) {
		d.pending.Go(func() { d.runHere(ctx, l, publication) })
	} else {
		d.workers.submit(ctx, job.Record{Publication: publication, Master: l.MasterName})
	}
}

func (d *Daemon) isForUs(l *link, publication *value.Dict) bool {
	for _, field := range []string{"tgt", "jid", "fun", "arg"} {
		if !publication.Has(field) {
			return false
		}
	}
	us := match.New(d.Config, l.Grains(d.currentGrains()), l.pillar.Load())
	matches, err := us.Matches(publication.Get("tgt"), cmp.Or(publication.GetStr("tgt_type"), "glob"), cmp.Or(publication.GetStr("delimiter"), ":"))
	if err != nil {
		d.Log.Error("Ignoring a job whose target makes no sense", "jid", publication.GetStr("jid"), "error", err)
	}
	return matches && err == nil
}
