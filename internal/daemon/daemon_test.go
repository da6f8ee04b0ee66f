package daemon

import (
	"context"
	"log/slog"
	"os"
	"testing"

	"pinch/internal/config"
	"pinch/internal/job"
	"pinch/internal/metrics"
	"pinch/internal/minion"
	"pinch/internal/module"
	"pinch/internal/schedule"
	"pinch/internal/value"
	"pinch/internal/version"
	"pinch/internal/worker"
)

func TestAMasterlessDaemonLooksNoFurtherThanItsHost(t *testing.T) {
	for settings, want := range map[*value.Dict]bool{
		value.DictOf():                       true,
		value.DictOf("file_client", "local"): false,
		value.DictOf("file_client", "local", "use_master_when_local", true): true,
		value.DictOf("file_client", "local", "master", "127.0.0.1:4506"):    true,
		value.DictOf("master_type", "disable", "master", "localhost"):       false,
	} {
		if got := len(Masters(config.Defaults().With(settings))) > 0; got != want {
			t.Errorf("%s: %v", value.Repr(settings), got)
		}
	}
}

// idleDaemon has a ready link for each pillar, and has not started.
func idleDaemon(t *testing.T, pillars ...*value.Dict) *Daemon {
	cfg := config.Defaults().With(value.DictOf("cachedir", t.TempDir()))
	d := &Daemon{Minion: &minion.Minion{Config: cfg, Log: slog.New(slog.DiscardHandler)}}
	d.heard.size = minRecentJobs
	for _, pillar := range pillars {
		l := &link{Minion: d.Minion}
		l.pillar.Store(pillar)
		l.ready.Store(true)
		d.links = append(d.links, l)
	}
	return d
}

func TestBeaconsComeFromEveryCurrentPillar(t *testing.T) {
	d := idleDaemon(t, value.DictOf("beacons", value.DictOf("a", 1, "both", 1)), value.DictOf("beacons", value.DictOf("both", 2, "b", 2)))
	expect := func(want string) {
		t.Helper()
		if got := value.Repr(newBeacons(d).pillar().Get("beacons")); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	expect("{'a': 1, 'both': 1, 'b': 2}")
	d.links[0].missed.Store(&missedRefresh{})
	expect("{'a': 1, 'both': 1, 'b': 2}")
	d.links[0].missed.Store(&missedRefresh{passedBy: true})
	expect("{'both': 2, 'b': 2}")
	d.links[1].ready.Store(false)
	expect("{'a': 1, 'both': 1}")
}

func TestAnEarlierDaemonsJobIsNotTakenAgain(t *testing.T) {
	d := idleDaemon(t, value.NewDict())
	if err := d.Records().Save(job.Record{Publication: value.DictOf("jid", "1"), Queued: true}); err != nil {
		t.Fatal(err)
	}
	d.adoptEarlierJobs(t.Context())
	<-d.pending.none()
	if left, _ := d.Records().All(); len(left) > 0 || d.heard.addNew("1") {
		t.Errorf("%d records are left, or the job counts as new", len(left))
	}
}

func TestADaemonThatStopsStartsNoJobOfItsOwn(t *testing.T) {
	stopped, stop := context.WithCancel(t.Context())
	stop()
	d := idleDaemon(t, value.NewDict())
	d.workers = &pool{daemon: d, limit: 1, running: 1, jobs: map[string]job.Record{}}
	if d.startOwnJob(stopped, "", value.DictOf("fun", "mine.update")); len(d.workers.records()) > 0 {
		t.Error("it took the job")
	}
}

func TestPillarGetWithKeywordsGetsAWorker(t *testing.T) {
	inDaemon := func(arg any) bool { return runsInDaemon(value.DictOf("fun", "pillar.get", "arg", []any{arg})) }
	if !inDaemon("key") || inDaemon(job.Keywords(value.DictOf("key", "key", "pillarenv", "other"))) {
		t.Error("only a plain pillar.get belongs in the daemon")
	}
}

// A job that outlives an upgrade sends these to the next release's daemon.
func TestTheEventsOfVersionOneKeepTheirTags(t *testing.T) {
	for tag, want := range map[string]string{
		minion.StatusEvent: "pinch/status", minion.HealthEvent: "pinch/health", minion.SpooledEvent: "pinch/spooled",
		worker.ReleaseEvent: "pinch/job_ended", metrics.ReportEvent: "pinch/report", module.CancelJobEvent: "pinch/cancel_job",
		schedule.ListEvent: "pinch/schedule/list", schedule.EditEvent: "pinch/schedule/edit",
		schedule.RunEvent: "pinch/schedule/run", schedule.StatusEvent: "pinch/schedule/status",
	} {
		if tag != want {
			t.Errorf("%s has become %s", want, tag)
		}
	}
	status, err := idleDaemon(t, value.NewDict()).answer(t.Context(), minion.StatusEvent, nil)
	if err != nil || !value.Equal(status, value.DictOf("pid", os.Getpid(), "version", version.Pinch, "ready", false)) {
		t.Errorf("the status is %s, %v", value.Repr(status), err)
	}
}
