//go:build linux

// Package master_test has real salt-masters drive the Pinch daemon.
package master_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pinch/internal/value"
	"pinch/test/internal/lab"
	"pinch/test/internal/tools"
)

// minion is a Pinch daemon and its folder.
type minion struct {
	*lab.Process
	t        *testing.T
	master   *lab.Master
	id, root string
}

func newMinion(t *testing.T, master *lab.Master, id string, config lab.Config) *minion {
	return &minion{t: t, master: master, id: id, root: master.MinionDir(t, id, config)}
}

// startMinion returns a minion that is ready for jobs. The master must accept keys by itself.
func startMinion(t *testing.T, master *lab.Master, id string, config lab.Config) *minion {
	m := newMinion(t, master, id, config)
	m.start()
	return m
}

func (m *minion) command(name string, args ...string) *exec.Cmd {
	return exec.Command(filepath.Join(tools.Pinch(m.t), name), append([]string{"-c", m.path("etc")}, args...)...)
}

// run runs salt-call or salt-minion to its end.
func (m *minion) run(name string, args ...string) (output string, code int) {
	m.t.Helper()
	cmd := m.command(name, args...)
	out, err := cmd.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		m.t.Fatal(err)
	}
	return string(out), cmd.ProcessState.ExitCode()
}

func (m *minion) launch() {
	m.Process = lab.Spawn(m.t, m.command("salt-minion", "-l", "info"), m.path("console.log"))
}

func (m *minion) startEvents() []lab.Event { return m.master.Events("salt/minion/" + m.id + "/start") }

func (m *minion) start() {
	m.t.Helper()
	before := len(m.startEvents())
	m.launch()
	lab.Eventually(m.t, "the start event of "+m.id, func() bool { return len(m.startEvents()) > before })
}

func (m *minion) awaitLog(text string) {
	m.t.Helper()
	lab.Eventually(m.t, "the log to say "+text, func() bool { return strings.Contains(m.Log(), text) })
}

func (m *minion) path(name string) string { return filepath.Join(m.root, name) }

func (m *minion) read(name string) string {
	content, _ := os.ReadFile(m.path(name))
	return string(content)
}

func (m *minion) publish(fun string, args ...any) (jid string) {
	return m.master.Publish(m.t, lab.Job{Target: m.id, Fun: fun, Args: args})
}

func (m *minion) call(fun string, args ...any) value.Value {
	m.t.Helper()
	return m.master.Call(m.t, m.id, fun, args...).Get("return")
}

func (m *minion) expect(want any, fun string, args ...any) {
	m.t.Helper()
	if got := m.call(fun, args...); !value.Equal(got, value.Of(want)) {
		m.t.Errorf("%s %v = %s, want %s", fun, args, value.Repr(got), value.Repr(value.Of(want)))
	}
}

func (m *minion) returns(jid string) []lab.Event {
	return m.master.Events("salt/job/" + jid + "/ret/" + m.id)
}

// expectEnd waits for a job's return, which must have this retcode and hold this text.
func (m *minion) expectEnd(jid string, retcode int, text string) {
	m.t.Helper()
	load := m.master.Return(m.t, jid, m.id)
	if !value.Equal(load.Get("retcode"), value.Of(retcode)) || !strings.Contains(load.GetStr("return"), text) {
		m.t.Errorf("got %.500s, want retcode %d and %q", value.Repr(load), retcode, text)
	}
}

// heldJob is a command that runs until the test releases it.
type heldJob struct {
	minion    *minion
	name, jid string
}

// submitHeld also ends the job when the minion's folder goes, since a worker outlives its daemon and the test.
func (m *minion) submitHeld(name string) heldJob {
	const script = `cd %s; echo $$ >> %s.runs; while [ ! -e %[2]s.go -a -e etc ]; do sleep 0.05; done; echo finished`
	return heldJob{m, name, m.publish("cmd.run", fmt.Sprintf(script, m.root, name))}
}

func (m *minion) startHeld(name string) heldJob {
	m.t.Helper()
	job := m.submitHeld(name)
	lab.Eventually(m.t, "the job "+name+" to run", func() bool { return len(job.runs()) > 0 })
	return job
}

// runs returns the pid of the job's shell, once for each time that it was started.
func (j heldJob) runs() []string { return strings.Fields(j.minion.read(j.name + ".runs")) }

func (j heldJob) release() { lab.WriteFile(j.minion.t, j.minion.path(j.name+".go"), "") }

func (j heldJob) find() *value.Dict {
	found, _ := j.minion.call("saltutil.find_job", j.jid).(*value.Dict)
	return found
}

func (j heldJob) workerPID() int {
	pid, _ := value.AsInt(j.find().Get("pid"))
	if pid <= 0 {
		j.minion.t.Fatalf("the job %s has no process", j.name)
	}
	return int(pid)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
