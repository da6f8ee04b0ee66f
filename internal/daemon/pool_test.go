package daemon

import (
	"log/slog"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"pinch/internal/config"
	"pinch/internal/job"
	"pinch/internal/minion"
	"pinch/internal/value"
)

func TestAFullQueueRefusesJobsAndStaysSmall(t *testing.T) {
	var log strings.Builder
	cfg := config.Defaults().With(value.DictOf("cachedir", t.TempDir()))
	d := &Daemon{Minion: &minion.Minion{Config: cfg, Log: slog.New(slog.NewTextHandler(&log, nil))}}
	d.links = []*link{{Minion: d.Minion}}
	p := &pool{daemon: d, limit: 1, running: 1, jobs: map[string]job.Record{}}
	record := func(n int) job.Record {
		return job.Record{Publication: value.DictOf("jid", strconv.Itoa(n), "fun", "state.apply", "arg", value.ListOf("web"), "tgt", "*", "user", "root")}
	}
	heap := func() int {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}

	before := heap()
	for n := range maxQueued - 1 { // not by submit, which would flush each to the disk
		p.queue = append(p.queue, record(n))
		p.jobs[strconv.Itoa(n)] = p.queue[n]
	}
	for n := range 101 {
		p.submit(t.Context(), record(maxQueued+n))
		<-d.pending.none()
	}
	if grown := heap() - before; grown > 32<<20 {
		t.Errorf("the queue takes %d bytes", grown)
	}
	stored, err := d.Records().All()
	if refused := strings.Count(log.String(), "10000 jobs already wait"); len(p.records()) != 10000 || refused != 100 || len(stored) != 1 {
		t.Errorf("%d jobs wait, %d were refused and %d recorded, %v", len(p.records()), refused, len(stored), err)
	}
}
