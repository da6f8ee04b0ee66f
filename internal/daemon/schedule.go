package daemon

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"pinch/internal/schedule"
	"pinch/internal/value"
)

// scheduler is the chore that runs the schedule, and answers the schedule module.
type scheduler struct {
	*Daemon

	mu       sync.Mutex
	lifetime context.Context // nil before run
	own      *value.Dict     // the jobs that are not the pillar's
	timers   schedule.Scheduler
	alarm    *time.Timer // nil while nothing is due
}

func newScheduler(d *Daemon) *scheduler {
	s := &scheduler{Daemon: d, own: schedule.Own(d.Config.Dict().GetDict("schedule"))}
	s.timers = schedule.Scheduler{Log: d.Log, Start: s.start, Running: d.runningScheduled}
	return s
}

func (s *scheduler) run(ctx context.Context) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lifetime = ctx
	s.load()
}

func (s *scheduler) reload(context.Context) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.load()
}

func (s *scheduler) fromPillar() *value.Dict {
	jobs, _ := s.fromPillars("schedule").(*value.Dict)
	return schedule.Own(jobs)
}

// load and tick must be called with the lock held.
func (s *scheduler) load() {
	if s.lifetime == nil {
		return
	}
	if _, isDict := s.fromPillars("schedule").(*value.Dict); !isDict {
		s.Log.Error("Ignoring the pillar's schedule, which is not a dictionary")
	}
	all, whens := s.fromPillar(), value.NewDict()
	all.Update(s.own)
	whens.Update(s.currentGrains().GetDict("whens"))
	if named, isDict := s.fromPillars("whens").(*value.Dict); isDict {
		whens.Update(named)
	}
	s.timers.Load(all, whens, wallClock())
	s.tick()
}

func (s *scheduler) tick() {
	if s.alarm != nil {
		s.alarm.Stop()
		s.alarm = nil
	}
	if s.lifetime.Err() != nil {
		return
	}
	if next := s.timers.Tick(wallClock()); !next.IsZero() {
		s.alarm = time.AfterFunc(min(time.Until(next), schedule.LongestSleep), func() {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.tick()
		})
	}
}

func (s *scheduler) start(j schedule.Job) {
	l, shared := s.linkFor(j), s.Config.Strings("schedule_returner")
	if _, isText := s.Config.Get("schedule_returner").(value.Str); !isText {
		shared = slices.Concat(shared, value.Strings(l.pillar.Load().Get("schedule_returner")))
	}
	s.startOwnJob(s.lifetime, l.MasterName, scheduledPublication(j, shared, time.Now()))
}

// linkFor runs a job from the pillar with the pillar and files of a master that asked for it.
func (s *scheduler) linkFor(j schedule.Job) *link {
	for _, l := range s.readyLinks() {
		if s.own.Has(j.Key) || schedule.Own(l.pillar.Load().GetDict("schedule")).Has(j.Key) {
			return l
		}
	}
	return s.lead()
}

func (s *scheduler) answer(_ context.Context, tag string, data *value.Dict) (*value.Dict, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch tag {
	case schedule.ListEvent:
		return value.DictOf("opts", s.timers.Describe(s.own), "pillar", s.timers.Describe(s.fromPillar())), nil
	case schedule.StatusEvent:
		return s.timers.Status(data.GetStr("name"), data.GetStr("time_fmt")), nil
	case schedule.EditEvent:
		return nil, s.edit(data)
	case schedule.RunEvent:
		if s.lifetime == nil {
			return nil, errors.New("the schedule has not started, since no master has answered yet")
		}
		return nil, s.timers.RunNow(data.GetStr("name"), time.Now())
	}
	return nil, errNotMine
}

// edit changes nothing if it cannot save what it was asked to.
func (s *scheduler) edit(request *value.Dict) error {
	edited := schedule.Edit(s.own, request)
	if request.GetBool("persist") {
		if err := schedule.Save(s.Config, edited); err != nil {
			return fmt.Errorf("could not save the schedule: %w", err)
		}
	}
	s.own = edited
	s.load()
	return nil
}

// wallClock leaves out the monotonic reading, which would hide a suspend or a step of the clock.
func wallClock() time.Time { return time.Now().Round(0) }
