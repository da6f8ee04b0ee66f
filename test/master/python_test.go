//go:build linux

package master_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pinch/internal/value"
	"pinch/test/internal/lab"
)

// twins are a Python minion and a Pinch minion that differ only in their ids.
type twins struct{ master *lab.Master }

const pythonID, pinchID = "web-py", "web-go"

func TestPinchAnswersAsThePythonMinionDoes(t *testing.T) {
	t.Parallel()
	master := lab.StartMaster(t, "3008", lab.Config{
		"auto_accept": true, "nodegroups": lab.Config{"webs": "G@role:web or L@nobody"}, "on_demand_ext_pillar": []string{"cmd_json"},
	})
	master.WritePillar(t, "top.sls", "base: {'web*': [web]}")
	master.WritePillar(t, "web.sls", "tier: {name: 'front*'}")
	master.WriteState(t, "steps.sls", "one: test.succeed_with_changes\ntwo: test.fail_without_changes\n")
	config := lab.Config{"grains": lab.Config{"role": "web"}, "start_event_grains": []string{"role"}}
	python := newMinion(t, master, pythonID, config)
	master.StartPythonMinion(t, python.Root)
	startMinion(t, master, pinchID, config)
	startMinion(t, master, "db", lab.Config{"grains": lab.Config{"role": "db"}})
	master.WaitForEvent(t, "salt/minion/"+pythonID+"/start")

	python.Launch()
	if code := python.Wait(t); code != 1 || !strings.Contains(python.Log(), "Python minion is already running") {
		t.Errorf("Pinch on the config of a running Python minion: exit %d: %s", code, python.Log())
	}

	tw := twins{master}
	t.Run("start events", tw.startEvents)
	t.Run("returns", tw.returns)
	t.Run("targets", tw.targets)
	t.Run("job start event", tw.jobStartEvent)
	t.Run("steering", tw.steering)
	t.Run("blackout", tw.blackout)
}

// same compares two loads, less what differs between any two minions or moments.
func same(t *testing.T, what any, python, pinch *value.Dict) {
	t.Helper()
	if want, got := scrub(python), scrub(pinch); !value.Equal(want, got) {
		t.Errorf("%v:\nPython: %s\n Pinch: %s", what, value.Repr(want), value.Repr(got))
	}
}

func scrub(v value.Value) value.Value {
	switch v := v.(type) {
	case value.Str:
		// Pinch's documentation of a function is its own, and so is the moment of its start.
		text, _, _ := strings.Cut(strings.ReplaceAll(string(v), pinchID, pythonID), " started at ")
		if strings.HasPrefix(text, "Passed invalid arguments") {
			text, _, _ = strings.Cut(text, "\n")
		}
		return value.Str(text)
	case *value.Dict:
		clean := value.NewDict()
		for key, item := range v.Fields() {
			switch key {
			case "_stamp", "ts", "start_time", "duration", "pid":
				clean.Set(key, "present")
			default:
				clean.Set(key, scrub(item))
			}
		}
		return clean
	}
	return v
}

func (tw twins) startEvents(t *testing.T) {
	for _, pattern := range []string{"minion_start", "salt/minion/*/start"} {
		byID := map[string]*value.Dict{}
		for _, event := range tw.master.Events(pattern) {
			byID[event.Data.GetStr("id")] = event.Data
		}
		if byID[pythonID] == nil {
			t.Fatalf("the Python minion sent no %s", pattern)
		}
		same(t, pattern, byID[pythonID], byID[pinchID])
	}
}

func (tw twins) returns(t *testing.T) {
	raise := func(class string) lab.Job {
		return lab.Job{Fun: "test.raise_exception", Args: []any{"salt.exceptions." + class, "the reason"}}
	}
	for _, job := range []lab.Job{
		{Fun: "test.ping"},
		{Fun: "test.false"},
		{Fun: "test.retcode", Args: []any{3}},
		{Fun: "test.arg_clean", Args: []any{"1", 2, "k=1", "l=[a]", "m==n", nil, 1.5, []any{"é"}}, Kwargs: lab.Config{"n": "1"}},
		{Fun: "test.echo", Args: []any{"a"}, Kwargs: lab.Config{"nope": 1}},
		{Fun: "test.echo"},
		{Fun: "test.echo", Args: []any{"a"}, Extra: lab.Config{"metadata": lab.Config{"ticket": 7}}},
		{Fun: "test.no_such_function"},
		{Fun: "test.ping", Extra: lab.Config{"module_executors": []string{"nothing"}}},
		raise("CommandExecutionError"), raise("SaltInvocationError"), raise("CommandNotFoundError"),
		{Fun: "cmd.run", Args: []any{"echo out | cat; exit 4"}},
		{Fun: "cmd.run_all", Args: []any{"echo err >&2"}},
		{Fun: []string{"test.ping", "test.echo", "test.retcode"}, Args: []any{[]any{}, []any{"x"}, []any{2}}},
		{Fun: "state.apply", Args: []any{"steps"}},
		{Fun: "state.apply", Args: []any{"missing"}},
		{Fun: "cp.get_file_str", Args: []any{"salt://steps.sls"}},
		{Fun: "saltutil.find_job", Args: []any{"20200101000000000000"}},
		{Fun: "saltutil.refresh_pillar"},
		{Fun: "pillar.ext", Args: []any{lab.Config{"cmd_json": `echo '{"asked": 1}'`}}, Kwargs: lab.Config{"unmask": true}},
		{Fun: "event.fire_master", Args: []any{lab.Config{"a": 1}, "custom/tag"}},
	} {
		job.Target = "web-*"
		jid := tw.master.Publish(t, job)
		same(t, fmt.Sprint(job.Fun, job.Args), tw.master.Return(t, jid, pythonID), tw.master.Return(t, jid, pinchID))
	}
	lab.Eventually(t, "both custom events", func() bool { return len(tw.master.Events("custom/tag")) == 2 })
	events := tw.master.Events("custom/tag")
	same(t, "the custom event", events[0].Data, events[1].Data)
}

