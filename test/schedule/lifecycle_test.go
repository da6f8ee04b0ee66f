//go:build linux

package schedule

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"pinch/internal/value"
	"pinch/test/internal/lab"
	"pinch/test/internal/tools"
)

// testSwitching gives Pinch the schedule that the Python minion saved.
func (f fleet) testSwitching(t *testing.T, pythonRoot string) {
	saved, err := os.ReadFile(filepath.Join(pythonRoot, "etc/minion.d/_schedule.conf"))
	if !strings.Contains(string(saved), "__mine_interval") {
		t.Fatalf("the Python minion saved %s: %v", saved, err)
	}
	p := f.master.NewPinch(t, "switched", nil)
	lab.WriteFile(t, p.Path("etc/minion.d/_schedule.conf"), string(saved))
	p.Start()
	f.awaitReturn(t, p.ID, "arguments")
	p.Expect(f.pinch.Call("schedule.is_enabled", "later"), "schedule.is_enabled", "later")
	if log := p.Log(); strings.Contains(log, "mine.update") || strings.Contains(log, "Ignoring") {
		t.Errorf("the saved schedule did harm:\n%s", log)
	}
}

// testSwitchingBack has Salt read the schedule that Pinch saved.
func (f fleet) testSwitchingBack(t *testing.T) {
	root := f.master.MinionDir(t, "back", nil)
	lab.WriteFile(t, filepath.Join(root, "etc/minion.d/_schedule.conf"), f.pinch.Read("etc/minion.d/_schedule.conf"))
	defer f.master.StartPythonMinion(t, root).Kill()
	expectEqual(t, "the saved job's return", f.awaitReturn(t, "pinch", "arguments"), f.awaitReturn(t, "back", "arguments"))
}

func (f fleet) testTopAndReturners(t *testing.T) {
	f.master.WriteState(t, "other_top.sls", "base: {'*': [hello]}")
	events := filepath.Join(lab.TempDir(t), "events")
	p := f.master.StartPinch(t, "returning", lab.Config{"startup_states": "top", "top_file": "other_top.sls", "rawfile_json.filename": events})
	if load := f.master.WaitForEvent(t, "salt/job/*/ret/"+p.ID).Data; load.GetStr("fun") != "state.top" || !load.GetDict("return").Has("test_|-hello_|-hello_|-succeed_with_changes") {
		t.Errorf("the startup states returned %s", value.Repr(load))
	}

	lab.WriteFile(t, p.Path("etc/minion.d/schedule.conf"), "schedule: {filed: {function: test.arg, days: 1, returner: rawfile_json}}")
	p.Call("schedule.reload")
	jid := f.awaitReturn(t, p.ID, "filed").GetStr("jid")
	lab.Eventually(t, "the returner to get the job that the master got", func() bool {
		content, _ := os.ReadFile(events)
		return strings.Contains(string(content), `"jid": "`+jid+`"`)
	})
}

func (f fleet) testPillarRefresh(t *testing.T) {
	p := f.master.StartPinch(t, "changing", lab.Config{"disable_modules": []string{"grains"}})
	p.ExpectEnd(p.Publish("grains.get", "id"), 1, "'grains.get' is not available.")

	f.master.WritePillar(t, "changing.sls", "{schedule: {added: {function: test.ping, days: 1}}, mine_functions: {test.ping: []}}")
	p.Call("saltutil.refresh_pillar", "wait=True")
	f.awaitReturn(t, p.ID, "added")
	lab.Eventually(t, "the mine to fill", func() bool { return value.Truth(p.Call("mine.get", p.ID, "test.ping")) })

	f.master.WritePillar(t, "changing.sls", "{minion_blackout: true, schedule: {dark: {function: test.ping, days: 1}}}")
	p.Call("saltutil.refresh_pillar", "wait=True")
	if load := f.awaitReturn(t, p.ID, "dark"); load.GetBool("success") || !strings.Contains(load.GetStr("return"), "blackout") {
		t.Errorf("in a blackout the job returned %s", value.Repr(load))
	}
	if runs := len(f.returnsOf(p.ID, "added")); runs != 1 {
		t.Errorf("the daily job ran %d times", runs)
	}
}

