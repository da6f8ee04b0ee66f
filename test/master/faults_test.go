//go:build linux

package master_test

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"pinch/internal/host"
	"pinch/internal/value"
	"pinch/test/internal/lab"
)

func (j heldJob) awaitShellGone() {
	pid, err := strconv.Atoi(j.runs()[0])
	must(j.minion.t, err)
	lab.Eventually(j.minion.t, "the job's shell to end", func() bool { _, alive := host.FindProcess(pid); return !alive })
}

func (j heldJob) expectOnce() {
	j.minion.t.Helper()
	if runs, returns := len(j.runs()), len(j.minion.Returns(j.jid)); runs != 1 || returns != 1 {
		j.minion.t.Errorf("%s on %s: %d runs, %d returns", j.name, j.minion.ID, runs, returns)
	}
}

func (m *minion) awaitNoRecords() {
	lab.Eventually(m.t, "the job records to go", func() bool {
		records, _ := os.ReadDir(m.Path("cache/pinch/jobs"))
		return len(records) == 0
	})
}

func testSignals(t *testing.T, master *lab.Master) {
	m := startMinion(t, master, "signals", nil)
	killed, termed, crashed, spared := m.startHeld("killed"), m.startHeld("termed"), m.startHeld("crashed"), m.startHeld("spared")
	if running := value.Listify(m.Call("saltutil.running")); len(running) != 4 || killed.find().GetStr("fun") != "cmd.run" {
		t.Errorf("running: %s", value.Repr(value.Tuple(running)))
	}

	shot := m.startHeld("shot")
	m.Expect(fmt.Sprintf("Signal 9 sent to job %s at pid %d", killed.jid, killed.workerPID()), "saltutil.kill_job", killed.jid)
	m.Call("saltutil.term_job", termed.jid)
	m.Call("saltutil.signal_job", crashed.jid, int(syscall.SIGABRT))
	for job, how := range map[heldJob]string{killed: "signal: killed", termed: "signal: terminated", crashed: "did not finish"} {
		m.ExpectEnd(job.jid, 1, how)
		job.awaitShellGone()
	}
	must(t, syscall.Kill(shot.workerPID(), syscall.SIGKILL))
	m.ExpectEnd(shot.jid, 1, "The job did not finish")
	shot.release()
	spared.release()
	m.ExpectEnd(spared.jid, 0, "finished")
	m.awaitNoRecords()
	m.Expect([]any{}, "saltutil.running")
	shot.expectOnce()
}

func testQueue(t *testing.T, master *lab.Master) {
	m := startMinion(t, master, "queue", lab.Config{"process_count_max": 1})
	first := m.startHeld("first")
	second, cancelled := m.submitHeld("second"), m.submitHeld("cancelled")
	m.Expect(true, "test.ping")
	if !second.find().GetBool("queued") || len(second.runs()) > 0 {
		t.Errorf("the second job does not wait: %s", value.Repr(second.find()))
	}
	m.Call("saltutil.kill_job", cancelled.jid)
	m.ExpectEnd(cancelled.jid, 1, "cancelled in the queue")

	first.release()
	second.release()
	m.ExpectEnd(second.jid, 0, "finished")
	m.Expect("after", "cmd.run", "echo after")
	if len(cancelled.runs()) > 0 {
		t.Error("the cancelled job ran")
	}
}

func testJobsOutliveTheDaemon(t *testing.T, master *lab.Master) {
	m := startMinion(t, master, "outlive", nil)
	alone, adopted := m.startHeld("alone"), m.startHeld("adopted")
	must(t, m.Signal(syscall.SIGTERM))
	if code := m.Wait(t); code != 0 {
		t.Errorf("exit %d on TERM", code)
	}
	alone.release()
	m.ExpectEnd(alone.jid, 0, "finished")

	m.Start()
	m.Kill()
	m.Start()
	adopted.workerPID()
	adopted.release()
	m.ExpectEnd(adopted.jid, 0, "finished")
	m.awaitNoRecords()
	m.Expect("later", "cmd.run", "sleep 1; echo later")
	alone.expectOnce()
	adopted.expectOnce()
}

