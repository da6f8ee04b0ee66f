package daemon

import (
	"context"
	"net"
	"slices"

	"pinch/internal/job"
	"pinch/internal/metrics"
	"pinch/internal/value"
)

// startMetrics does not wait for a master or a pillar, since a daemon that has neither is the one to be looked at.
func (d *Daemon) startMetrics(ctx context.Context) {
	if _, port, _ := net.SplitHostPort(d.Config.Str("metrics_address")); port == "" {
		return // off, or the config's check has said what is wrong
	}
	d.metrics = metrics.NewRegistry(d.status)
	last, err := metrics.LastStateRun(d.Config)
	if err != nil {
		d.Log.Warn("Could not read how the last state run went", "error", err)
	}
	d.metrics.Add(metrics.Report{StateRun: last})
	go d.serveMetrics(ctx)
}

// serveMetrics keeps trying, and never stops the daemon: the address may not be up yet, and a minion that does not run
// cannot be mended from the master.
func (d *Daemon) serveMetrics(ctx context.Context) {
	var pause backoff
	for logged := ""; ; {
		listener, err := net.Listen("tcp", d.Config.Str("metrics_address"))
		if err == nil {
			d.Log.Info("Serving metrics", "address", listener.Addr())
			err = d.metrics.Serve(ctx, listener, d.Log)
		}
		if ctx.Err() == nil && err.Error() != logged {
			logged = err.Error()
			d.Log.Error("Cannot serve on metrics_address, and will keep trying", "error", err)
		}
		if !sleep(ctx, pause.next()) {
			return
		}
	}
}

func (d *Daemon) status() metrics.Status {
	s := metrics.Status{Ready: d.hasPillar()}
	for _, l := range d.links {
		if l.client != nil {
			s.Masters = append(s.Masters, metrics.Master{Name: l.MasterName, Connected: l.connected(), SignIns: l.client.SignIns()})
		}
	}
	d.workers.mu.Lock()
	s.Running, s.Queued = d.workers.running, len(d.workers.queue)
	d.workers.mu.Unlock()
	spooled, _ := d.Spool().Depth() // draining logs why it cannot be read
	s.SpoolReturns, s.SpoolBytes = spooled.Returns, spooled.Bytes
	return s
}

// countEnd counts a job whose own process cannot report it.
func (d *Daemon) countEnd(record job.Record, outcome metrics.Outcome) {
	if d.metrics == nil {
		return
	}
	env := d.NewEnv(d.currentGrains(), value.NewDict(), record.Publication)
	for _, function := range value.Strings(record.Publication.Get("fun")) {
		if !d.metrics.HasSeen(function) {
			function = metrics.IfBuiltIn(env, function)
		}
		d.metrics.Add(metrics.Report{Jobs: []metrics.Job{{Function: function, Outcome: outcome}}})
	}
}

// outcomeOf reads a return. That of several functions has a map or list of codes.
func outcomeOf(load *value.Dict) metrics.Outcome {
	codes := value.Listify(load.Get("retcode"))
	if byName := load.GetDict("retcode"); byName != nil {
		codes = nil
		for _, code := range byName.Fields() {
			codes = append(codes, code)
		}
	}
	if slices.ContainsFunc(codes, value.Truth) {
		return metrics.Failure
	}
	return metrics.Success
}
