//go:build linux

package beacon

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"pinch/internal/config"
	"pinch/internal/module"
	"pinch/internal/testenv"
	"pinch/internal/value"
	"pinch/internal/yaml"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func parse(t *testing.T, text string) value.Value {
	t.Helper()
	parsed, err := yaml.Load(text)
	must(t, err)
	return parsed
}

func write(t *testing.T, path, content string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte(content), 0o644))
}

// master collects the events that it is sent, unless it is away.
type master struct {
	mu     sync.Mutex
	events []*value.Dict
	err    error
	calls  int
}

func (m *master) send(_ context.Context, events *value.List) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.calls++
	if !errors.Is(m.err, ErrNoMaster) {
		for _, event := range events.Items {
			m.events = append(m.events, event.(*value.Dict))
		}
	}
	return m.err
}

func (m *master) under(prefix string) []*value.Dict {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(m.events), func(e *value.Dict) bool { return !strings.HasPrefix(e.GetStr("tag"), prefix) })
}

func (m *master) await(t *testing.T, prefix string, count int) []*value.Dict {
	t.Helper()
	testenv.Eventually(t, "events under "+prefix, func() bool { return len(m.under(prefix)) >= count })
	return m.under(prefix)
}

func startRunner(t *testing.T, dir, settings string, functions ...module.Provider) (*Runner, *master) {
	write(t, filepath.Join(dir, "minion"), "id: m\nloop_interval: 0.01\nroot_dir: "+dir+"\nbeacons_dirs: ["+dir+"]\n"+settings)
	cfg, err := config.Load(dir, nil)
	must(t, err)
	m := &master{}
	r := NewRunner(Host{
		Config: cfg, Log: slog.New(slog.DiscardHandler), Pillar: value.NewDict, Send: m.send,
		Env: func() *module.Env { return module.NewEnv(cfg, functions, nil) },
	})
	r.Start(t.Context())
	return r, m
}

// stub provides a function that takes anything.
func stub(name string, body func(ctx context.Context, args []value.Value) (value.Value, error)) module.Provider {
	type anything struct {
		Args []value.Value  `salt:"*args"`
		_    module.Ignored `salt:"**kwargs"`
	}
	moduleName, function, _ := strings.Cut(name, ".")
	return module.Provider{Name: moduleName, Funcs: func() []module.Func {
		return []module.Func{module.Def(function, func(ctx context.Context, _ *module.Env, a anything) (value.Value, error) { return body(ctx, a.Args) })}
	}}
}

func TestBadBeaconsSpoilOnlyThemselves(t *testing.T) {
	_, m := startRunner(t, t.TempDir(), `
beacon_timeout: 0.05
beacons:
  deaf: [{beacon_module: ps}, {processes: {a: running}}]
  slow: [{beacon_module: service}, {services: {a: {}}}]
  memusage: [{percent: 1}]
  load: nonsense
  unknown: []
  status: [{time: all}]
`,
		stub("ps.pgrep", func(context.Context, []value.Value) (value.Value, error) { <-t.Context().Done(); return nil, nil }),
		stub("service.status", func(ctx context.Context, _ []value.Value) (value.Value, error) { <-ctx.Done(); return nil, ctx.Err() }),
		stub("ps.virtual_memory", func(context.Context, []value.Value) (value.Value, error) { panic("boom") }),
		stub("status.time", func(context.Context, []value.Value) (value.Value, error) { return value.Str("noon"), nil }),
	)
	for beacon, want := range map[string]string{"slow": "beacon_timeout", "memusage": "boom"} {
		if got := m.await(t, "salt/beacon/m/"+beacon+"/", 2)[0].GetStr("error"); !strings.Contains(got, want) {
			t.Errorf("%s failed with %q, want %q in it", beacon, got, want)
		}
	}
	m.await(t, "salt/beacon/m/status/", len(m.under("salt/beacon/m/status/"))+2)
}

func TestPythonComesBackAfterACrash(t *testing.T) {
	dir := t.TempDir()
	write(t, filepath.Join(dir, "fragile.py"), `
import os

def beacon(config):
    __context__["runs"] = __context__.get("runs", 0) + 1
    if __context__["runs"] == 2:
        raise ValueError("survivable")
    if __context__["runs"] == 3:
        os._exit(7)
    return [{"runs": __context__["runs"]}]
`)
	r, m := startRunner(t, dir, "beacons: {fragile: []}")
	events := m.await(t, "salt/beacon/m/fragile/", 4)
	_, err := r.Manage(value.DictOf("func", "reset"))
	must(t, err)
	for i, want := range []string{"'runs': 1", "ValueError: survivable", "exit status 7", "'runs': 1"} {
		if got := value.Repr(events[i]); !strings.Contains(got, want) {
			t.Errorf("event %d is %s, want %q in it", i, got, want)
		}
	}
}

func TestReloadKeepsWhatHasNotChanged(t *testing.T) {
	dir := t.TempDir()
	r, _ := startRunner(t, dir, "beacons: {kept: [{beacon_module: status}, {interval: 3600}]}")
	manage := func(fields ...any) *value.Dict {
		answer, err := r.Manage(value.DictOf(fields...))
		must(t, err)
		return answer
	}
	before := r.tasks["kept"]
	manage("func", "add", "name", "unsaved", "beacon_data", parse(t, "[{enabled: false}]"))
	write(t, filepath.Join(dir, "minion.d", "bad.conf"), "beacons: [")
	r.Reload()
	must(t, os.Remove(filepath.Join(dir, "minion.d", "bad.conf")))
	r.Reload()
	if listed := manage("func", "list", "include_opts", true).GetDict("beacons"); listed.Len() != 2 || r.tasks["kept"] != before {
		t.Errorf("got %s and the tasks %v", value.Repr(listed), r.tasks)
	}
	manage("func", "disable")
	<-before.ended
}

func newOutbox(m *master) *outbox {
	return NewRunner(Host{Config: config.Defaults(), Log: slog.New(slog.DiscardHandler), Send: m.send}).outbox
}

func TestOutboxIsBoundedWhileTheMasterIsAway(t *testing.T) {
	m := &master{err: ErrNoMaster}
	o := newOutbox(m)
	o.add("stale", value.DictOf("tag", "stale"))
	o.queues["stale"].events[0].made = time.Now().Add(-queueAge - time.Second)
	o.add("quiet", value.DictOf("tag", "quiet"))
	const flood, size = 300, 10 << 10
	for i := range flood {
		o.add("flood", value.DictOf("tag", "flood", "number", i, "data", strings.Repeat("x", size)))
	}
	o.flush(t.Context())
	testenv.Eventually(t, "an attempt", func() bool {
		m.mu.Lock()
		defer m.mu.Unlock()
		if m.calls > 0 {
			m.err = errors.New("no answer") // they may have arrived, so they must not come again
		}
		return m.calls > 0
	})
	testenv.Eventually(t, "the outbox to empty", func() bool {
		o.mu.Lock()
		defer o.mu.Unlock()
		return !o.sending
	})

	kept := m.under("flood")
	if len(kept) != queueBytes/size || len(m.under("quiet")) != 1 || len(m.under("stale")) != 0 {
		t.Fatalf("got %d of the flood, %v and %v", len(kept), m.under("quiet"), m.under("stale"))
	}
	for i, event := range kept {
		if want := flood - len(kept) + i; !value.Equal(event.Get("number"), value.Of(want)) {
			t.Fatalf("event %d has the number %s, want %d", i, event.GetStr("number"), want)
		}
	}
}
