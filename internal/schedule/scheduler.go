// Package schedule reads Salt's schedule, and decides which of its jobs are due. It keeps no clock: the caller gives the
// time, in the zone that the schedule is meant for.
package schedule

import (
	"errors"
	"log/slog"
	"math/rand/v2"
	"slices"
	"time"

	"pinch/internal/value"
)

const (
	// LongestSleep bounds the wait between calls of Tick, since a timer notices neither a step of the clock nor a suspend.
	LongestSleep = time.Minute
	// lateness is how long after its time a "when" or "once" job still starts.
	lateness = 5 * time.Minute
	// correction is the step back past which the old time counts as wrong, so that what ran by it may run again.
	correction = 3 * time.Hour
)

// Scheduler keeps the timers of a schedule. It is not safe for concurrent use.
type Scheduler struct {
	Log *slog.Logger
	// Start runs a job, and Running counts the runs of that name which have not ended.
	Start   func(Job)
	Running func(name string) int

	schedule *value.Dict
	entries  []*entry
	lastTick time.Time
}

type entry struct {
	key        string
	definition value.Value
	rules
	problem error // why it never runs

	starting     bool      // the next run is the one for run_on_start
	planned, due time.Time // without and with the splay; zero means never
	extra        time.Time // the next of run_explicit

	lastRun, lastSkip time.Time
	skipReason        string
}

// Load replaces the schedule. A job that has not changed keeps its timer. whens gives names to times.
func (s *Scheduler) Load(schedule, whens *value.Dict, now time.Time) {
	s.followClock(now)
	var entries []*entry
	for name, definition := range schedule.All() {
		if key := value.String(name); !IsSetting(key) {
			fresh := &entry{key: key, definition: definition}
			fresh.rules, fresh.problem = readRules(key, definition, schedule, whens)
			entries = append(entries, s.takeOver(fresh, s.find(key), now))
		}
	}
	s.schedule, s.entries = schedule, entries
}

func (s *Scheduler) takeOver(e, old *entry, now time.Time) *entry {
	switch {
	case e.problem != nil:
		if old == nil || old.problem == nil || old.problem.Error() != e.problem.Error() {
			s.Log.Error("Ignoring a scheduled job", "name", e.key, "error", e.problem)
		}
		return e
	case old != nil && old.problem == nil && sameJob(old, e):
		if !slices.Equal(old.runAt, e.runAt) {
			old.extra = timing{moments: e.runAt}.next(now)
		}
		old.definition, old.rules = e.definition, e.rules
		return old
	}
	e.extra = timing{moments: e.runAt}.next(now)
	e.plan(now)
	isTimed := e.interval > 0 || e.cron != nil || !e.planned.IsZero()
	if isTimed && (e.Fields.GetBool("run_on_start") || (e.interval > 0 && !e.Fields.Has("run_on_start"))) {
		e.starting, e.planned, e.due = true, now, now
		if e.interval > 0 { // or a fleet that is restarted, or given a new pillar, would run the job all at once
			e.due = now.Add(e.splay())
		}
	}
	return e
}

// sameJob overlooks what pausing, skipping and postponing change.
func sameJob(a, b *entry) bool {
	essence := func(e *entry) *value.Dict {
		fields := e.Fields.Copy()
		for _, key := range []string{"enabled", "run_explicit", "skip_explicit"} {
			fields.Delete(key)
		}
		return fields
	}
	return value.Equal(essence(a), essence(b)) && slices.Equal(a.moments, b.moments)
}

func (s *Scheduler) find(key string) *entry {
	if i := slices.IndexFunc(s.entries, func(e *entry) bool { return e.key == key }); i >= 0 {
		return s.entries[i]
	}
	return nil
}

func (e *entry) plan(now time.Time) {
	e.planned = e.next(now)
	e.due = e.planned
	if !e.due.IsZero() {
		e.due = e.due.Add(e.splay())
	}
}

func (e *entry) splay() time.Duration { return e.minSplay + rand.N(e.maxSplay-e.minSplay+1) }

