package run_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"pinch/internal/config"
	"pinch/internal/fileclient"
	"pinch/internal/module"
	"pinch/internal/msgpack"
	"pinch/internal/state/compile"
	"pinch/internal/state/run"
	"pinch/internal/value"
	"pinch/internal/yaml"
)

// world is a minion with one state module, "fake", that records its calls.
type world struct {
	env *module.Env

	mu           sync.Mutex
	calls        []string
	active, peak int
}

type fakeArgs struct {
	Name   string      `salt:"name"`
	Extra  *value.Dict `salt:"extra,default=None"`
	Kwargs *value.Dict `salt:"**kwargs"`
}

type hookArgs struct {
	Low    *value.Dict    `salt:"low"`
	Chunks []value.Value  `salt:"chunks,default=None"`
	_      module.Ignored `salt:"running,default=None"`
}

func newWorld(t testing.TB, settings ...any) *world {
	w := &world{}
	state := func(name string, changes bool) module.Func {
		return module.DefState(name, func(_ context.Context, env *module.Env, a fakeArgs) (module.Result, error) {
			defer w.enter(name + " " + a.Name)()
			env.Pillar.Set("last", a.Name) // for the race detector, when states are parallel
			result := module.Result{Outcome: module.Success, Comment: name, Extra: a.Extra}
			if changes {
				result.Changes = value.DictOf(name, true)
			}
			return result, nil
		})
	}
	states := []module.Func{
		state("idle", false), state("change", true), state("mod_watch", true),
		module.DefState("panic", func(context.Context, *module.Env, fakeArgs) (module.Result, error) { panic("on purpose") }),
		module.Def("mod_aggregate", func(_ context.Context, _ *module.Env, a hookArgs) (value.Value, error) {
			w.enter(fmt.Sprint("aggregate ", a.Low.GetStr("name"), " of ", len(a.Chunks)))()
			return a.Low, nil
		}),
	}
	opts := value.DictOf("cachedir", t.TempDir(), "id", "minion1")
	opts.Update(value.DictOf(settings...))
	fireMaster := module.Def("fire_master", func(_ context.Context, _ *module.Env, a struct {
		Args []value.Value `salt:"*args"`
	}) (value.Value, error) {
		w.enter(value.String(a.Args[1]))()
		return value.True, nil
	})
	w.env = module.NewEnv(config.FromDict(opts),
		[]module.Provider{{Name: "event", Funcs: func() []module.Func { return []module.Func{fireMaster} }}},
		[]module.Provider{{Name: "fake", Funcs: func() []module.Func { return states }}})
	w.env.Files = fileclient.NewLocal(value.NewDict(), w.env.Config)
	w.env.Job.Set("jid", "1")
	return w
}

func (w *world) enter(call string) (leave func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.calls = append(w.calls, call)
	w.active++
	w.peak = max(w.peak, w.active)
	return func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.active--
	}
}

func (w *world) prepare(t testing.TB, high *value.Dict) (*run.Runner, *compile.Plan) {
	t.Helper()
	plan, problems := compile.High(high, run.CompileOptions(w.env))
	if len(problems) > 0 {
		t.Fatal(problems)
	}
	runner, err := run.New(w.env, run.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return runner, plan
}

// apply runs high data given as YAML, and returns the results by ID.
func (w *world) apply(t *testing.T, text string) map[string]*value.Dict {
	t.Helper()
	high, err := yaml.Load(text)
	if err != nil {
		t.Fatal(err)
	}
	runner, plan := w.prepare(t, high.(*value.Dict))
	byID := map[string]*value.Dict{}
	for _, result := range runner.All(t.Context(), plan).All() {
		byID[result.(*value.Dict).GetStr("__id__")] = result.(*value.Dict)
	}
	return byID
}

func (w *world) wantCalls(t *testing.T, want ...string) {
	t.Helper()
	if !slices.Equal(w.calls, want) {
		t.Errorf("calls:\n got %q\nwant %q", w.calls, want)
	}
}

func TestWatch(t *testing.T) {
	const watched = "a: {fake: [change]}\nb: {fake: [idle]}\n"
	for _, c := range []struct {
		name, semantics, service string
		calls                    []string
		changes, warning         string
	}{
		{"changes of its own stand in for the watch", "pinch", "change, watch: [a]",
			[]string{"change svc"}, "{'change': True}", ""},
		{"forced", "pinch", "change, watch: [a], extra: {force_mod_watch: true}",
			[]string{"change svc", "mod_watch svc"}, "{'change': True, 'mod_watch': True}", ""},
		{"forced in parallel", "pinch", "change, watch: [a], extra: {force_mod_watch: true}, parallel: true",
			[]string{"change svc", "mod_watch svc"}, "{'change': True, 'mod_watch': True}", ""},
		{"forced with nothing changed", "pinch", "change, watch: [b], extra: {force_mod_watch: true}",
			[]string{"change svc"}, "{'change': True}", ""},
		{"swallowed", "salt", "change, watch: [a, b], extra: {swallowed_watch: true}",
			[]string{"change svc"}, "{'change': True}", "The watch of 'svc' on [fake: a] did not fire"},
		{"nothing to swallow", "salt", "change, watch: [b], extra: {swallowed_watch: true}",
			[]string{"change svc"}, "{'change': True}", ""},
		{"beside onchanges", "pinch", "idle, watch: [a], onchanges: [b]",
			[]string{"idle svc", "mod_watch svc"}, "{'mod_watch': True}", ""},
		{"beside onchanges as in Salt", "salt", "idle, watch: [a], onchanges: [b]",
			nil, "{}", "The watch of 'svc' on [fake: a] did not fire"},
		{"neither changed", "pinch", "idle, watch: [b], onchanges: [b]", nil, "{}", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := newWorld(t, "requisite_semantics", c.semantics)
			result := w.apply(t, watched+"svc: {fake: ["+c.service+"]}")["svc"]
			w.wantCalls(t, append([]string{"change a", "idle b"}, c.calls...)...)
			if got := value.Repr(result.Get("changes")); got != c.changes {
				t.Errorf("changes = %s, want %s", got, c.changes)
			}
			if got := result.GetStr("warnings"); !strings.Contains(got, c.warning) || (got == "") != (c.warning == "") {
				t.Errorf("warnings = %q, want %q", got, c.warning)
			}
			if result.Has("force_mod_watch") || result.Has("swallowed_watch") {
				t.Errorf("a hint is left in %s", value.Repr(result))
			}
		})
	}
}

