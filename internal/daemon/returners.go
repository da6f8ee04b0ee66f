package daemon

import (
	"errors"

	"pinch/internal/job"
	"pinch/internal/returner"
	"pinch/internal/value"
	"pinch/internal/worker"
)

// passToReturners starts a worker for the returners of a job that the daemon has answered itself, if it has any.
func (d *Daemon) passToReturners(l *link, publication, load *value.Dict) {
	if len(returner.Names(d.Config, publication)) == 0 {
		return
	}
	record := job.Record{Publication: publication, Master: l.MasterName, Return: load}
	report := func(err error) {
		if err != nil {
			d.Log.Error("Could not run a job's returners", "jid", record.ID(), "error", err)
		}
	}
	process, err := worker.Start()
	if err != nil {
		report(err)
		return
	}
	err = process.Give(worker.Order{Record: record, Config: l.Config, Grains: d.currentGrains(), Pillar: l.pillar.Load(), Session: l.session()})
	go func() { report(errors.Join(err, process.Wait())) }()
}