func (tw twins) targets(t *testing.T) {
	// Each target is heard by all three minions, and is meant either for the twins or for db.
	answered := map[string]bool{}
	for _, c := range []struct {
		kind   string
		target any
		twins  bool
	}{
		{"glob", "w?b-*", true}, {"glob", "d[ab]", false},
		{"pcre", `web-(py|go)`, true}, {"pcre", `(?!web)`, false},
		{"list", []string{pythonID, pinchID}, true}, {"list", "db,nobody", false},
		{"grain", "role:w*", true}, {"grain", "role:db", false},
		{"grain_pcre", "role:w.b", true},
		{"pillar", "tier:name:fr*", true}, {"pillar_pcre", "tier:name:f.+", true}, {"pillar_exact", "tier:name:front*", true},
		{"nodegroup", "webs", true},
		{"compound", "S@127.0.0.0/8 and not G@role:db", true}, {"compound", "not I@tier:name:* and ( db or E@x )", false},
		{"ipcidr", "127.0.0.1", true},
	} {
		jid := tw.master.Publish(t, lab.Job{Target: c.target, TargetType: c.kind, Fun: "test.ping"})
		answered[jid] = c.twins
		if c.twins {
			tw.master.Return(t, jid, pythonID)
			tw.master.Return(t, jid, pinchID)
		} else {
			tw.master.Return(t, jid, "db")
		}
	}
	tw.master.Call(t, pinchID, "cmd.run", "true") // slower than any ping before it
	for jid, twins := range answered {
		if returns := tw.master.Events("salt/job/" + jid + "/ret/web-*"); !twins && len(returns) > 0 {
			t.Errorf("%s answered a job that was not meant for it", returns[0].Tag)
		}
	}
}

func (tw twins) jobStartEvent(t *testing.T) {
	jid := tw.master.Publish(t, lab.Job{Target: "web-*", Fun: "test.true", Extra: lab.Config{"start_event": true}})
	tag := "salt/job/" + jid + "/start/"
	same(t, "start_event", tw.master.WaitForEvent(t, tag+pythonID).Data, tw.master.WaitForEvent(t, tag+pinchID).Data)
}

// steering changes the course of state runs while their first state waits.
func (tw twins) steering(t *testing.T) {
	gate := filepath.Join(lab.TempDir(t), "gate")
	tw.master.WriteState(t, "steered.sls", fmt.Sprintf(
		"held: {cmd.run: [name: 'echo >> %s; while [ -e %[1]s ]; do sleep 0.05; done']}\nnext: test.nop\n", gate))
	for _, calls := range [][][]any{
		{{"state.pause", "next", 600}, {"state.get_pauses"}, {"state.resume"}, {"state.get_pauses"}},
		{{"state.soft_kill", "next"}, {"state.get_pauses"}},
	} {
		lab.WriteFile(t, gate, "")
		run := tw.master.Publish(t, lab.Job{Target: "web-*", Fun: "state.apply", Args: []any{"steered"}})
		lab.Eventually(t, "both runs to wait", func() bool {
			marks, _ := os.ReadFile(gate)
			return len(marks) == 2
		})
		for _, call := range calls {
			jid := tw.master.Publish(t, lab.Job{Target: "web-*", Fun: call[0], Args: append([]any{run}, call[1:]...)})
			same(t, call, tw.master.Return(t, jid, pythonID), tw.master.Return(t, jid, pinchID))
		}
		must(t, os.Remove(gate))
		same(t, calls, tw.master.Return(t, run, pythonID), tw.master.Return(t, run, pinchID))
	}
}

// blackout comes last, since it leaves the twins unable to run most functions.
func (tw twins) blackout(t *testing.T) {
	both := func(fun string) *value.Dict {
		jid := tw.master.Publish(t, lab.Job{Target: "web-*", Fun: fun})
		load := tw.master.Return(t, jid, pinchID)
		same(t, fun, tw.master.Return(t, jid, pythonID), load)
		return load
	}
	tw.master.WritePillar(t, "web.sls", "minion_blackout: True\nminion_blackout_whitelist: [test.true]")
	both("saltutil.refresh_pillar")
	lab.Eventually(t, "the Python minion's new pillar", func() bool { return !tw.master.Call(t, pythonID, "test.ping").GetBool("success") })
	for fun, runs := range map[string]bool{"test.ping": false, "test.arg": false, "test.true": true, "saltutil.refresh_pillar": true} {
		if load := both(fun); load.GetBool("success") != runs {
			t.Errorf("%s: %s", fun, value.Repr(load))
		}
	}
}
