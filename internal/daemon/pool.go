package daemon

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"pinch/internal/host"
	"pinch/internal/job"
	"pinch/internal/metrics"
	"pinch/internal/worker"
)

// maxQueued bounds the jobs that wait for process_count_max. Further ones fail at once.
const maxQueued = 10000

// pool starts workers, holds jobs back past process_count_max, and answers for a worker that dies.
type pool struct {
	daemon *Daemon
	limit  int // not positive means none

	mu      sync.Mutex
	jobs    map[string]job.Record // running and queued, by id
	queue   []job.Record
	running int
}

func (p *pool) records() []job.Record {
	p.mu.Lock()
	defer p.mu.Unlock()
	var records []job.Record
	for _, record := range p.jobs {
		records = append(records, record)
	}
	return records
}

// save does not let a full disk stop a job, which may be the one to free it.
func (p *pool) save(record job.Record) {
	if err := p.daemon.Records().Save(record); err != nil {
		p.daemon.Log.Warn("Could not record a job, so a crash would lose track of it", "jid", record.ID(), "error", err)
	}
}

// submit runs a job in a worker, now or when there is room. The record's process is filled in here.
func (p *pool) submit(ctx context.Context, record job.Record) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch _, known := p.jobs[record.ID()]; {
	case known:
	case p.limit <= 0 || p.running < p.limit:
		p.start(ctx, record)
	case len(p.queue) < maxQueued:
		record.Process, record.Queued = host.ThisProcess(), true
		p.queue = append(p.queue, record)
		p.jobs[record.ID()] = record
		p.save(record)
	default:
		p.daemon.reportFailure(ctx, record, metrics.Refused, fmt.Sprintf("The job was not run: %d jobs already wait for process_count_max", maxQueued))
	}
}

// start must be called with the lock held. The worker gets its order only once its record is on disk,
// so no job runs that a later daemon would not know of.
func (p *pool) start(ctx context.Context, record job.Record) {
	d := p.daemon
	process, err := worker.Start()
	if err != nil {
		delete(p.jobs, record.ID())
		d.reportFailure(ctx, record, metrics.Refused, "The job was not run: could not start its process: "+err.Error())
		return
	}
	p.running++
	record.Process, record.Queued = process.Process, false
	p.jobs[record.ID()] = record

	l := d.linkTo(record.Master)
	order := worker.Order{Record: record, Config: l.Config, Grains: d.currentGrains(), Pillar: l.pillar.Load(), Session: l.session()}
	d.pending.Go(func() {
		p.save(record)
		if err := process.Give(order); err != nil {
			d.Log.Error("Could not hand a job to its process", "jid", record.ID(), "error", err)
		}
		go func() {
			if err := process.Wait(); err != nil && ctx.Err() == nil && p.holds(record) {
				d.reportLostWorker(ctx, record, fmt.Sprintf("its process ended (%s)", err))
			}
			p.finish(ctx, record)
		}()
	})
}

// adopt counts a worker of an earlier daemon, until finish is called for it.
func (p *pool) adopt(record job.Record) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.running++
	p.jobs[record.ID()] = record
}

func (p *pool) finish(ctx context.Context, record job.Record) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if _, known := p.jobs[record.ID()]; !known {
		return // it was released
	}
	p.daemon.idler.busy()
	p.running--
	delete(p.jobs, record.ID())
	for len(p.queue) > 0 && p.running < p.limit && ctx.Err() == nil {
		next := p.queue[0]
		p.queue = slices.Delete(p.queue, 0, 1)
		p.start(ctx, next)
	}
}

// cancel takes a job out of the queue, if it is still there.
func (p *pool) cancel(ctx context.Context, id string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if i := slices.IndexFunc(p.queue, func(queued job.Record) bool { return queued.ID() == id }); i >= 0 {
		p.daemon.reportFailure(ctx, p.queue[i], metrics.Cancelled, "The job was not run: it was cancelled in the queue")
		p.queue = slices.Delete(p.queue, i, i+1)
		delete(p.jobs, id)
	}
}

// release frees the place of a job whose worker has only its returners left.
func (p *pool) release(ctx context.Context, id string) {
	p.mu.Lock()
	record, known := p.jobs[id]
	p.mu.Unlock()
	if known && !record.Queued {
		p.finish(ctx, record)
	}
}

// holds reports whether a job has not been released.
func (p *pool) holds(record job.Record) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	_, known := p.jobs[record.ID()]
	return known
}
