// Package metrics counts what the minion does, and serves that to Prometheus.
//
// Only the daemon serves. A job notes what it does in its Env, and hands the daemon a Report when it is over.
package metrics

import (
	"sync"
	"time"

	"pinch/internal/config"
	"pinch/internal/module"
	"pinch/internal/value"
)

// ReportEvent is the local event that carries a Report.
const ReportEvent = "pinch/report"

// Enabled reports whether anybody wants metrics. Without that, nothing is noted or sent.
func Enabled(cfg *config.Config) bool { return cfg.Str("metrics_address") != "" }

// Outcome is how a job ended.
type Outcome string

// The outcomes.
const (
	Success   Outcome = "success"
	Failure   Outcome = "failure"
	Refused   Outcome = "refused"   // never started: a blackout, a full queue, no process to be had
	Cancelled Outcome = "cancelled" // taken out of the queue
	Lost      Outcome = "lost"      // its process ended without a return
)

// Job is one function that a master, the schedule or salt-call asked for.
type Job struct {
	// Function is "" unless the function exists: anything else is text that a user typed, perhaps a secret.
	Function string
	Outcome  Outcome
	Duration time.Duration // zero if it is not known
}

// IfBuiltIn returns a name that is one of Pinch's own functions, or else "". It is for a job that did not run, for
// which no Python may be started.
func IfBuiltIn(env *module.Env, function string) string {
	env = env.Clone()
	env.Python = nil
	if !env.Functions.Has(env, function) {
		return ""
	}
	return function
}

// Report is what one process has to tell the daemon.
type Report struct {
	Jobs      []Job
	StateRun  StateRun // zero if there was none
	Fallbacks map[module.Fallback]int
}

type notes struct {
	sync.Mutex
	Report
}

func amend(env *module.Env, change func(*Report)) {
	if !Enabled(env.Config) {
		return
	}
	type key struct{}
	n, _ := module.Remember(env.Memo, key{}, func() (*notes, error) { return &notes{}, nil })
	n.Lock()
	defer n.Unlock()
	change(&n.Report)
}

// NoteJob adds to the report of env's job.
func NoteJob(env *module.Env, job Job) {
	amend(env, func(r *Report) { r.Jobs = append(r.Jobs, job) })
}

// ReportOf returns all that was noted in env.
func ReportOf(env *module.Env) (report Report) {
	amend(env, func(r *Report) {
		report = *r
		report.Fallbacks = module.Fallbacks(env)
	})
	return report
}

// Fields returns the data of a ReportEvent.
func (r Report) Fields() *value.Dict {
	jobs, fallbacks := value.NewList(), value.NewList()
	for _, job := range r.Jobs {
		jobs.Append(value.DictOf("function", job.Function, "outcome", string(job.Outcome), "nanoseconds", int64(job.Duration)))
	}
	for fallback, count := range r.Fallbacks {
		fallbacks.Append(value.DictOf("kind", fallback.Kind, "name", fallback.Name, "count", count))
	}
	return value.DictOf("jobs", jobs, "fallbacks", fallbacks, "state_run", r.StateRun.fields())
}

// ReportFrom reads the data of a ReportEvent. It overlooks what it does not know, since a job can outlive an upgrade.
func ReportFrom(fields *value.Dict) Report {
	r := Report{StateRun: stateRunFrom(fields.GetDict("state_run")), Fallbacks: map[module.Fallback]int{}}
	for _, item := range value.Listify(fields.Get("jobs")) {
		if job, ok := item.(*value.Dict); ok {
			r.Jobs = append(r.Jobs, Job{job.GetStr("function"), Outcome(job.GetStr("outcome")), time.Duration(count(job, "nanoseconds"))})
		}
	}
	for _, item := range value.Listify(fields.Get("fallbacks")) {
		if use, ok := item.(*value.Dict); ok {
			r.Fallbacks[module.Fallback{Kind: use.GetStr("kind"), Name: use.GetStr("name")}] += int(count(use, "count"))
		}
	}
	return r
}

func count(fields *value.Dict, key string) int64 {
	n, _ := value.AsInt(fields.Get(key))
	return max(n, 0)
}
