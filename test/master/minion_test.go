//go:build linux

// Package master_test has real salt-masters drive the Pinch daemon.
package master_test

import (
	"fmt"
	"strings"
	"testing"

	"pinch/internal/value"
	"pinch/test/internal/lab"
)

// minion adds the helpers of these tests to the lab's.
type minion struct {
	*lab.Pinch
	t *testing.T
}

func newMinion(t *testing.T, master *lab.Master, id string, config lab.Config) *minion {
	return &minion{master.NewPinch(t, id, config), t}
}

func startMinion(t *testing.T, master *lab.Master, id string, config lab.Config) *minion {
	return &minion{master.StartPinch(t, id, config), t}
}

// heldJob is a command that runs until the test releases it.
type heldJob struct {
	minion    *minion
	name, jid string
}

// submitHeld also ends the job when the minion's folder goes, since a worker outlives its daemon and the test.
func (m *minion) submitHeld(name string) heldJob {
	const script = `cd %s; echo $$ >> %s.runs; while [ ! -e %[2]s.go -a -e etc ]; do sleep 0.05; done; echo finished`
	return heldJob{m, name, m.Publish("cmd.run", fmt.Sprintf(script, m.Root, name))}
}

func (m *minion) startHeld(name string) heldJob {
	m.t.Helper()
	job := m.submitHeld(name)
	lab.Eventually(m.t, "the job "+name+" to run", func() bool { return len(job.runs()) > 0 })
	return job
}

// runs returns the pid of the job's shell, once for each time that it was started.
func (j heldJob) runs() []string { return strings.Fields(j.minion.Read(j.name + ".runs")) }

func (j heldJob) release() { lab.WriteFile(j.minion.t, j.minion.Path(j.name+".go"), "") }

func (j heldJob) find() *value.Dict {
	found, _ := j.minion.Call("saltutil.find_job", j.jid).(*value.Dict)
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
