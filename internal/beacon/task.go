package beacon

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"pinch/internal/module"
	"pinch/internal/value"
)

const (
	// closeTimeout bounds a custom beacon's close, and the wait of a beacon for the one that it replaces.
	closeTimeout = 5 * time.Second
	// longestCrashPause bounds the growing pause of a beacon that keeps taking Python down.
	longestCrashPause = 5 * time.Minute
)

// A task runs one beacon, in a goroutine of its own so that it holds up no other.
type task struct {
	runner   *Runner
	settings settings
	log      *slog.Logger
	python   *interpreter

	stop  func()
	ended chan struct{}
	// broken says that it could not start, and usesPython that it is custom or may turn out to be.
	broken, usesPython atomic.Bool

	watcher    watcher
	lastError  string
	crashPause time.Duration
	notBefore  time.Time
	// copies holds the grains and pillar for custom code, by the daemon's own, which that code must not change.
	copies map[*value.Dict]*value.Dict
}

// run works until stopped ends. Only life, the daemon's own context, cuts a call short: for Python that means a kill.
func (t *task) run(life, stopped context.Context, previous *task) {
	defer close(t.ended)
	if previous != nil {
		select {
		case <-previous.ended:
		case <-time.After(closeTimeout):
		}
	}
	err := t.step(life, t.runner.timeout(), func(ctx context.Context, env *module.Env) (err error) {
		t.watcher, err = build(ctx, env, t.settings)
		return err
	})
	if _, isCustom := t.watcher.(*custom); isCustom && err == nil {
		defer t.python.leave()
	} else {
		t.usesPython.Store(false)
		t.copies = nil
		t.python.leave()
	}
	if err != nil {
		t.broken.Store(true)
		t.log.Error("A beacon is not running", "error", err)
		return
	}
	if w, ok := t.watcher.(closer); ok {
		defer t.do(context.WithoutCancel(life), closeTimeout, w.close)
	}
	var states *stateRuns
	t.do(life, 0, func(_ context.Context, env *module.Env) {
		if t.settings.GetBool("disable_during_state_run") {
			states = followStateRuns(env)
		}
		if w, ok := t.watcher.(starter); ok {
			w.start(env)
		}
	})
	t.log.Info("A beacon has started")
	t.loop(life, stopped, states)
}

func (t *task) loop(life, stopped context.Context, states *stateRuns) {
	period := t.settings.period(t.runner.loopInterval())
	tick := period
	if _, forgets := t.watcher.(forgetter); forgets && states != nil {
		tick = t.runner.loopInterval() // so that what happens after a state run is kept
	}
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	for waited := tick; ; waited += tick {
		select {
		case <-stopped.Done():
		case <-ticker.C:
		}
		if stopped.Err() != nil {
			return
		}
		if t.yieldsTo(life, states) || waited < period || time.Now().Before(t.notBefore) {
			continue
		}
		waited = 0
		if t.poll(life, stopped) && t.settings.GetBool("run_once") {
			t.runner.retire(t)
			return
		}
	}
}

// yieldsTo reports whether this turn is skipped for a state run.
func (t *task) yieldsTo(ctx context.Context, states *stateRuns) bool {
	if states == nil {
		return false
	}
	running, ended := states.look(t.runner.host.Env())
	if w, forgets := t.watcher.(forgetter); forgets && (running || ended) {
		t.do(ctx, t.runner.timeout(), w.forget)
		return true
	}
	return running
}

// poll reports whether the run went well. A failure is an event too, as in Salt, but is logged only when it is new.
func (t *task) poll(life, stopped context.Context) bool {
	id := t.runner.host.Config.Str("id")
	prefix := fmt.Sprintf("salt/beacon/%s/%s/", id, t.settings.name)
	add := func(event *value.Dict) {
		event.Set("beacon_name", t.settings.module())
		if stopped.Err() == nil {
			t.runner.outbox.add(t.settings.name, event)
		}
	}
	defer t.runner.outbox.flush(life)
	err := t.step(life, t.runner.timeout(), func(ctx context.Context, env *module.Env) error {
		return t.watcher.poll(ctx, env, func(data *value.Dict) {
			tag := prefix + data.GetStr("tag")
			data.Delete("tag")
			if !data.Has("id") {
				data.Set("id", id)
			}
			add(value.DictOf("tag", tag, "data", data))
		})
	})
	if err == nil || stopped.Err() != nil {
		t.lastError, t.crashPause = "", 0
		return err == nil
	}
	if errors.Is(err, errInterpreterLost) {
		t.crashPause = min(max(2*t.crashPause, t.runner.loopInterval()), longestCrashPause)
		t.notBefore = time.Now().Add(t.crashPause)
	}
	if err.Error() != t.lastError {
		t.lastError = err.Error()
		t.log.Error("A beacon failed", "error", err)
	}
	add(value.DictOf("tag", prefix, "error", t.lastError, "data", value.NewDict()))
	return false
}

// do is step for work that has no errors of its own.
func (t *task) do(ctx context.Context, limit time.Duration, work func(context.Context, *module.Env)) {
	err := t.step(ctx, limit, func(ctx context.Context, env *module.Env) error {
		work(ctx, env)
		return nil
	})
	if err != nil {
		t.log.Error("A beacon failed", "error", err)
	}
}

// step gives work a fresh Env and a time limit, and keeps its panic from the daemon.
func (t *task) step(ctx context.Context, limit time.Duration, work func(context.Context, *module.Env) error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("it crashed: %v", cause)
		}
	}()
	env := t.runner.host.Env()
	env.Log, env.Python = t.log, nil
	if t.usesPython.Load() {
		t.lendPython(env)
		defer t.python.takeTurn()()
	}
	if limit > 0 {
		var cancel func()
		ctx, cancel = context.WithTimeout(ctx, limit)
		defer cancel()
		// A system call on a dead mount cannot be called off.
		defer time.AfterFunc(2*limit, func() { t.log.Error("A beacon is stuck, and does not run again until that ends") }).Stop()
	}
	if err = work(ctx, env); err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return fmt.Errorf("it did not finish within %s (see the setting beacon_timeout): %w", limit, err)
	}
	return err
}

func (t *task) lendPython(env *module.Env) {
	copies := map[*value.Dict]*value.Dict{}
	for _, data := range []**value.Dict{&env.Grains, &env.Pillar} {
		own := t.copies[*data]
		if own == nil {
			own = (*data).DeepCopy()
		}
		copies[*data], *data = own, own
	}
	t.copies, env.Python = copies, t.python.bridge
	env.Log = t.runner.host.Log // the interpreter keeps this for all its beacons
}