func (f fleet) testOutage(t *testing.T) {
	p := f.master.StartPinch(t, "stranded", lab.Config{"request_channel_timeout": 2, "request_channel_tries": 1, "return_retry_tries": 1})
	f.master.Stop(t)
	if output, code := p.Run("salt-call", "--local", "schedule.add", "alone", "function=test.echo", "job_args=[kept]", "days=1"); code != 0 {
		t.Fatal(output)
	}
	p.AwaitLog("kept until it does")
	f.master.Start(t)
	lab.Eventually(t, "the return in the job cache", func() bool {
		stored, _ := filepath.Glob(filepath.Join(f.master.Root, "cache/jobs/*/*/stranded/return.p"))
		return len(stored) > 0
	})
}

func TestMasterless(t *testing.T) {
	root := lab.TempDir(t)
	path := func(name string) string { return filepath.Join(root, name) }
	lab.WriteFile(t, path("etc/minion"), strings.ReplaceAll(`
id: alone
root_dir: ROOT
master: 127.0.0.1
master_type: disable
file_client: local
file_roots: {base: [ROOT/states]}
pillar_roots: {base: [ROOT/pillar]}
startup_states: highstate
mine_functions: {test.echo: [mined]}
`, "ROOT", root))
	lab.WriteFile(t, path("states/top.sls"), "base: {'*': [jobs]}")
	lab.WriteFile(t, path("states/jobs.sls"), "tick: {schedule.present: [function: cmd.run, job_args: ['echo >> "+path("ticks")+"'], seconds: 1]}")
	lab.WriteFile(t, path("pillar/top.sls"), "base: {'*': [slow]}")
	lab.WriteFile(t, path("pillar/slow.sls"), strings.ReplaceAll(`
schedule:
  slow:
    function: cmd.run
    args: ['echo >> ROOT/slow; while [ -e ROOT/hold ]; do sleep 0.1; done']
    seconds: 1
`, "ROOT", root))
	lab.WriteFile(t, path("hold"), "")
	lines := func(name string) int {
		content, _ := os.ReadFile(path(name))
		return strings.Count(string(content), "\n")
	}
	launch := func() *lab.Process {
		return lab.Spawn(t, command(t, root, "salt-minion", "-l", "info"), path("console.log"))
	}

	daemon := launch()
	lab.Eventually(t, "the startup states' job to repeat", func() bool { return lines("ticks") >= 2 && lines("slow") > 0 })
	lab.Eventually(t, "the mine to fill", func() bool {
		output, _ := command(t, root, "salt-call", "mine.get", "alone", "test.echo").Output()
		return strings.Contains(string(output), "mined")
	})

	// The next daemon must find the added job in its config, and count the slow one that still runs.
	if err := daemon.Signal(syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	daemon.Wait(t)
	lab.WriteFile(t, path("states/jobs.sls"), "nothing: test.nop")
	before := lines("ticks")
	launch()
	lab.Eventually(t, "the saved job to repeat", func() bool { return lines("ticks") >= before+3 })
	if runs := lines("slow"); runs != 1 {
		t.Errorf("%d runs of a job with maxrunning 1 overlap", runs)
	}
	if err := os.Remove(path("hold")); err != nil {
		t.Fatal(err)
	}
	lab.Eventually(t, "the slow job to run again", func() bool { return lines("slow") > 1 })

	// No worker may write to the folder while it is removed.
	if output, err := command(t, root, "salt-call", "schedule.disable").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	lab.Eventually(t, "the last jobs to end", func() bool {
		output, _ := command(t, root, "salt-call", "saltutil.running").Output()
		return len(output) > 0 && !strings.Contains(string(output), "schedule")
	})
}

func command(t *testing.T, root, name string, args ...string) *exec.Cmd {
	return exec.Command(filepath.Join(tools.Pinch(t), name), append([]string{"-c", filepath.Join(root, "etc")}, args...)...)
}
