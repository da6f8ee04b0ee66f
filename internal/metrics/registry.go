package metrics

import (
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	"github.com/prometheus/client_golang/prometheus"

	"pinch/internal/version"
)

const (
	// maxNames is how many values a label of names takes. Later ones count as "other".
	maxNames      = 250
	maxNameLength = 100
	maxKinds      = 20
)

// Registry holds the daemon's metrics. A nil one counts nothing.
type Registry struct {
	all       *prometheus.Registry
	status    func() Status
	jobs      *prometheus.CounterVec
	durations *prometheus.HistogramVec
	fallbacks *prometheus.CounterVec
	stateRun  atomic.Pointer[StateRun]

	functions, fallbackKinds, fallbackNames names
}

// NewRegistry returns a registry that asks status how the daemon is at each scrape.
func NewRegistry(status func() Status) *Registry {
	r := &Registry{
		all: prometheus.NewRegistry(), status: status,
		functions: names{limit: maxNames}, fallbackKinds: names{limit: maxKinds}, fallbackNames: names{limit: maxNames},
	}
	r.jobs = prometheus.NewCounterVec(prometheus.CounterOpts{
		Name: "pinch_jobs_total", Help: "Jobs that have ended, by function and outcome.",
	}, []string{"function", "outcome"})
	r.durations = prometheus.NewHistogramVec(prometheus.HistogramOpts{
		Name: "pinch_job_duration_seconds", Help: "How long the functions of jobs ran.",
		Buckets: []float64{0.01, 0.1, 0.5, 1, 5, 15, 60, 300, 900, 3600},
	}, []string{"function"})
	r.fallbacks = prometheus.NewCounterVec(prometheus.CounterOpts{
		Name: "pinch_python_fallback_total", Help: "Uses of the host's Python Salt for what Pinch lacks.",
	}, []string{"kind", "name"})
	build := prometheus.NewGauge(prometheus.GaugeOpts{
		Name: "pinch_build_info", Help: "Always 1; the labels describe the build.",
		ConstLabels: prometheus.Labels{"version": version.Pinch, "salt_version": version.Salt, "go_version": runtime.Version()},
	})
	build.Set(1)
	r.all.MustRegister(r.jobs, r.durations, r.fallbacks, build, statusCollector{r})
	//nolint:staticcheck // the package that replaces these two would link database/sql into every worker
	r.all.MustRegister(prometheus.NewGoCollector(), prometheus.NewProcessCollector(prometheus.ProcessCollectorOpts{}))
	return r
}

// Add counts a report.
func (r *Registry) Add(report Report) {
	if r == nil {
		return
	}
	if !report.StateRun.Ended.IsZero() {
		r.stateRun.Store(&report.StateRun)
	}
	for fallback, uses := range report.Fallbacks {
		r.fallbacks.WithLabelValues(r.fallbackKinds.label(fallback.Kind), r.fallbackNames.label(fallback.Name)).Add(float64(uses))
	}
	for _, job := range report.Jobs {
		function := r.functions.label(job.Function)
		switch job.Outcome {
		case Success, Failure, Refused, Cancelled, Lost:
			r.jobs.WithLabelValues(function, string(job.Outcome)).Inc()
		}
		if job.Duration > 0 {
			r.durations.WithLabelValues(function).Observe(job.Duration.Seconds())
		}
	}
}

// HasSeen reports whether a job has shown that a function exists.
func (r *Registry) HasSeen(function string) bool {
	r.functions.mu.Lock()
	defer r.functions.mu.Unlock()
	return r.functions.seen[function]
}

// names bounds the values of one label.
type names struct {
	limit int
	mu    sync.Mutex
	seen  map[string]bool
}

func (n *names) label(name string) string {
	if name == "" || len(name) > maxNameLength || !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsSpace) {
		return "unknown"
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	if !n.seen[name] && len(n.seen) >= n.limit {
		return "other"
	}
	if n.seen == nil {
		n.seen = map[string]bool{}
	}
	n.seen[name] = true
	return name
}
