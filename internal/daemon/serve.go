package daemon

import (
	"cmp"
	"context"
	"slices"

	"pinch/internal/job"
	"pinch/internal/match"
	"pinch/internal/minion"
	"pinch/internal/pybridge"
	"pinch/internal/value"
	"pinch/transport"
)

func (d *Daemon) serve(ctx context.Context, jobs *transport.Subscription) error {
	var recent []string
	for {
		publication, err := jobs.Next(ctx)
		if ctx.Err() != nil && err != nil {
			return nil
		} else if err != nil {
			return err
		}
		id := publication.GetStr("jid")
		if !d.isForUs(publication) || slices.Contains(recent, id) {
			continue
		}
		recent = append(recent, id)
		recent = recent[max(0, len(recent)-max(d.Config.Int("minion_jid_queue_hwm"), 1)):]

		d.Log.Info("Executing a job", "jid", id, "fun", publication.GetStr("fun"), "user", publication.GetStr("user"))
		if returners := publication.GetStr("ret"); returners != "" {
			d.Log.Error("Pinch has no returners, so only the master gets this return", "jid", id, "returners", returners)
		}
		if runsInDaemon(publication) && !pybridge.MayOverride(d.Config, publication.GetStr("fun")) {
			d.pending.Go(func() { d.runHere(ctx, publication) })
		} else {
			d.workers.submit(ctx, publication)
		}
	}
}

func (d *Daemon) isForUs(publication *value.Dict) bool {
	for _, field := range []string{"tgt", "jid", "fun", "arg"} {
		if !publication.Has(field) {
			return false
		}
	}
	us := match.Minion{
		ID: d.Config.Str("id"), Grains: d.grains.Load(), Pillar: d.pillar.Load(),
		Nodegroups: d.Config.Dict().GetDict("nodegroups"),
	}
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
		return len(value.Listify(publication.Get("arg"))) == 1 // more arguments may merge, or compile a pillar
	}
	return false
}

func (d *Daemon) runHere(ctx context.Context, publication *value.Dict) {
	env := d.NewEnv(d.grains.Load(), d.pillar.Load(), publication)
	env.Python = nil
	env.Minion = insideDaemon{d.Minion, d.workers}
	env.Log = d.Log.With("jid", publication.GetStr("jid"))
	d.deliver(ctx, d.Sendable(job.Run(ctx, env)))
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
	return m.workers.daemon.handleLocalEvent(ctx, tag, data)
}
