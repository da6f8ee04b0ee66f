package run

import (
	"context"
	"fmt"

	"pinch/internal/state/compile"
	"pinch/internal/value"
)

// task is the progress of one chunk.
type task struct {
	chunk     *compile.Chunk
	result    *value.Dict // nil until it has run, and empty while it is in the background
	dryResult *value.Dict // of the dry run that a prereq asked for

	inBackground bool
	active       bool    // it is on the stack of visit
	deferred     bool    // it is among the waiters of another task
	waiters      []*task // deferred until this one gets further
}

func (r *Runner) taskOf(chunk *compile.Chunk) *task {
	t := r.tasks[chunk]
	if t == nil {
		t = &task{chunk: chunk}
		r.tasks[chunk] = t
	}
	return t
}

// answer returns the result that a requisite of this kind looks at, or nil.
func (t *task) answer(kind compile.Kind) *value.Dict {
	if kind == compile.Prereq {
		return t.dryResult
	}
	return t.result
}

// runInOrder runs chunks until all are done or the run is cut short, and leaves none in the background.
func (r *Runner) runInOrder(ctx context.Context, chunks []*compile.Chunk) {
	defer func() {
		r.awaitAll(ctx)
		r.woken = nil
	}()
	for _, chunk := range chunks {
		if !r.resumeWoken(ctx) || !r.mayGoOn(ctx, chunk.Low) || !r.visit(ctx, r.taskOf(chunk)) {
			return
		}
	}
	for _, chunk := range chunks {
		for t := r.taskOf(chunk); t.result == nil; {
			if t.deferred && len(r.woken) == 0 {
				r.awaitOne(ctx)
			}
			if !r.resumeWoken(ctx) || !r.visit(ctx, t) {
				return
			}
		}
	}
}

// resumeWoken goes on with the tasks that waited for parallel states. Like visit, it returns false to end the run.
func (r *Runner) resumeWoken(ctx context.Context) bool {
	r.collectFinished(ctx)
	for len(r.woken) > 0 {
		t := r.woken[0]
		r.woken, t.deferred = r.woken[1:], false
		if !r.visit(ctx, t) {
			return false
		}
	}
	return true
}

// frame is a task whose requisites are being seen to.
type frame struct {
	task       *task
	requisites []compile.Requisite
	answered   int
}

// visit runs a task after any requisites that have not run yet, or defers it if it would have to wait for a
// deferred one. It keeps its own stack, since a chain may be very long. It returns false to end the run.
func (r *Runner) visit(ctx context.Context, root *task) bool {
	if root.result != nil || root.deferred {
		return true
	}
	for stack := []*frame{r.enter(ctx, root)}; len(stack) > 0; {
		top := stack[len(stack)-1]
		t := top.task
		blocker := r.nextBlocker(ctx, top)
		switch {
		case ctx.Err() != nil:
			return false
		case blocker == nil:
			r.decide(ctx, t, top.requisites)
		case blocker.active:
			r.record(ctx, t, r.notRun(t, false, "Recursive requisite found"))
		case blocker.deferred || blocker.inBackground:
			t.deferred, blocker.waiters = true, append(blocker.waiters, t)
		default:
			stack = append(stack, r.enter(ctx, blocker))
			continue
		}
		t.active, stack = false, stack[:len(stack)-1]
		if r.failsHard(t) {
			return false
		}
	}
	return true
}

func (r *Runner) enter(ctx context.Context, t *task) *frame {
	t.active = true
	r.aggregate(ctx, t.chunk)
	r.initModule(ctx, t.chunk.Low)
	return &frame{task: t, requisites: t.chunk.Requisites()}
}

// nextBlocker returns the first requisite without an answer, or nil.
// A state waits here for parallel ones, unless it is parallel itself.
func (r *Runner) nextBlocker(ctx context.Context, f *frame) *task {
	for ; f.answered < len(f.requisites); f.answered++ {
		requisite := f.requisites[f.answered]
		target := r.taskOf(requisite.Target)
		for target.inBackground && !f.task.chunk.Low.GetBool("parallel") {
			r.awaitOne(ctx)
		}
		if target.inBackground || target.answer(requisite.Kind) == nil {
			return target
		}
	}
	return nil
}

func (r *Runner) failsHard(t *task) bool {
	setting := t.chunk.Low.Get("failhard")
	if setting == nil {
		setting = r.env.Config.Get("failhard")
	}
	return failed(t.result) && value.Truth(setting) && !r.env.Config.Bool("test")
}

// record stores the result of a task, and tells the master and the tasks that wait.
func (r *Runner) record(ctx context.Context, t *task, result *value.Dict) {
	takeWatchHints(result)
	t.result = result
	r.results.Set(t.chunk.Tag, result)
	r.announce(ctx, t.chunk.Low, result)
	r.recordSubStates(t.chunk.Low, result)
	r.wake(t)
}

func (r *Runner) wake(t *task) {
	r.woken, t.waiters = append(r.woken, t.waiters...), nil
}

// recordSubStates gives results of their own to the states that a state says it has run.
func (r *Runner) recordSubStates(low, result *value.Dict) {
	for _, item := range value.Listify(result.Delete("sub_state_run")) {
		sub, _ := item.(*value.Dict)
		entry := timed(value.DictOf("changes", sub.GetDict("changes"), "result", sub.Get("result"),
			"comment", commentOf(sub), "__state_ran__", true, "__run_num__", r.nextRunNumber()))
		for _, key := range []string{"duration", "start_time"} {
			if sub.Has(key) {
				entry.Set(key, sub.Get(key))
			}
		}
		identify(entry, low)
		r.results.Set(compile.Tag(sub.GetDict("low")), entry)
	}
}

// announce fires the event that fire_event or state_events asks for.
func (r *Runner) announce(ctx context.Context, low, result *value.Dict) {
	cfg, wanted := r.env.Config, low.Get("fire_event")
	if r.env.Master == nil || (!value.Truth(wanted) && !cfg.Bool("state_events")) {
		return
	}
	jid, data := r.env.Job.GetStr("jid"), value.DictOf("ret", result)
	if wanted == value.True {
		wanted = value.Str(value.String(result.Get("name")))
	}
	var tag string
	if suffix, named := wanted.(value.Str); named {
		tag = fmt.Sprintf("salt/state_result/%s/%s/%s", jid, cfg.Str("id"), suffix)
	} else {
		tag = fmt.Sprintf("salt/job/%s/prog/%s/%s", jid, cfg.Str("id"), result.GetStr("__run_num__"))
		data.Set("len", len(r.lowstate))
	}
	if _, err := r.env.WithOwnRetcode().Call(ctx, "event.fire_master", data, tag, value.DictOf("jid", jid)); err != nil {
		r.env.Log.Warn("Cannot send a state's event", "tag", tag, "error", err)
	}
}
