//go:build bench && linux

package bench_test

import (
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"pinch/internal/value"
	"pinch/test/internal/lab"
)

// side is one of the two minions. Its name is also its id.
type side struct {
	name, bin, root string
	master          *lab.Master
	daemon          *lab.Process
}

func (s *side) command(program string, args ...string) *exec.Cmd {
	return exec.Command(filepath.Join(s.bin, program), append([]string{"-c", filepath.Join(s.root, "etc")}, args...)...)
}

func (s *side) launch(t *testing.T) {
	s.daemon = lab.Spawn(t, s.command("salt-minion", "--disable-keepalive"), filepath.Join(s.root, "console.log"))
}

// start returns the time to the start event. The daemon ends with t.
func (s *side) start(t *testing.T) time.Duration {
	tag := "salt/minion/" + s.name + "/start"
	before, began := len(s.master.Events(tag)), time.Now()
	s.launch(t)
	lab.Eventually(t, tag, func() bool { return len(s.master.Events(tag)) > before })
	return s.master.Events(tag)[before].Heard.Sub(began)
}

func (s *side) tree() tree { return tree(s.daemon.PID()) }

// run returns the time from asking the master for a job until its return is on the master's bus. The job must succeed.
func (s *side) run(t *testing.T, fun string, args ...any) (time.Duration, value.Value) {
	t.Helper()
	began := time.Now()
	jid := s.master.Publish(t, lab.Job{Target: s.name, Fun: fun, Args: args})
	event := s.master.WaitForEvent(t, "salt/job/"+jid+"/ret/"+s.name)
	if !value.Equal(event.Data.Get("retcode"), value.Int(0)) {
		t.Fatalf("%s: %s %v: %.2000s", s.name, fun, args, value.Repr(event.Data))
	}
	return event.Heard.Sub(began), event.Data.Get("return")
}

// addCPU reports the CPU time that each of several calls of work costs the minion and the master.
func (s *side) addCPU(r *report, what string, target float64, calls int, work func()) {
	var own float64
	masters := cpuPer(tree(s.master.PID()), calls, func() { own = cpuPer(s.tree(), calls, work) })
	r.add(s, what+": CPU", "ms", target, own)
	r.add(s, what+": the master's CPU", "ms", 0, masters)
}

// cpuPer returns the CPU time that each of several calls of work costs a tree, in ms.
func cpuPer(processes tree, calls int, work func()) float64 {
	before := processes.cpu()
	work()
	time.Sleep(time.Second) // for the last job's process to end
	return ms(processes.cpu()-before) / float64(calls)
}
