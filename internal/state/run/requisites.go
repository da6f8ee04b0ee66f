package run

import (
	"context"
	"fmt"
	"strings"

	"pinch/internal/state/compile"
	"pinch/internal/value"
)

// findings are what the results of a state's requisites show, as a set.
type findings uint16

const (
	someRan findings = 1 << iota
	someFailed
	someSkipDependents // a result has the key skip_req
	onFailSucceeded
	onChangesChanged
	onChangesUnchanged
	watchChanged
	prereqWouldChange
	prereqUnchanged
)

func (f findings) any(of findings) bool { return f&of != 0 }

func findingsOf(kind compile.Kind, result *value.Dict) findings {
	var f findings
	if result.GetBool("skip_req") {
		f = someSkipDependents
	}
	onFail := kind == compile.OnFail || kind == compile.OnFailAny || kind == compile.OnFailAll
	onChanges := kind == compile.OnChanges || kind == compile.OnChangesAny
	switch {
	case onFail && result.Get("result") == value.True:
		return f | onFailSucceeded
	case !onFail && failed(result):
		return f | someFailed
	case onChanges && changed(result):
		return f | onChangesChanged
	case onChanges:
		return f | onChangesUnchanged
	case isWatch(kind) && changed(result):
		return f | watchChanged
	case kind == compile.Prereq && value.IsNone(result.Get("result")):
		return f | prereqWouldChange
	case kind == compile.Prereq:
		return f | prereqUnchanged
	case result.Get("__state_ran__") != value.False:
		return f | someRan
	}
	return f
}

func isWatch(kind compile.Kind) bool { return kind == compile.Watch || kind == compile.WatchAny }

// examine sums up the results of the requisites. Within a kind that needs only one target, one outweighs the rest.
func (r *Runner) examine(requisites []compile.Requisite) findings {
	var byKind [compile.KindCount]findings
	for _, requisite := range requisites {
		byKind[requisite.Kind] |= findingsOf(requisite.Kind, r.taskOf(requisite.Target).answer(requisite.Kind))
	}
	for _, kind := range []compile.Kind{compile.OnFail, compile.OnFailAny, compile.RequireAny, compile.OnChangesAny, compile.WatchAny} {
		if byKind[kind].any(someRan | watchChanged | onChangesChanged) {
			byKind[kind] &^= someFailed | onFailSucceeded
		}
	}
	var all findings
	for _, f := range byKind {
		all |= f
	}
	return all
}

// decide does with a task what the results of its requisites call for.
func (r *Runner) decide(ctx context.Context, t *task, requisites []compile.Requisite) {
	found := r.examine(requisites)
	skip := func(comment string) { r.record(ctx, t, r.notRun(t, true, comment)) }
	noOnChanges := found.any(onChangesUnchanged) && !found.any(onChangesChanged)
	switch {
	case found.any(someFailed):
		r.record(ctx, t, r.requisiteFailure(t, requisites))
	case found.any(someSkipDependents) && found.any(onChangesChanged|prereqWouldChange):
		skip("State was not run because requisites were skipped by another state")
	case found.any(someSkipDependents) && found.any(watchChanged):
		r.start(ctx, t, reaction{suffix: " mod_watch was not run because requisites were skipped by another state"})
	case found.any(prereqUnchanged) && found.any(prereqWouldChange):
		r.start(ctx, t, reaction{})
	case found.any(prereqUnchanged):
		skip("No changes detected")
	case found.any(onFailSucceeded) && !found.any(onChangesChanged):
		skip(onFailComment)
	case noOnChanges && !found.any(watchChanged):
		skip(onChangesComment)
	case noOnChanges && r.saltWatches:
		result := r.notRun(t, true, onChangesComment)
		warnOfSwallowedWatch(r.env, result, r.changedWatches(requisites), "none of its onchanges requisites changed")
		r.record(ctx, t, result)
	case found.any(watchChanged):
		r.start(ctx, t, reaction{requisites: requisites, triggers: r.changedWatches(requisites)})
	case found.any(onFailSucceeded):
		skip(onFailComment)
	default:
		r.start(ctx, t, reaction{})
	}
}

const (
	onFailComment    = "State was not run because onfail req did not change"
	onChangesComment = "State was not run because none of the onchanges reqs changed"
)

// notRun returns the result of a state that is not called. It also stands for a dry run that is still owed.
func (r *Runner) notRun(t *task, succeeded bool, comment string) *value.Dict {
	result := timed(value.DictOf("changes", value.NewDict(), "result", succeeded, "comment", comment,
		"__state_ran__", false, "__run_num__", r.nextRunNumber()))
	identify(result, t.chunk.Low)
	if t.chunk.AwaitsDryRun() {
		t.dryResult = result
		t.chunk.EndDryRun()
	}
	return result
}

func (r *Runner) requisiteFailure(t *task, requisites []compile.Requisite) *value.Dict {
	if result := t.dryResult; result != nil {
		// Salt lets the dry run stand as the result.
		result.Set("changes", value.NewDict())
		result.Set("__run_num__", r.nextRunNumber())
		identify(result, t.chunk.Low)
		return result
	}
	names := &value.Set{}
	for _, requisite := range requisites {
		if target := r.taskOf(requisite.Target); failed(target.result) || failed(target.dryResult) {
			low := target.chunk.Low
			_ = names.Add(value.Str(value.String(low.Get("__sls__")) + "." + low.GetStr("__id__"))) // text is hashable
		}
	}
	listed := strings.Join(value.Strings(value.Tuple(names.Members())), ", ")
	return r.notRun(t, false, "One or more requisite failed: "+listed)
}

// changedWatches names the watched states that have changed.
func (r *Runner) changedWatches(requisites []compile.Requisite) []string {
	var names []string
	for _, requisite := range requisites {
		if low := requisite.Target.Low; isWatch(requisite.Kind) && changed(r.taskOf(requisite.Target).result) {
			names = append(names, fmt.Sprintf("%s: %s", low.GetStr("state"), low.GetStr("__id__")))
		}
	}
	return names
}
