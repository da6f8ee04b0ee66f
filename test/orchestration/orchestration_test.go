//go:build unix

// Package orchestration tests state runs that a real master starts on the daemon.
package orchestration

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pinch/internal/value"
	"pinch/test/internal/lab"
	"pinch/test/internal/tools"
)

const id = "minion1"

func TestStateRuns(t *testing.T) {
	bin := tools.Pinch(t)
	master := lab.StartMaster(t, "3008", lab.Config{"state_top": "site.sls", "nodegroups": lab.Config{"web": "minion*"}})
	writeTree(t, master)
	root := master.MinionDir(t, id, nil)
	etc := filepath.Join(root, "etc")
	lab.Spawn(t, exec.Command(filepath.Join(bin, "salt-minion"), "-c", etc), filepath.Join(root, "minion.log"))
	master.AcceptKey(t, id)
	master.WaitForEvent(t, "salt/minion/"+id+"/start")

	master.WriteState(t, "site.sls", "base: {web: [match: nodegroup, note]}")
	master.WriteState(t, "note.sls", `
note:
  cmd.run:
    - name: echo {{ pillar.get('word', 'highstate') }} >> `+root+`/notes
    - fire_event: noted`)

	t.Run("orchestrate", func(t *testing.T) { testOrchestrate(t, master, root) })
	t.Run("file server", func(t *testing.T) { testFileServer(t, master, root) })
	t.Run("one at a time", func(t *testing.T) { testOneAtATime(t, master, root, filepath.Join(bin, "salt-call")) })
}

func testOrchestrate(t *testing.T, master *lab.Master, root string) {
	master.WriteState(t, "broken.sls", "broken: test.fail_without_changes")
	master.WriteState(t, "plan.sls", `
dry: {salt.state: [tgt: '*', sls: [note], test: True]}
sls: {salt.state: [tgt: '*', sls: [note, broken], exclude: broken, saltenv: base, queue: True, pillar: {word: sls}]}
highstate: {salt.state: [tgt: '*', highstate: True]}
function: {salt.function: [name: cmd.run, tgt: '*', arg: ['echo function >> `+root+`/notes']]}
fails: {salt.state: [tgt: '*', sls: broken]}
never: {salt.state: [tgt: '*', sls: note, require: [fails]]}
rescue: {salt.state: [tgt: '*', sls: note, pillar: {word: rescue}, onfail: [fails]]}`)

	output, code := master.Run(t, "salt-run", "state.orchestrate", "plan")
	notes, _ := os.ReadFile(filepath.Join(root, "notes"))
	if want := "sls\nhighstate\nfunction\nrescue\n"; string(notes) != want || code == 0 || !strings.Contains(output, "Failed:    2") {
		t.Errorf("notes = %q, want %q and two failed steps; salt-run gave %d:\n%s", notes, want, code, output)
	}
	event := master.WaitForEvent(t, "salt/state_result/*/"+id+"/noted")
	if got := event.Data.GetDict("data").GetDict("ret").GetStr("__id__"); got != "note" {
		t.Errorf("the event of fire_event holds %s", value.Repr(event.Data))
	}
}

func testOneAtATime(t *testing.T, master *lab.Master, root, saltCall string) {
	started, gate := filepath.Join(root, "started"), filepath.Join(root, "gate")
	master.WriteState(t, "slow.sls", "slow: {cmd.run: [name: 'touch "+started+"; until test -e "+gate+"; do sleep 0.1; done', timeout: 180]}")
	slow := master.Publish(t, lab.Job{Target: id, Fun: "state.apply", Args: []any{"slow"}})
	lab.Eventually(t, "the slow state to start", func() bool {
		_, err := os.Stat(started)
		return err == nil
	})

	refused := master.Call(t, id, "state.apply")
	if !strings.Contains(refused.GetStr("return"), "with jid "+slow) || refused.GetStr("retcode") != "1" {
		t.Errorf("a second job gave %s", value.Repr(refused))
	}
	output, _ := exec.Command(saltCall, "-c", filepath.Join(root, "etc"), "state.apply").CombinedOutput()
	if !strings.Contains(string(output), "with jid "+slow) {
		t.Errorf("salt-call gave:\n%s", output)
	}

	queued := master.Publish(t, lab.Job{Target: id, Fun: "state.apply", Kwargs: lab.Config{"queue": true}})
	lab.WriteFile(t, gate, "")
	for _, jid := range []string{slow, queued} {
		if ret := master.Return(t, jid, id); ret.GetStr("retcode") != "0" || ret.GetStr("out") != "highstate" {
			t.Errorf("job %s gave %s", jid, value.Repr(ret))
		}
	}
}
