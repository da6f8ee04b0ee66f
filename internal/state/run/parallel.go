package run

import (
	"context"

	"pinch/internal/config"
	"pinch/internal/module"
	"pinch/internal/value"
)

// background holds the parallel states that have been started and not yet collected.
type background struct {
	count    int
	finished chan outcome
	// slots has room for state_max_parallel states, or is nil if there is no limit.
	slots chan struct{}
	// lastStarted is closed when the latest state has its slot, so that states get theirs in order.
	lastStarted chan struct{}
	// lowstate is a copy that parallel states share and that nothing changes.
	lowstate []*value.Dict
}

type outcome struct {
	task      *task
	result    *value.Dict
	runNumber int
}

func newBackground(limit int) background {
	b := background{finished: make(chan outcome), lastStarted: make(chan struct{})}
	close(b.lastStarted)
	if limit > 0 {
		b.slots = make(chan struct{}, limit)
	}
	return b
}

// launch runs work in a goroutine as soon as it has a slot.
func (b *background) launch(work func() outcome) {
	previous, started, slots, finished := b.lastStarted, make(chan struct{}), b.slots, b.finished
	b.lastStarted = started
	b.count++
	go func() {
		<-previous
		if slots != nil {
			slots <- struct{}{}
		}
		close(started)
		done := work()
		if slots != nil {
			<-slots
		}
		finished <- done
	}()
}

func (r *Runner) startInBackground(ctx context.Context, t *task, how reaction) {
	env, mock, runNumber := r.isolatedEnv(t.chunk.Low, how), r.opts.Mock, r.nextRunNumber()
	watcher := how.watcherOf(t.chunk.Low)
	if watcher != nil {
		watcher = watcher.DeepCopy()
	}
	call := func(low *value.Dict) *value.Dict {
		env := env.Clone()
		env.Low = low
		return withRetries(ctx, env, func() *value.Dict { return attempt(ctx, env, mock) })
	}
	t.inBackground, t.result = true, value.NewDict()
	r.background.launch(func() outcome {
		return outcome{t, callAndReact(env, env.Low, watcher, how, call), runNumber}
	})
}

// isolatedEnv returns an Env that shares no changeable data with the run, as the forked process does in Salt.
// Of the results it has only those of the state's watched requisites.
func (r *Runner) isolatedEnv(low *value.Dict, how reaction) *module.Env {
	if r.background.lowstate == nil {
		for _, other := range r.lowstate {
			r.background.lowstate = append(r.background.lowstate, other.DeepCopy())
		}
	}
	env := r.envFor(low.DeepCopy())
	env.Config = config.FromDict(env.Config.Dict().DeepCopy())
	env.Grains, env.Pillar = env.Grains.DeepCopy(), env.Pillar.DeepCopy()
	env.Lowstate, env.Running = r.background.lowstate, value.NewDict()
	for _, requisite := range how.requisites {
		env.Running.Set(requisite.Target.Tag, r.taskOf(requisite.Target).result.DeepCopy())
	}
	return env
}

func (r *Runner) collect(ctx context.Context, done outcome) {
	r.background.count--
	done.task.inBackground = false
	done.result.Set("__run_num__", done.runNumber)
	done.result.Set("__parallel__", true)
	r.reload(ctx, done.task.chunk.Low, done.result)
	r.record(ctx, done.task, done.result)
}

func (r *Runner) awaitOne(ctx context.Context) { r.collect(ctx, <-r.background.finished) }

func (r *Runner) awaitAll(ctx context.Context) {
	for r.background.count > 0 {
		r.awaitOne(ctx)
	}
}

func (r *Runner) collectFinished(ctx context.Context) {
	for {
		select {
		case done := <-r.background.finished:
			r.collect(ctx, done)
		default:
			return
		}
	}
}
