package statemod

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/poll"
	"pinch/internal/value"
)

const queuePollSeconds = 0.2

// turn is a job's hold on the host's one state run. The runs that its states and templates start share it.
type turn struct {
	mu   sync.Mutex
	runs int
	lock *host.FileLock // nil for a concurrent run beside another
}

type turnKey struct{}

// takeTurn returns a function that ends the turn, or else descriptions of the runs that are in the way.
func takeTurn(ctx context.Context, env *module.Env, queue value.Value, concurrent bool) (release func(), conflicts []string, err error) {
	t, _ := module.Remember(env.Memo, turnKey{}, func() (*turn, error) { return &turn{}, nil })
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.runs == 0 {
		if value.IsNone(queue) {
			queue = option(ctx, env, "state_queue")
		}
		t.lock, err = lockStates(ctx, env, queue)
		switch {
		case errors.Is(err, host.ErrLocked) && !concurrent:
			conflicts, err = describeRuns(env)
			if len(conflicts) == 0 {
				conflicts = []string{"Another state run is in progress on this host"}
			}
			return nil, conflicts, err
		case err != nil && !errors.Is(err, host.ErrLocked):
			return nil, nil, fmt.Errorf("cannot take the lock for state runs: %w", err)
		}
	}
	t.runs++
	return t.release, nil, nil
}

func (t *turn) release() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.runs--; t.runs == 0 && t.lock != nil {
		t.lock.Unlock()
	}
}

// lockStates takes the lock, and waits for it if queue is True or a number above that of the earlier runs.
func lockStates(ctx context.Context, env *module.Env, queue value.Value) (*host.FileLock, error) {
	dir := env.Config.Str("cachedir")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	path := filepath.Join(dir, "state.lock")
	limit, isLimit := queue.(value.Int)
	if queue != value.True && !isLimit {
		return host.TryLock(path)
	}
	// Waiting for the earlier jobs, and not only for the lock, keeps a queue in the order of its jids.
	for {
		earlier, err := countEarlierRuns(env)
		switch {
		case err != nil:
			return nil, err
		case earlier == 0:
			return host.Lock(ctx, path)
		case limit > 0 && earlier >= int(limit):
			return nil, host.ErrLocked
		}
		limit = 0
		if err := poll.Sleep(ctx, queuePollSeconds); err != nil {
			return nil, err
		}
	}
}

func countEarlierRuns(env *module.Env) (int, error) {
	jobs, err := otherRuns(env)
	own := env.Job.GetStr("jid")
	return len(slices.DeleteFunc(jobs, func(job *value.Dict) bool { return job.GetStr("jid") >= own })), err
}

// otherRuns returns the jobs of this module on the host, without the caller's own.
func otherRuns(env *module.Env) ([]*value.Dict, error) {
	jobs, err := env.Minion.Jobs()
	return slices.DeleteFunc(jobs, func(job *value.Dict) bool {
		return !strings.HasPrefix(job.GetStr("fun"), "state.") || job.GetStr("jid") == env.Job.GetStr("jid")
	}), err
}

func describeRuns(env *module.Env) ([]string, error) {
	jobs, err := otherRuns(env)
	descriptions := make([]string, len(jobs))
	for i, job := range jobs {
		jid := job.GetStr("jid")
		descriptions[i] = fmt.Sprintf(`The function "%s" is running as PID %s and was started at %s with jid %s`,
			job.GetStr("fun"), job.GetStr("pid"), timeOfJID(jid), jid)
	}
	return descriptions, err
}

func timeOfJID(jid string) string {
	const layout = "20060102150405"
	stamp, _, _ := strings.Cut(jid, "_")
	if len(stamp) != len(layout)+6 {
		return ""
	}
	start, err := time.Parse(layout, stamp[:len(layout)])
	if err != nil {
		return ""
	}
	return start.Format("2006, Jan 02 15:04:05.") + stamp[len(layout):]
}

// option returns a setting that the grains or the pillar may supply too.
func option(ctx context.Context, env *module.Env, key string) value.Value {
	if setting, err := env.Call(ctx, "config.option", key); err == nil {
		return setting
	}
	return env.Config.Get(key)
}

type runningArgs struct {
	Concurrent bool `salt:"concurrent,default=False"`
}

// running describes the other state runs on this host.
func running(_ context.Context, env *module.Env, a runningArgs) (value.Value, error) {
	if a.Concurrent {
		return value.NewList(), nil
	}
	descriptions, err := describeRuns(env)
	return value.Of(descriptions), err
}
