package run

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"pinch/internal/module"
	"pinch/internal/state/compile"
	"pinch/internal/value"
)

// reaction is what the changes of watched states add to a call. The zero value adds nothing.
type reaction struct {
	// triggers names the watched states that changed. If there are any, mod_watch may follow the call.
	triggers   []string
	requisites []compile.Requisite
	suffix     string // for the comment
}

// start calls the state of a task: as a dry run if a prereq asks for one, and otherwise for real.
func (r *Runner) start(ctx context.Context, t *task, how reaction) {
	low := t.chunk.Low
	switch {
	case t.chunk.AwaitsDryRun():
		t.dryResult = r.attemptInForeground(ctx, r.envFor(low))
		t.chunk.EndDryRun()
		r.wake(t)
	case low.GetBool("parallel") && !low.Has("umask"):
		r.startInBackground(ctx, t, how)
	default:
		call := func(low *value.Dict) *value.Dict { return r.callInForeground(ctx, low) }
		r.record(ctx, t, callAndReact(r.env, low, how.watcherOf(low), how, call))
	}
}

// watcherOf returns the low chunk that calls mod_watch for low, or nil if no watched state changed.
func (how reaction) watcherOf(low *value.Dict) *value.Dict {
	if len(how.triggers) == 0 {
		return nil
	}
	byKind := value.NewDict()
	for _, requisite := range how.requisites {
		keyword := requisite.Kind.String()
		if !byKind.Has(keyword) {
			byKind.Set(keyword, value.NewList())
		}
		byKind.Get(keyword).(*value.List).Append(requisite.Target.Low)
	}
	watcher := hookOf(low, "mod_watch")
	watcher.Set("__reqs__", byKind)
	return watcher
}

// hookOf returns a copy of low that calls another function of its module, and tells it the original one.
func hookOf(low *value.Dict, function string) *value.Dict {
	hook := low.Copy()
	hook.Set("sfun", low.Get("fun"))
	hook.Set("fun", function)
	return hook
}

// callAndReact calls a state and then its watcher, unless the state's own changes make that needless.
func callAndReact(env *module.Env, low, watcher *value.Dict, how reaction, call func(*value.Dict) *value.Dict) *value.Dict {
	result := call(low)
	forced, swallowed := takeWatchHints(result)
	switch {
	case watcher == nil || result.GetBool("skip_watch"):
		result.Set("comment", commentOf(result)+how.suffix)
	case !changed(result):
		return call(watcher)
	case forced && !failed(result):
		return combine(result, call(watcher))
	case swallowed:
		warnOfSwallowedWatch(env, result, how.triggers, "the state made changes of its own")
	}
	return result
}

// takeWatchHints removes the keys with which a state says that its changes do not stand in for mod_watch:
// force_mod_watch, or swallowed_watch under requisite_semantics: salt.
func takeWatchHints(result *value.Dict) (forced, swallowed bool) {
	return value.Truth(result.Delete("force_mod_watch")), value.Truth(result.Delete("swallowed_watch"))
}

// combine reports the work of a state along with that of its mod_watch, which decides the outcome.
func combine(own, watched *value.Dict) *value.Dict {
	changes := own.GetDict("changes").Copy()
	changes.Update(watched.GetDict("changes"))
	watched.Set("changes", changes)
	watched.Set("comment", commentOf(own)+"\n"+commentOf(watched))
	addWarnings(watched, value.Listify(own.Get("warnings"))...)
	extendBack(watched, own, 0)
	return watched
}

func warnOfSwallowedWatch(env *module.Env, result *value.Dict, triggers []string, cause string) {
	warning := fmt.Sprintf("The watch of '%s' on [%s] did not fire, because %s and requisite_semantics is 'salt'",
		result.GetStr("__id__"), strings.Join(slices.Compact(triggers), ", "), cause)
	env.Log.Warn(warning)
	addWarnings(result, value.Str(warning))
}
