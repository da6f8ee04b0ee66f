package beacon

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"pinch/internal/config"
	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/value"
)

// markPath is a file whose time says when a state run last ended. Most runs are too short to be caught running.
func markPath(cfg *config.Config) string { return filepath.Join(cfg.RunDir(), "state-run") }

// NoteJobEnd lets the beacons with disable_during_state_run know of a state run that is ending.
func NoteJobEnd(cfg *config.Config, function string) {
	if isStateFunction(function) {
		_ = os.Chtimes(markPath(cfg), time.Time{}, time.Now()) // there is no file without such a beacon
	}
}

func isStateFunction(name string) bool { return strings.HasPrefix(name, "state.") }

// stateRuns is one beacon's view of the state runs on this host, salt-call's too.
type stateRuns struct {
	path string
	seen time.Time
}

func followStateRuns(env *module.Env) *stateRuns {
	s := &stateRuns{path: markPath(env.Config)}
	if _, err := os.Stat(s.path); err != nil {
		if err := host.WriteFile(s.path, nil, host.WriteOptions{Mode: 0o600, NoSync: true}); err != nil {
			env.Log.Warn("disable_during_state_run may overlook short state runs", "error", err)
		}
	}
	s.look(env)
	return s
}

// look says whether a run is under way, and whether one has ended since the last look. It asks in that order, since
// a run marks its end while it is still among the jobs.
func (s *stateRuns) look(env *module.Env) (running, ended bool) {
	jobs, _ := env.Minion.Jobs()
	running = slices.ContainsFunc(jobs, func(job *value.Dict) bool {
		return !job.GetBool("queued") && slices.ContainsFunc(value.Strings(job.Get("fun")), isStateFunction)
	})
	if info, err := os.Stat(s.path); err == nil {
		ended, s.seen = !info.ModTime().Equal(s.seen), info.ModTime()
	}
	return running, ended
}
