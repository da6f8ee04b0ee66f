package daemon

import (
	"context"
	"slices"

	"pinch/internal/job"
	"pinch/internal/metrics"
	"pinch/internal/minion"
	"pinch/internal/value"
)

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
