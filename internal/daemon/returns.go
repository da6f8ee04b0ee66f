package daemon

import (
	"context"
	"time"

	"pinch/internal/job"
	"pinch/internal/metrics"
	"pinch/internal/value"
)

const (
	// adoptedPoll is how often we look at a worker that is not our child, and so cannot be waited for.
	adoptedPoll = 500 * time.Millisecond
	// spoolPoll finds returns whose worker could not tell us of them.
	spoolPoll = time.Minute
)

// deliver sends a return of the daemon's own, and reports whether the master or the spool has it.
func (l *link) deliver(ctx context.Context, load *value.Dict) bool {
	err := l.Deliver(ctx, load)
	if err != nil {
		l.Log.Error("Could neither send a return nor store it", "jid", load.GetStr("jid"), "error", err)
	}
	return err == nil
}

// conclude answers for a job in the background, and holds the answer while the master is away and the disk full.
// The record stays if the daemon stops first, for the next one.
func (d *Daemon) conclude(ctx context.Context, record job.Record, load *value.Dict) {
	d.pending.Go(func() {
		var outage backoff
		for l := d.linkTo(record.Master); record.Master != "" && l.client != nil && !l.deliver(ctx, load); {
			if !sleep(ctx, outage.next()) {
				return
			}
		}
		if err := d.Records().Remove(record.ID()); err != nil {
			d.Log.Warn("Could not remove a job's record", "jid", record.ID(), "error", err)
		}
	})
}

func (d *Daemon) reportFailure(ctx context.Context, record job.Record, outcome metrics.Outcome, text string) {
	d.countEnd(record, outcome)
	d.Log.Error(text, "jid", record.ID())
	d.conclude(ctx, record, d.Sendable(job.ReturnLoad(record.Publication, job.Failure("ERROR: "+text))))
}

// reportLostWorker sends the return that a dead worker had stored, or else says that its job failed.
// The job is never run again, since nobody knows how far it got.
func (d *Daemon) reportLostWorker(ctx context.Context, record job.Record, how string) {
	if stored, err := d.Records().Load(record.ID()); err == nil && stored.Return.Len() > 0 {
		d.countEnd(record, outcomeOf(stored.Return))
		d.conclude(ctx, record, stored.Return)
		return
	}
	d.reportFailure(ctx, record, metrics.Lost, "The job did not finish: "+how)
}

// resume takes up what the last daemon left, the first time.
func (d *Daemon) resume(ctx context.Context) {
	d.resumed.Do(func() {
		d.adoptEarlierJobs(ctx)
		for i, l := range d.links {
			if l.client != nil {
				d.pending.Go(func() { d.drainSpool(ctx, i) })
			}
		}
	})
}

// adoptEarlierJobs takes over the jobs that the last daemon accepted and the master has not heard the end of.
func (d *Daemon) adoptEarlierJobs(ctx context.Context) {
	records, err := d.Records().All()
	if err != nil {
		d.Log.Warn("Could not read every job record", "error", err)
	}
	for _, record := range records {
		d.heard.addNew(record.ID()) // another master's copy may still be on its way
		switch {
		case record.Local && record.Process.Alive():
		case record.Local:
			_ = d.Records().Remove(record.ID()) // it counts for nothing even if it stays
		case record.Queued:
			d.reportFailure(ctx, record, metrics.Cancelled, "The job was not run: the minion stopped while it was in the queue")
		default:
			d.workers.adopt(record)
			go d.watchAdopted(ctx, record)
		}
	}
}

func (d *Daemon) watchAdopted(ctx context.Context, record job.Record) {
	for record.Process.Alive() {
		if !sleep(ctx, adoptedPoll) {
			return
		}
	}
	// A worker that has seen to its return has removed its record.
	if _, err := d.Records().Load(record.ID()); err == nil {
		d.reportLostWorker(ctx, record, "its process was killed, or the host went down")
	}
	d.workers.finish(ctx, record)
}

func (l *link) wakeSpool() {
	select {
	case l.spooled <- struct{}{}:
	default:
	}
}

// drainSpool also serves a master that we have failed over from, since its jobs' returns are still its own.
func (d *Daemon) drainSpool(ctx context.Context, which int) {
	l, masters := d.links[which], Masters(d.Config)
	var outage backoff
	for ctx.Err() == nil {
		pause := spoolPoll
		if err := d.Spool().Drain(masters, which, func(load *value.Dict) error { return l.SendReturn(ctx, load) }); err != nil {
			l.Log.Debug("The spool is not empty yet", "error", err)
			pause = outage.next()
		} else {
			outage = backoff{}
		}
		select {
		case <-ctx.Done():
		case <-l.spooled:
		case <-time.After(pause):
		}
	}
}
