package statemod

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"

	"pinch/internal/module"
	"pinch/internal/safepath"
	"pinch/internal/state/run"
	"pinch/internal/value"
)

type pausePointArgs struct {
	JID     string `salt:"jid"`
	StateID string `salt:"state_id,default=None"`
}

// editPauses lets change alter the pauses of a job, given the key of the state.
func editPauses(env *module.Env, a pausePointArgs, change func(pauses *value.Dict, key string)) (value.Value, error) {
	if a.JID == "" || safepath.Name(a.JID) != a.JID {
		return nil, module.Invalidf("'%s' is not a job ID", a.JID)
	}
	if err := os.MkdirAll(run.PauseDir(env), 0o700); err != nil {
		return nil, err
	}
	path := filepath.Join(run.PauseDir(env), a.JID)
	pauses, err := run.ReadPauses(path)
	if err != nil {
		return nil, err
	}
	change(pauses, cmp.Or(a.StateID, run.AnyID))
	return value.None, writePrivate(path, pauses)
}

type pauseArgs struct {
	pausePointArgs
	Duration int `salt:"duration,default=None"`
}

// pause makes a running job wait before the given state or its next one, for some seconds or until state.resume.
func pause(_ context.Context, env *module.Env, a pauseArgs) (value.Value, error) {
	return editPauses(env, a.pausePointArgs, func(pauses *value.Dict, key string) {
		entry := pauses.GetDict(key).Copy()
		if a.Duration != 0 {
			entry.Set("duration", a.Duration)
		}
		pauses.Set(key, entry)
	})
}

// softKill makes a running job end before the given state or its next one.
func softKill(_ context.Context, env *module.Env, a pausePointArgs) (value.Value, error) {
	return editPauses(env, a, func(pauses *value.Dict, key string) { pauses.Set(key, value.DictOf("kill", true)) })
}

// resume removes one pause of a job, or all of them.
func resume(_ context.Context, env *module.Env, a pausePointArgs) (value.Value, error) {
	return editPauses(env, a, func(pauses *value.Dict, key string) {
		if pauses.Delete(key); key == run.AnyID {
			pauses.Clear()
		}
	})
}

type getPausesArgs struct {
	JIDs []string `salt:"jid,default=None"`
}

// getPauses returns the pauses of running jobs by jid, and forgets those of jobs that have ended.
func getPauses(_ context.Context, env *module.Env, a getPausesArgs) (value.Value, error) {
	jobs, err := otherRuns(env)
	if err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(run.PauseDir(env))
	if err != nil && !os.IsNotExist(err) {
		return nil, err
	}
	byJID := value.NewDict()
	for _, entry := range entries {
		jid := entry.Name()
		path := filepath.Join(run.PauseDir(env), jid)
		switch {
		case len(a.JIDs) > 0 && !slices.Contains(a.JIDs, jid):
		case !slices.ContainsFunc(jobs, func(job *value.Dict) bool { return job.GetStr("jid") == jid }):
			_ = os.Remove(path) // a leftover does no harm
		default:
			pauses, err := run.ReadPauses(path)
			if err != nil {
				return nil, err
			}
			byJID.Set(jid, pauses)
		}
	}
	return byJID, nil
}
