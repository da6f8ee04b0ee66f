package statemod_test

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"pinch/executors/internal/statemod"
	"pinch/internal/config"
	"pinch/internal/module"
	"pinch/internal/value"
)

// machine is a host with a master, on which each job has an Env of its own.
type machine struct {
	module.Minion
	module.Files
	dir     string
	answers *value.Dict // of the master, by command

	mu   sync.Mutex
	jobs []*value.Dict

	entered chan string // gets the name of each fake.block
	proceed chan struct{}
}

func newMachine(t *testing.T) *machine {
	return &machine{dir: t.TempDir(), entered: make(chan string, 10), proceed: make(chan struct{})}
}

func (m *machine) Jobs() ([]*value.Dict, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return append([]*value.Dict{}, m.jobs...), nil
}

func (m *machine) CompilePillar(context.Context, *module.Env, module.PillarRequest) (*value.Dict, error) {
	return value.NewDict(), nil
}

func (m *machine) Request(_ context.Context, cmd string, _ *value.Dict) (value.Value, error) {
	return m.answers.Get(cmd), nil
}

func (m *machine) Envs(context.Context) ([]string, error) { return []string{"base"}, nil }

func (m *machine) Forget() {}

func (m *machine) Cache(_ context.Context, _, name string) (string, error) {
	if _, err := os.Stat(filepath.Join(m.dir, name)); err != nil {
		return "", fs.ErrNotExist
	}
	return filepath.Join(m.dir, name), nil
}

type nameArgs struct {
	Name string `salt:"name"`
}

func (m *machine) states() []module.Func {
	return []module.Func{
		module.DefState("fail", func(context.Context, *module.Env, nameArgs) (module.Result, error) { return module.Failed(""), nil }),
		module.DefState("pass", func(context.Context, *module.Env, nameArgs) (module.Result, error) { return module.Unchanged(""), nil }),
		module.DefState("block", func(_ context.Context, _ *module.Env, a nameArgs) (module.Result, error) {
			m.entered <- a.Name
			<-m.proceed
			return module.Unchanged(""), nil
		}),
	}
}

// start begins a job, and returns a function that waits for its return and its code.
func (m *machine) start(t *testing.T, jid, function string, args ...any) (wait func() (string, int)) {
	cfg := config.FromDict(value.DictOf("cachedir", m.dir, "id", "minion1", "renderer", "yaml"))
	env := module.NewEnv(cfg, []module.Provider{{Name: "state", Funcs: statemod.Funcs}}, []module.Provider{{Name: "fake", Funcs: m.states}})
	env.Minion, env.Master, env.Files = m, m, m
	env.Job = value.DictOf("jid", jid, "fun", function, "pid", 42)
	m.mu.Lock()
	defer m.mu.Unlock()
	m.jobs = append(m.jobs, env.Job)

	done := make(chan string, 1)
	go func() {
		ret, err := env.Call(t.Context(), function, args...)
		if err != nil {
			ret = value.Str(err.Error())
		}
		m.end(env.Job)
		done <- value.String(ret)
	}()
	return func() (string, int) {
		ret := <-done
		return ret, env.Retcode()
	}
}

func (m *machine) end(job *value.Dict) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.jobs = slices.DeleteFunc(m.jobs, func(other *value.Dict) bool { return other == job })
}

func TestOneRunAtATime(t *testing.T) {
	m := newMachine(t)
	first := m.start(t, "20240102030405000001", "state.single", "fake.block", "first")
	<-m.entered

	const busy = `The function "state.single" is running as PID 42 and was started at 2024, Jan 02 03:04:05.000001 with jid 20240102030405000001`
	for _, kwargs := range []module.Kwargs{module.Kw(), module.Kw("queue", 1)} {
		if ret, code := m.start(t, "20240102030405000002", "state.single", "fake.pass", "x", kwargs)(); code != 1 || !strings.Contains(ret, busy) {
			t.Errorf("a second run with %s gave %s and code %d", value.Repr(kwargs.Dict), ret, code)
		}
	}
	if ret, code := m.start(t, "20240102030405000003", "state.single", "fake.pass", "x", module.Kw("concurrent", true))(); code != 0 {
		t.Errorf("a concurrent run gave %s and code %d", ret, code)
	}

	second := m.start(t, "20240102030405000004", "state.single", "fake.block", "second", module.Kw("queue", true))
	third := m.start(t, "20240102030405000005", "state.single", "fake.block", "third", module.Kw("queue", true))
	close(m.proceed)
	for _, wait := range []func() (string, int){first, second, third} {
		if ret, code := wait(); code != 0 {
			t.Errorf("a run gave %s and code %d", ret, code)
		}
	}
	if order := <-m.entered + " " + <-m.entered; order != "second third" {
		t.Errorf("the queue ran as %s", order)
	}
}

func TestPauseAndResume(t *testing.T) {
	m := newMachine(t)
	m.answers = value.DictOf("_master_opts", value.DictOf("state_auto_order", true))
	if err := os.WriteFile(filepath.Join(m.dir, "steps.sls"), []byte("a: fake.block\nb: fake.block"), 0o600); err != nil {
		t.Fatal(err)
	}
	paused := m.start(t, "1", "state.sls", "steps")
	select {
	case <-m.entered:
	case <-time.After(20 * time.Second):
		t.Fatal(paused())
	}
	m.start(t, "2", "state.pause", "1", "b")()
	close(m.proceed)
	if ret, _ := m.start(t, "3", "state.get_pauses")(); ret != "{'1': {'b': {}}}" {
		t.Errorf("the pauses are %s", ret)
	}
	select {
	case name := <-m.entered:
		t.Fatalf("%s ran during the pause", name)
	case <-time.After(200 * time.Millisecond):
	}
	m.start(t, "4", "state.resume", "1")()
	if ret, code := paused(); code != 0 || !strings.Contains(ret, "fake_|-b_|-") {
		t.Errorf("the resumed run gave %s and code %d", ret, code)
	}
}

func TestMasterDecidesTopAndFailhard(t *testing.T) {
	m := newMachine(t)
	m.answers = value.DictOf(
		"_master_opts", value.DictOf("state_top", "salt://own_top.sls", "failhard", true, "state_auto_order", true,
			"top_file_merging_strategy", "merge", "nodegroups", value.DictOf("web", "minion*")),
		"_master_tops", value.DictOf("base", []string{"external"}))
	for name, text := range map[string]string{
		"own_top.sls":  "base: {web: [match: nodegroup, listed]}",
		"listed.sls":   "z: fake.pass",
		"external.sls": "y: fake.fail\nx: fake.pass",
	} {
		if err := os.WriteFile(filepath.Join(m.dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	ret, code := m.start(t, "1", "state.apply")()
	if code != 2 || !strings.Contains(ret, "fake_|-z_|-") || !strings.Contains(ret, "fake_|-y_|-") || strings.Contains(ret, "fake_|-x_|-") {
		t.Errorf("want z, then y failing hard; got %s and code %d", ret, code)
	}
}
