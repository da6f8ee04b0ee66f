package metrics

import (
	"errors"
	"slices"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
)

// Status is how the daemon is at one moment.
type Status struct {
	Ready           bool
	Masters         []Master // none if it is masterless
	Running, Queued int
	SpoolReturns    int
	SpoolBytes      int64
}

// Master is the state of the link to one master.
type Master struct {
	Name      string
	Connected bool
	SignIns   int64
}

// problem says why the daemon would not answer a job, if it would not.
func (s Status) problem() error {
	switch {
	case len(s.Masters) > 0 && !slices.ContainsFunc(s.Masters, func(m Master) bool { return m.Connected }):
		return errors.New("not connected to a master")
	case !s.Ready:
		return errors.New("no pillar yet")
	}
	return nil
}

type statusCollector struct{ *Registry }

// Describe names no metrics, since which there are depends on the moment.
func (statusCollector) Describe(chan<- *prometheus.Desc) {}

func (r statusCollector) Collect(out chan<- prometheus.Metric) {
	gauge := func(name, help string, n float64) {
		out <- prometheus.MustNewConstMetric(prometheus.NewDesc(name, help, nil, nil), prometheus.GaugeValue, n)
	}
	s := r.status()
	gauge("pinch_ready", "1 once the daemon has its pillar and takes jobs.", oneIf(s.Ready))
	gauge("pinch_jobs_running", "Jobs that the daemon has started and that have not ended.", float64(s.Running))
	gauge("pinch_jobs_queued", "Jobs that wait for process_count_max.", float64(s.Queued))
	gauge("pinch_spool_returns", "Returns that wait on disk for a master.", float64(s.SpoolReturns))
	gauge("pinch_spool_bytes", "The size of the returns that wait on disk.", float64(s.SpoolBytes))

	connected := prometheus.NewDesc("pinch_master_connected", "1 while the daemon hears this master's jobs.", []string{"master"}, nil)
	signIns := prometheus.NewDesc("pinch_master_sign_ins_total", "The daemon's successful sign-ins.", []string{"master"}, nil)
	for _, m := range s.Masters {
		name := strings.ToValidUTF8(m.Name, "?")
		out <- prometheus.MustNewConstMetric(connected, prometheus.GaugeValue, oneIf(m.Connected), name)
		out <- prometheus.MustNewConstMetric(signIns, prometheus.CounterValue, float64(m.SignIns), name)
	}

	if run := r.stateRun.Load(); run != nil {
		gauge("pinch_last_state_run_timestamp_seconds", "When the last state run ended.", float64(run.Ended.UnixMilli())/1000)
		gauge("pinch_last_state_run_duration_seconds", "How long the last state run took.", run.Duration.Seconds())
		gauge("pinch_last_state_run_failures", "The failed states of the last run, or 1 if it could not start.", float64(run.Failures))
		gauge("pinch_last_state_run_changes", "The states of the last run that changed something.", float64(run.Changes))
	}
}

func oneIf(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}
