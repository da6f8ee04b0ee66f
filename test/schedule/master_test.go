//go:build linux

// Package schedule tests what a minion does between jobs, under a real master and beside the Python minion.
package schedule

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pinch/internal/value"
	"pinch/test/internal/lab"
)

const sharedPillar = `
schedule:
  from_pillar: {function: test.echo, args: [pillar], days: 1}
mine_functions:
  open: {mine_function: test.echo, text: for all}
  guarded: {mine_function: test.echo, text: for one, allow_tgt: python}
`

const sharedConfig = `
startup_states: sls
sls_list: [hello]
schedule:
  arguments: {function: test.arg_clean, args: [a=b, 1], kwargs: {k: v}, days: 1, metadata: {team: ops}}
  failing: {function: cmd.run, args: [exit 3], days: 1}
  missing: {function: no.such, days: 1}
  raising: {function: test.exception, days: 1}
  silent: {function: test.ping, days: 1, return_job: false}
  uncached: {function: test.ping, days: 1, return_job: nocache}
  states: {function: state.sls, args: [hello], days: 1, splay: 60, run_on_start: false, maxrunning: 1, jid_include: true}
`

// A fleet is one master with a Python minion and a Pinch minion that are set up alike.
type fleet struct {
	master *lab.Master
	pinch  *lab.Pinch
}

func TestUnderMaster(t *testing.T) {
	master := lab.StartMaster(t, "3008", lab.Config{
		"auto_accept": true, "file_recv": true, "worker_threads": 3,
		"peer":     value.DictOf(".*", []string{"test.arg_clean", "schedule.add"}),
		"peer_run": value.DictOf(".*", []string{"test.arg"}),
	})
	master.WriteState(t, "hello.sls", "hello: test.succeed_with_changes")
	master.WritePillar(t, "top.sls", "base: {'python,pinch': [{match: list}, shared], changing: [changing]}")
	master.WritePillar(t, "shared.sls", sharedPillar)
	master.WritePillar(t, "changing.sls", "{}")

	f := fleet{master, master.NewPinch(t, "pinch", nil)}
	pythonRoot := master.MinionDir(t, "python", nil)
	for _, root := range []string{pythonRoot, f.pinch.Root} {
		lab.WriteFile(t, filepath.Join(root, "etc/minion.d/0.conf"), sharedConfig)
	}
	python := master.StartPythonMinion(t, pythonRoot)
	f.pinch.Start()

	t.Run("returns", f.testReturns)
	t.Run("module", f.testModule)
	t.Run("mine", f.testMine)
	t.Run("publish", f.testPublish)
	t.Run("events", f.testEvents)
	t.Run("files", f.testFiles)
	python.Kill()
	t.Run("switching", func(t *testing.T) { f.testSwitching(t, pythonRoot) })
	t.Run("switching back", f.testSwitchingBack)
	t.Run("top and returners", f.testTopAndReturners)
	t.Run("pillar", f.testPillarRefresh)
	t.Run("outage", f.testOutage)
}

// returnsOf gives a minion's returns so far of a scheduled job, or for "" of its startup states.
func (f fleet) returnsOf(id, name string) (loads []*value.Dict) {
	for _, event := range f.master.Events("salt/job/*/ret/" + id) {
		if event.Data.GetStr("schedule") == name && (name != "" || event.Data.GetStr("fun") == "state.sls") {
			loads = append(loads, event.Data)
		}
	}
	return loads
}

func (f fleet) awaitReturn(t *testing.T, id, name string) *value.Dict {
	t.Helper()
	lab.Eventually(t, "the return of "+name+" from "+id, func() bool { return len(f.returnsOf(id, name)) > 0 })
	return f.returnsOf(id, name)[0]
}

