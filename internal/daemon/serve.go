package daemon

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"pinch/internal/job"
	"pinch/internal/match"
	"pinch/internal/metrics"
	"pinch/internal/minion"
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
		if l.stale.Load() {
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

// runsInDaemon picks out the quick functions that change none of our data. They need no process, no disk and no place
// in the queue, so they answer on a host that is out of all three.
func runsInDaemon(publication *value.Dict) bool {
	switch publication.GetStr("fun") {
	case "test.ping", "test.version", "grains.get", "grains.item", "grains.items", "pillar.raw",
		"saltutil.find_job", "saltutil.running", "saltutil.is_running", "saltutil.signal_job", "saltutil.term_job",
		"saltutil.kill_job", "saltutil.term_all_jobs", "saltutil.kill_all_jobs":
		return true
	case "pillar.get":
		args := value.Listify(publication.Get("arg")) // more than the key may merge, or compile a pillar
		return len(args) == 1 && value.TypeName(args[0]) == "str"
	}
	return false
}

func (d *Daemon) runHere(ctx context.Context, l *link, publication *value.Dict) {
	env := l.NewEnv(d.currentGrains(), l.pillar.Load(), publication)
	env.Python = nil
	env.Minion = insideDaemon{l.Minion, d.workers}
	env.Log = d.Log.With("jid", publication.GetStr("jid"))
	load := d.Sendable(job.Run(ctx, env))
	d.metrics.Add(metrics.ReportOf(env))
	l.deliver(ctx, load)
	d.passToReturners(l, publication, load)
}

// insideDaemon also knows of the jobs that could not be recorded on a full disk.
type insideDaemon struct {
	*minion.Minion
	workers *pool
}

func (m insideDaemon) Jobs() ([]*value.Dict, error) {
	jobs, err := m.Minion.Jobs()
	for _, record := range m.workers.records() {
		if !slices.ContainsFunc(jobs, func(known *value.Dict) bool { return known.GetStr("jid") == record.ID() }) {
			jobs = append(jobs, record.Describe())
		}
	}
	return jobs, err
}

func (m insideDaemon) FireLocal(ctx context.Context, tag string, data value.Value) error {
	_, err := m.AskDaemon(ctx, tag, data)
	return err
}

func (m insideDaemon) AskDaemon(ctx context.Context, tag string, data value.Value) (*value.Dict, error) {
	return m.workers.daemon.answer(ctx, tag, data)
}
