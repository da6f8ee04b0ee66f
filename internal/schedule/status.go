package schedule

import (
	"time"

	"pinch/internal/py"
	"pinch/internal/value"
)

// Describe returns a copy of part of the schedule, with the defaults that Salt writes into a job as it comes to use them.
func (s *Scheduler) Describe(part *value.Dict) *value.Dict {
	described := part.DeepCopy()
	for _, e := range s.entries {
		fields := described.GetDict(e.key)
		if fields == nil {
			continue
		}
		defaults := value.DictOf("name", e.key)
		if !e.lastRun.IsZero() && e.maxRunning > 0 {
			defaults.Update(value.DictOf("jid_include", true, "maxrunning", 1))
		}
		for key, v := range defaults.Fields() {
			if !fields.Has(key) {
				fields.Set(key, v)
			}
		}
	}
	return described
}

// Status returns a job with its timer and its last outcome, under Salt's names. It is empty for an unknown job.
func (s *Scheduler) Status(name, timeFormat string) *value.Dict {
	e := s.find(name)
	if e == nil {
		return value.NewDict()
	}
	format := func(t time.Time) value.Value {
		if t.IsZero() {
			return value.None
		}
		return value.Str(py.Strftime(t, timeFormat))
	}
	status := value.NewDict()
	status.Update(s.Describe(value.DictOf(name, e.definition)).GetDict(name))
	status.Update(value.DictOf("_next_fire_time", format(e.planned), "_splay", nil))
	if e.due.After(e.planned) {
		status.Set("_splay", format(e.due))
	}
	if e.interval > 0 {
		status.Set("_seconds", int(e.interval.Seconds()))
	}
	if !e.lastRun.IsZero() {
		status.Set("_last_run", format(e.lastRun))
	}
	if e.skipReason != "" {
		status.Update(value.DictOf("_skipped", true, "_skip_reason", e.skipReason, "_skipped_time", format(e.lastSkip)))
	}
	if e.problem != nil {
		status.Set("_error", e.problem.Error())
	}
	return status
}