// steady blanks out what depends on the moment or the minion.
func steady(v value.Value) value.Value {
	d, ok := v.(*value.Dict)
	if !ok {
		return v
	}
	kept := value.NewDict()
	for key, item := range d.Fields() {
		switch key {
		case "id", "tgt", "jid", "pid", "ts", "_stamp", "_TS", "_TT", "start_time", "duration":
			kept.Set(key, value.TypeName(item))
		default:
			kept.Set(key, steady(item))
		}
	}
	return kept
}

func expectEqual(t *testing.T, what string, pinch, python value.Value) {
	t.Helper()
	if !value.Equal(steady(pinch), steady(python)) {
		t.Errorf("%s\nPinch:  %s\nPython: %s", what, value.Repr(pinch), value.Repr(python))
	}
}

// same calls a function on both minions, and returns what both must return.
func (f fleet) same(t *testing.T, fun string, args ...any) value.Value {
	t.Helper()
	jid := f.master.Publish(t, lab.Job{Target: []string{"pinch", "python"}, TargetType: "list", Fun: fun, Args: args})
	got := f.master.Return(t, jid, "pinch").Get("return")
	expectEqual(t, fun+value.Repr(value.ListOf(args...)), got, f.master.Return(t, jid, "python").Get("return"))
	return got
}

func (f fleet) testReturns(t *testing.T) {
	for _, name := range []string{"", "from_pillar", "arguments", "failing", "missing", "raising", "uncached", "states"} {
		if name == "states" { // only now, since two state runs must not overlap
			f.same(t, "schedule.run_job", name)
		}
		pinch, python := f.awaitReturn(t, "pinch", name).Copy(), f.awaitReturn(t, "python", name)
		if name == "raising" { // Pinch adds the cause
			text, _, _ := strings.Cut(pinch.GetStr("return"), ":")
			pinch.Set("return", text)
		}
		expectEqual(t, "the return of "+name, pinch, python)
		if (pinch.GetStr("jid") == "nocache") != (name == "uncached") {
			t.Errorf("%s has the jid %s", name, pinch.GetStr("jid"))
		}
	}
	if len(f.returnsOf("pinch", "silent"))+len(f.returnsOf("pinch", "__mine_interval")) > 0 {
		t.Error("the master heard of a job with return_job off")
	}
}

func (f fleet) testModule(t *testing.T) {
	f.same(t, "schedule.add", "later", "function=test.echo", "job_args=[later]", "when=2099-01-02 3pm")
	f.same(t, "schedule.show_next_fire_time", "absent")
	f.same(t, "schedule.disable_job", "later")
	f.same(t, "schedule.run_job", "later")
	f.same(t, "schedule.enable_job", "later")
	f.same(t, "schedule.postpone_job", "later", "2099-01-02T15:00:00", "2099-01-03T15:00:00")
	f.same(t, "schedule.skip_job", "later", "never")
	f.same(t, "schedule.show_next_fire_time", "later")
	f.same(t, "schedule.modify", "later", "job_args=[changed]", "cron=0 0 29 2 *")
	f.same(t, "schedule.delete", "from_pillar")
	f.same(t, "schedule.delete", "failing")
	f.same(t, "schedule.disable")
	f.same(t, "schedule.is_enabled")
	f.same(t, "schedule.enable")
	f.same(t, "schedule.save")
	f.same(t, "schedule.list")
}

func (f fleet) testMine(t *testing.T) {
	holds := func(asker, name string, want int) {
		t.Helper()
		lab.Eventually(t, asker+" to find "+name+" in the mine", func() bool {
			found, _ := f.master.Call(t, asker, "mine.get", "pinch", name).Get("return").(*value.Dict)
			return found.Len() == want
		})
	}
	holds("pinch", "open", 1)
	holds("python", "guarded", 1)
	holds("pinch", "guarded", 0)
	f.pinch.Expect(true, "mine.send", "test.echo", "sent")
	f.pinch.Expect(true, "mine.delete", "open")
	f.pinch.Expect(value.DictOf("test.echo", value.DictOf("pinch", "sent")), "mine.get", "pinch", "open,test.echo")
	f.pinch.Expect(true, "mine.update", "clear=True")
	f.pinch.Expect(value.DictOf("open", value.DictOf("pinch", "for all")), "mine.get", "pinch", "open,test.echo")
}