func TestUnknownSemanticsAreRefused(t *testing.T) {
	if _, err := run.New(newWorld(t, "requisite_semantics", "slat").env, run.Options{}); err == nil {
		t.Error("a misspelt setting was accepted")
	}
}

func TestPanicFailsOneState(t *testing.T) {
	results := newWorld(t).apply(t, "a: {fake: [panic]}\nb: {fake: [panic, parallel: true]}\nc: {fake: [idle]}")
	for id, want := range map[string]value.Value{"a": value.False, "b": value.False, "c": value.True} {
		if got := results[id].Get("result"); got != want {
			t.Errorf("result of %s = %v, want %v", id, got, want)
		}
	}
}

func TestAggregation(t *testing.T) {
	w := newWorld(t, "state_aggregate", true)
	w.apply(t, `
a: {fake: [idle, order: 1]}
b: {fake: [idle, order: 2, require: [a], aggregate: false]}
c: {fake: [idle, order: 3]}
d: {fake: [idle, order: 4, require: [b]]}`)
	// a and c form a group, so b waits for c too. d depends on the group and stays out of it.
	w.wantCalls(t, "aggregate a of 2", "idle a", "aggregate c of 2", "idle c", "idle b", "idle d")
}

func TestParallelChainAndLimit(t *testing.T) {
	var text strings.Builder
	text.WriteString("s0: {fake: [change, parallel: true]}\n")
	for i := 1; i < 60; i++ {
		fmt.Fprintf(&text, "s%d: {fake: [change, parallel: %t, require: [s%d]]}\n", i, i%7 != 0, i-1)
		fmt.Fprintf(&text, "t%d: {fake: [idle, parallel: true, prereq: [s%[1]d], watch: [s0]]}\n", i)
	}
	w := newWorld(t, "state_max_parallel", 1)
	results := w.apply(t, text.String())
	for i := 1; i < 60; i++ {
		if result := results[fmt.Sprint("s", i)]; result.Get("result") != value.True || !result.GetBool("changes") {
			t.Fatalf("result of s%d = %s", i, value.Repr(result))
		}
		if slices.Index(w.calls, fmt.Sprint("change s", i)) < slices.Index(w.calls, fmt.Sprint("change s", i-1)) {
			t.Fatalf("s%d ran before its requisite", i)
		}
	}
	if w.peak > 2 {
		t.Errorf("%d states ran at once, but only one may run beside the foreground", w.peak)
	}
}

type anyMaster struct{ module.Master }

func TestEvents(t *testing.T) {
	w := newWorld(t, "state_events", true)
	w.env.Master = anyMaster{}
	w.apply(t, "a: {fake: [idle]}\nb: {fake: [idle, fire_event: true]}\nc: {fake: [idle, fire_event: own/tag]}")
	w.wantCalls(t, "idle a", "salt/job/1/prog/minion1/0", "idle b", "salt/state_result/1/minion1/b",
		"idle c", "salt/state_result/1/minion1/own/tag")
}

func TestSoftKill(t *testing.T) {
	w := newWorld(t)
	data, _ := msgpack.Marshal(value.DictOf("b", value.DictOf("kill", true)))
	if err := os.MkdirAll(run.PauseDir(w.env), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(run.PauseDir(w.env), "1"), data, 0o600); err != nil {
		t.Fatal(err)
	}
	w.apply(t, "a: {fake: [idle]}\nb: {fake: [idle]}\nc: {fake: [idle]}")
	w.wantCalls(t, "idle a")
}
