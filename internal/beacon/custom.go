package beacon

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"pinch/internal/module"
	"pinch/internal/pybridge"
	"pinch/internal/value"
)

// custom is a beacon from a tree's _beacons.
type custom struct {
	config          *value.List
	beacon, onClose *module.Func
	// isOpen says that beacon has been called since close was.
	isOpen bool
}

func newCustom(ctx context.Context, env *module.Env, s settings, funcs map[string]*module.Func) (watcher, error) {
	if validate := funcs[s.module()+".validate"]; validate != nil {
		verdict, err := validate.Call(ctx, env, module.ArgsOf(s.given))
		if err != nil {
			return nil, pybridge.Brief(err)
		}
		pair, _ := value.Items(verdict)
		if len(pair) != 2 {
			return nil, fmt.Errorf("%s must return a verdict and a comment, not %s", validate.Name, value.Repr(verdict))
		}
		if !value.Truth(pair[0]) {
			return nil, errors.New(value.String(pair[1]))
		}
	}
	if !s.isList() {
		return nil, errors.New("Configuration for beacon must be a list.")
	}
	w := &custom{config: value.NewList(), beacon: funcs[s.module()+".beacon"], onClose: funcs[s.module()+".close"]}
	for _, item := range s.items() {
		own := item.Copy()
		for _, key := range []string{"interval", "disable_during_state_run", "enabled"} {
			own.Delete(key)
		}
		if own.Len() > 0 {
			w.config.Append(own)
		}
	}
	w.config.Append(value.DictOf("_beacon_name", s.name))
	return w, s.check()
}

// errInterpreterLost marks a failure that has cost the interpreter, and with it what all custom beacons remember.
var errInterpreterLost = errors.New("the interpreter is restarted")

func (w *custom) poll(ctx context.Context, env *module.Env, emit emitFunc) error {
	w.isOpen = true
	result, err := w.beacon.Call(ctx, env, module.ArgsOf(w.config))
	if pybridge.Raised(err) {
		return pybridge.Brief(err)
	} else if err != nil {
		return fmt.Errorf("%w; %w", err, errInterpreterLost)
	}
	for _, event := range value.Listify(result) {
		data, ok := event.(*value.Dict)
		if !ok {
			return fmt.Errorf("%s must return a list of dictionaries, and gave a %s", w.beacon.Name, event.TypeName())
		}
		emit(data)
	}
	return nil
}

func (w *custom) forget(ctx context.Context, env *module.Env) { w.close(ctx, env) }

func (w *custom) close(ctx context.Context, env *module.Env) {
	if w.onClose == nil || !w.isOpen {
		return
	}
	w.isOpen = false
	if _, err := w.onClose.Call(ctx, env, module.ArgsOf(w.config)); err != nil {
		env.Log.Warn("Could not close a beacon", "function", w.onClose.Name, "error", pybridge.Brief(err))
	}
}

// turnPatience is how long a custom beacon waits for another, before it runs beside it on a thread of its own.
const turnPatience = 2 * time.Second

// interpreter is the Python that the custom beacons share. It ends with the last of them.
type interpreter struct {
	bridge *pybridge.Bridge
	code   string // the stamp of the files that it may have imported
	// turn keeps beacons on the main thread and apart, as they are in Salt, while none is slow.
	turn chan struct{}

	mu    sync.Mutex
	users int
}

func (p *interpreter) join() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.users++
}

func (p *interpreter) leave() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.users--; p.users == 0 {
		p.bridge.Close()
	}
}

func (p *interpreter) takeTurn() (release func()) {
	select {
	case p.turn <- struct{}{}:
		return func() { <-p.turn }
	case <-time.After(turnPatience):
		return func() {}
	}
}