func (f fleet) testPublish(t *testing.T) {
	if answers := f.same(t, "publish.publish", "p*", "test.arg_clean", "arg=[1, k=v]", "timeout=600"); answers.(*value.Dict).Len() != 2 {
		t.Errorf("got %s, want the answers of both minions", value.Repr(answers))
	}
	f.same(t, "publish.full_data", "pinch", "test.arg_clean", "word", "timeout=600")
	f.same(t, "publish.publish", "pinch", "cmd.run", "true")
	f.same(t, "publish.runner", "test.arg", "arg=[1]")

	f.pinch.Call("schedule.add", "moving", "function=test.echo", "job_args=[moved]", "when=2099-01-02")
	other := f.master.StartPinch(t, "other", nil)
	want := f.pinch.Call("schedule.is_enabled", "moving")
	moved := f.pinch.Call("schedule.move", "moving", "other").(*value.Dict)
	lab.Eventually(t, "the job to arrive", func() bool { return value.Equal(other.Call("schedule.is_enabled", "moving"), want) })
	if moved.GetBool("result") == value.Truth(f.pinch.Call("schedule.is_enabled", "moving")) {
		t.Errorf("the job must be gone exactly if it was moved in time: %s", value.Repr(moved))
	}
	if strings.Contains(other.Log(), "mine.update") {
		t.Error("a minion without mine_functions updated its mine")
	}
}

func (f fleet) testEvents(t *testing.T) {
	data := value.DictOf("a", 1)
	f.same(t, "event.fire_master", data, "lab/fired")
	f.same(t, "event.fire", value.DictOf("tag", "lab/relayed", "data", data, "events", nil, "pretag", nil), "fire_master")
	for _, tag := range []string{"lab/fired", "lab/relayed"} {
		lab.Eventually(t, "both events "+tag, func() bool { return len(f.master.Events(tag)) == 2 })
		expectEqual(t, tag, f.master.Events(tag)[0].Data.Get("data"), f.master.Events(tag)[1].Data.Get("data"))
	}
	f.pinch.Expect(true, "event.send", "lab/sent", data, "with_grains=[id]")
	if sent := f.master.WaitForEvent(t, "lab/sent").Data.GetDict("data"); sent.GetStr("a") != "1" || sent.GetDict("grains").GetStr("id") != "pinch" {
		t.Errorf("event.send sent %s", value.Repr(sent))
	}
}

func (f fleet) testFiles(t *testing.T) {
	text, binary := "plain text\n", strings.Repeat("\x00\xff binary ", 20000)
	source := lab.TempDir(t)
	lab.WriteFile(t, filepath.Join(source, "text"), text)
	lab.WriteFile(t, filepath.Join(source, "tree/binary"), binary)
	f.master.Run(t, "salt-cp", "-t", "60", "pinch", filepath.Join(source, "text"), f.pinch.Path("copied"))
	f.master.Run(t, "salt-cp", "-t", "60", "--chunked", "pinch", filepath.Join(source, "tree"), f.pinch.Root+"/")
	if f.pinch.Read("copied") != text || f.pinch.Read("tree/binary") != binary {
		t.Errorf("salt-cp left %q and %d bytes", f.pinch.Read("copied"), len(f.pinch.Read("tree/binary")))
	}
	f.pinch.Expect(true, "cp.push", filepath.Join(source, "tree/binary"), "upload_path=/pushed")
	if pushed, err := os.ReadFile(filepath.Join(f.master.Root, "cache/minions/pinch/files/pushed")); string(pushed) != binary {
		t.Errorf("cp.push left %d bytes: %v", len(pushed), err)
	}
}