// Tick starts the jobs that are due, and returns when the next one is: the zero time if none ever is.
func (s *Scheduler) Tick(now time.Time) (next time.Time) {
	s.followClock(now)
	for _, e := range s.entries {
		isDue := !e.due.IsZero() && !e.due.After(now)
		if !e.extra.IsZero() && !e.extra.After(now) {
			if !isDue && now.Sub(e.extra) <= lateness {
				s.attempt(e, now, "")
			}
			e.extra = timing{moments: e.runAt}.next(now)
		}
		if isDue {
			s.fire(e, now)
		}
		next = earlier(next, earlier(e.due, e.extra))
	}
	return next
}

// followClock keeps a step back from stretching the intervals. After a step forward, an overdue job simply runs once.
func (s *Scheduler) followClock(now time.Time) {
	step := s.lastTick.Sub(now)
	s.lastTick = now
	for _, e := range s.entries {
		switch {
		case step <= 0 || e.problem != nil:
		case e.interval > 0 || e.starting:
			e.planned, e.due = e.planned.Add(-step), e.due.Add(-step)
		case step > correction:
			e.plan(now)
		}
	}
}

func (s *Scheduler) fire(e *entry, now time.Time) {
	reason, err := e.objectionAt(now)
	e.starting = false
	e.plan(now)
	if err != nil {
		s.Log.Error("Skipping a scheduled job", "name", e.key, "error", err)
		return
	}
	if reason == missed {
		s.Log.Warn("Skipping a scheduled job whose time passed during a suspend or a step of the clock", "name", e.key)
	}
	if s.attempt(e, now, reason) {
		return
	}
	switch {
	case reason == notInRange && e.interval > 0:
		// It stays due, or else a daily job could miss its range every day.
		e.planned = e.within.nextChange(now)
		e.due = e.planned.Add(rand.N(e.maxSplay - e.minSplay + 1))
	case reason == inSkipRange && e.Fields.GetBool("run_after_skip_range"):
		e.extra = earlier(e.extra, e.outside.end.on(now).Add(time.Second))
	}
}

func (e *entry) objectionAt(now time.Time) (string, error) {
	if e.starting && e.Fields.GetBool("run_on_start") {
		return "", nil
	}
	if len(e.moments) > 0 && now.Sub(e.due) > lateness {
		return missed, nil
	}
	for _, m := range e.skipAt {
		if skipped := m.on(now); skipped.Equal(e.planned.Truncate(time.Second)) || skipped.Equal(e.due.Truncate(time.Second)) {
			return skippedByName, nil
		}
	}
	// A job for the very end of its range is always a moment late.
	return e.objection(now.Truncate(time.Second))
}

// attempt starts a job, or skip_function in its place, and reports whether it did.
func (s *Scheduler) attempt(e *entry, now time.Time, reason string) bool {
	job := e.Job
	if substitute := s.schedule.GetStr("skip_function"); substitute != "" && (reason == notInRange || reason == inSkipRange || reason == skippedByName) {
		job.Function, reason = substitute, ""
	}
	if !isOn(s.schedule, "enabled") || !isOn(e.Fields, "enabled") {
		reason = disabled
	} else if reason == "" && s.isFull(e) {
		reason = tooManyRunning
		s.Log.Info("Skipping a scheduled job that is still running", "name", e.key, "maxrunning", e.maxRunning)
	}
	if e.skipReason = reason; reason != "" {
		e.lastSkip = now
		return false
	}
	s.start(e, job, now)
	return true
}

func (s *Scheduler) isFull(e *entry) bool {
	return e.maxRunning > 0 && s.Running(e.Name) >= e.maxRunning
}

func (s *Scheduler) start(e *entry, job Job, now time.Time) {
	e.lastRun = now
	if !e.Fields.GetBool("dry_run") {
		s.Start(job)
	}
}

// RunNow starts a job out of turn, even a disabled one, and leaves its timer alone.
func (s *Scheduler) RunNow(name string, now time.Time) error {
	switch e := s.find(name); {
	case e == nil:
		return errors.New("there is no such job")
	case e.problem != nil:
		return e.problem
	case s.isFull(e):
		return errors.New("it is running already, as often as maxrunning allows")
	default:
		s.start(e, e.Job, now)
		return nil
	}
}