// testJobsLostWithTheDaemon is what a power cut looks like from the next boot.
func testJobsLostWithTheDaemon(t *testing.T, master *lab.Master) {
	m := startMinion(t, master, "power-cut", lab.Config{"process_count_max": 1})
	running := m.startHeld("running")
	queued := m.submitHeld("queued")
	worker := running.workerPID()
	m.Kill()
	must(t, host.SignalTree(worker, syscall.SIGKILL))

	m.Start()
	m.ExpectEnd(running.jid, 1, "The job did not finish")
	m.ExpectEnd(queued.jid, 1, "The job was not run")
	m.Expect("free", "cmd.run", "echo free")
	if len(running.runs()) != 1 || len(queued.runs()) != 0 {
		t.Errorf("runs: %v and %v", running.runs(), queued.runs())
	}
}

func testFlood(t *testing.T, master *lab.Master) {
	metrics := lab.MetricsAddress(t)
	m := startMinion(t, master, "flood", lab.Config{"metrics_address": metrics})
	m.Expect(true, "test.ping")
	before := m.Usage(t, metrics)
	var jids []string
	for len(jids) < 300 {
		// While the daemon is stopped the pings pile up, and then all arrive at once. A slow machine gets several
		// bursts, since the master hangs up on a minion that misses its heartbeats.
		must(t, m.Signal(syscall.SIGSTOP))
		first := len(jids)
		for stopped := time.Now(); len(jids) < 300 && time.Since(stopped) < 10*time.Second; {
			jids = append(jids, m.Publish("test.ping"))
		}
		must(t, m.Signal(syscall.SIGCONT))
		for _, jid := range jids[first:] {
			m.ExpectEnd(jid, 0, "True")
		}
	}
	if count := len(master.Events("salt/job/*/ret/flood")); count != 1+len(jids) {
		t.Errorf("%d returns to %d pings", count, 1+len(jids))
	}
	m.awaitUsage(metrics, before)
}

// awaitUsage waits for the daemon to hold no more than before, but for its idle connections and the garbage that Go
// lets gather between collections.
func (m *minion) awaitUsage(metrics string, before lab.Usage) {
	m.t.Helper()
	now := before
	defer func() { m.t.Logf("%s held %+v, and now %+v", m.ID, before, now) }()
	lab.Eventually(m.t, "the daemon to let go of goroutines and descriptors", func() bool {
		now = m.Usage(m.t, metrics)
		return now.Goroutines <= before.Goroutines+4 && now.Descriptors <= before.Descriptors+8
	})
	if now.Anonymous > before.Anonymous+24<<10 {
		m.t.Error("its memory has grown")
	}
}

func testOversizedReturn(t *testing.T, master *lab.Master) {
	master.WriteState(t, "loud.sls", "seq 1000000: cmd.run\nseq 1 1000000: cmd.run\necho quiet: cmd.run\n")
	m := startMinion(t, master, "loud", nil)
	ret := value.String(m.Call("state.apply", "loud"))
	for _, text := range []string{`'stdout': '1\n2\n`, "bytes cut to fit", `999999\n1000000'`, "'stdout': 'quiet'"} {
		if !strings.Contains(ret, text) {
			t.Errorf("no %s in the return, which starts %.300s", text, ret)
		}
	}
}

// testUnwritableCache needs no root, unlike a full disk: no record can be written, and yet the minion can be used.
func testUnwritableCache(t *testing.T, master *lab.Master) {
	m := newMinion(t, master, "no-cache", nil)
	lab.WriteFile(t, m.Path("cache/pinch"), "a file where the folder should be")
	m.Start()
	job := m.startHeld("job")
	m.Call("saltutil.kill_job", job.jid)
	m.ExpectEnd(job.jid, 1, "signal: killed")
	m.Expect("works", "cmd.run", "echo works")
}
