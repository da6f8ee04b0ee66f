package metrics

import (
	"errors"
	"io/fs"
	"path/filepath"
	"time"

	"pinch/internal/config"
	"pinch/internal/module"
	"pinch/internal/stored"
	"pinch/internal/value"
)

const stateRunVersion = 1

// StateRun sums up a run of states that was no dry run.
type StateRun struct {
	Ended             time.Time
	Duration          time.Duration
	Failures, Changes int64
}

// NoteStateRun adds a run that has just ended to the report of env's job. A return that is not the states' results,
// such as a list of render errors or nil, counts as one failure.
func NoteStateRun(env *module.Env, started time.Time, ret value.Value) {
	amend(env, func(r *Report) {
		r.StateRun = StateRun{Ended: time.Now(), Duration: time.Since(started)}
		results, ok := ret.(*value.Dict)
		if !ok {
			r.StateRun.Failures = 1
		}
		for tag := range results.Fields() {
			if results.GetDict(tag).Get("result") == value.False {
				r.StateRun.Failures++
			}
			if results.GetDict(tag).GetBool("changes") {
				r.StateRun.Changes++
			}
		}
	})
}

func (r StateRun) fields() *value.Dict {
	if r.Ended.IsZero() {
		return value.NewDict()
	}
	return value.DictOf("version", stateRunVersion, "ended", r.Ended.UnixNano(), "nanoseconds", int64(r.Duration),
		"failures", r.Failures, "changes", r.Changes)
}

func stateRunFrom(fields *value.Dict) StateRun {
	if count(fields, "version") != stateRunVersion {
		return StateRun{}
	}
	return StateRun{
		Ended: time.Unix(0, count(fields, "ended")), Duration: time.Duration(count(fields, "nanoseconds")),
		Failures: count(fields, "failures"), Changes: count(fields, "changes"),
	}
}

func stateRunPath(cfg *config.Config) string { return filepath.Join(cfg.StateDir(), "last-state-run") }

// Save keeps the run, if there was one, for the next daemon. The process that ran it does so, since there may be
// no daemon at the time.
func (r StateRun) Save(cfg *config.Config) error {
	if r.Ended.IsZero() {
		return nil
	}
	return stored.Write(stateRunPath(cfg), r.fields(), true)
}

// LastStateRun returns the run that was saved last, which is zero if there is none.
func LastStateRun(cfg *config.Config) (StateRun, error) {
	fields, err := stored.Read(stateRunPath(cfg), stateRunVersion)
	if errors.Is(err, fs.ErrNotExist) {
		return StateRun{}, nil
	}
	return stateRunFrom(fields), err
}
