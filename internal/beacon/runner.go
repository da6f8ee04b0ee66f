package beacon

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"pinch/internal/config"
	"pinch/internal/module"
	"pinch/internal/pybridge"
	"pinch/internal/value"
)

// Host is what the beacons need of the daemon.
type Host struct {
	Config *config.Config
	Log    *slog.Logger
	Pillar func() *value.Dict
	// Env returns a new Env with the present grains and pillar.
	Env func() *module.Env
	// Send hands events to the masters, or fails with ErrNoMaster.
	Send func(ctx context.Context, events *value.List) error
}

// Runner keeps the configured beacons running. While there are none it has no goroutine.
type Runner struct {
	host   Host
	outbox *outbox

	mu sync.Mutex
	// life is the daemon's context, and nil until Start.
	life context.Context
	// own holds the beacons that are not from pillar, and inFiles what the config files said when last read.
	own, inFiles *value.Dict
	tasks        map[string]*task
	python       *interpreter
}

// NewRunner returns a Runner that has not started.
func NewRunner(host Host) *Runner {
	inFiles := host.Config.Dict().GetDict("beacons")
	return &Runner{
		host: host, own: inFiles.Copy(), inFiles: inFiles, tasks: map[string]*task{},
		outbox: &outbox{send: host.Send, log: host.Log, queues: map[string]*queue{}, dropped: map[string]int{}},
	}
}

// Start runs the beacons until ctx ends. It may be called again, when there is a pillar.
func (r *Runner) Start(ctx context.Context) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.life == nil {
		r.life = ctx
	}
	r.checkSources()
	r.apply()
}

// Reload takes up changes to the config files, the pillar and custom code. A beacon that they leave alone goes on as it
// was, and one that could not start is tried again.
func (r *Runner) Reload() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.readFiles()
	r.checkSources()
	if r.python != nil {
		r.python.bridge.Rescan()
	}
	for name, t := range r.tasks {
		if t.broken.Load() {
			delete(r.tasks, name)
		}
	}
	r.apply()
}

func (r *Runner) timeout() time.Duration { return r.host.Config.Seconds("beacon_timeout") }

func (r *Runner) loopInterval() time.Duration {
	return max(r.host.Config.Seconds("loop_interval"), 10*time.Millisecond)
}

func (r *Runner) checkSources() {
	for source, given := range map[string]value.Value{"pillar": r.host.Pillar().Get("beacons"), "config": r.host.Config.Get("beacons")} {
		if _, isDict := given.(*value.Dict); !isDict && value.Truth(given) {
			r.host.Log.Error("Ignoring 'beacons', which must be a dictionary", "in", source, "type", given.TypeName())
		}
	}
}

// readFiles takes over the entries that have changed in the config files, and keeps other changes that were not saved.
func (r *Runner) readFiles() {
	opts, err := config.ReadFiles(r.host.Config.Str("conf_file"))
	if err != nil {
		r.host.Log.Error("Keeping the beacons as they are, since the config cannot be read", "error", err)
		return
	}
	now := opts.GetDict("beacons")
	for name := range r.inFiles.All() {
		if _, stays := now.Lookup(name); !stays {
			r.own.Remove(name)
		}
	}
	for name, config := range now.All() {
		if before, known := r.inFiles.Lookup(name); !known || !value.Equal(before, config) {
			r.own.Store(name, config)
		}
	}
	r.inFiles = now
}

func (r *Runner) inPillar() *value.Dict { return r.host.Pillar().GetDict("beacons") }

// configured returns the beacons by name, with the switch "enabled" among them. Pillar wins, but for that switch.
func (r *Runner) configured() *value.Dict {
	all := r.inPillar().Copy()
	for name, config := range r.own.Fields() {
		if !all.Has(name) || name == "enabled" {
			all.Set(name, config)
		}
	}
	return all
}

func (r *Runner) wanted() map[string]settings {
	all, wanted := r.configured(), map[string]settings{}
	for name, config := range all.Fields() {
		if s := settingsOf(name, config); name != "enabled" && s.enabled() && boolOr(all.Get("enabled"), true) {
			wanted[name] = s
		}
	}
	return wanted
}

// apply starts and stops tasks to match the config. It waits for none of them.
func (r *Runner) apply() {
	if r.life == nil || r.life.Err() != nil {
		return
	}
	wanted := r.wanted()
	for name, t := range r.tasks {
		if _, stays := wanted[name]; !stays {
			t.stop()
			delete(r.tasks, name)
		}
	}
	if len(wanted) == 0 {
		return
	}
	if code := pybridge.BeaconCode(r.host.Config); r.python == nil || r.python.code != code {
		r.python = &interpreter{bridge: pybridge.New(r.host.Config), code: code, turn: make(chan struct{}, 1)}
	}
	for name, s := range wanted {
		if t := r.tasks[name]; t == nil || !SameConfig(t.settings.given, s.given) || r.hasStaleCode(t) {
			r.startTask(s, t)
		}
	}
}

// hasStaleCode also holds for a built-in beacon that a new file may replace.
func (r *Runner) hasStaleCode(t *task) bool {
	return t.python != r.python && (t.usesPython.Load() || pybridge.MayOverrideBeacon(r.host.Config, t.settings.module()))
}

func (r *Runner) startTask(s settings, previous *task) {
	life := r.life
	stopped, stop := context.WithCancel(life)
	t := &task{runner: r, settings: s, log: r.host.Log.With("beacon", s.name), python: r.python, stop: stop, ended: make(chan struct{})}
	t.usesPython.Store(true)
	r.python.join()
	r.tasks[s.name] = t
	if previous != nil {
		previous.stop()
	}
	go func() {
		defer stop()
		t.run(life, stopped, previous)
	}()
}

// retire disables a run_once beacon. One from pillar cannot be, and stays among the tasks so as not to start again.
func (r *Runner) retire(t *task) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if name := t.settings.name; r.tasks[name] == t && !r.inPillar().Has(name) {
		r.own.Set(name, withEnabled(r.own.Get(name), false))
		delete(r.tasks, name)
	}
}
