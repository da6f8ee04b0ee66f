//go:build linux

package master_test

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"pinch/internal/host"
	"pinch/internal/testenv"
	"pinch/internal/value"
	"pinch/test/internal/lab"
)

// An outageCase sets a minion up, and returns what it does while the master is away and once it is back.
type outageCase func(t *testing.T, master *lab.Master) (during, after func())

// TestAMasterOutage has all cases share one restart, which costs seconds.
func TestAMasterOutage(t *testing.T) {
	t.Parallel()
	master := lab.StartMaster(t, "3008", nil)
	cases := []outageCase{keyStaysPending, jobEndsInTheOutage, daemonRestartsInTheOutage}
	if os.Geteuid() == 0 {
		cases = append(cases, cacheDiskIsFull)
	} else {
		t.Run("full disk", func(t *testing.T) { testenv.NeedRoot(t) })
	}

	var away, back []func()
	for _, setUp := range cases {
		during, after := setUp(t, master)
		away, back = append(away, during), append(back, after)
	}
	master.Stop(t)
	for _, step := range away {
		step()
	}
	master.Start(t)
	for _, step := range back {
		step()
	}
}

func joinMinion(t *testing.T, master *lab.Master, id string) *minion {
	m := newMinion(t, master, id, nil)
	m.Launch()
	master.AcceptKey(t, id)
	m.awaitStart()
	return m
}

func (m *minion) awaitSpooled(count int) {
	m.t.Helper()
	lab.Eventually(m.t, "the spool to change", func() bool {
		files, _ := filepath.Glob(m.Path("cache/pinch/spool/*.ret"))
		return len(files) == count
	})
}

func jobEndsInTheOutage(t *testing.T, master *lab.Master) (during, after func()) {
	m := joinMinion(t, master, "stays")
	job := m.startHeld("job")
	during = func() {
		job.release()
		m.awaitSpooled(1)
	}
	return during, func() {
		m.ExpectEnd(job.jid, 0, "finished")
		m.awaitSpooled(0)
		master.AwaitMinion(t, m.ID)
		m.Expect("back", "cmd.run", "echo back")
		job.expectOnce()
	}
}

func daemonRestartsInTheOutage(t *testing.T, master *lab.Master) (during, after func()) {
	m := joinMinion(t, master, "restarts")
	job := m.startHeld("job")
	during = func() {
		job.release()
		m.awaitSpooled(1)
		m.awaitNoRecords()
		m.Kill()
		m.Launch()
		m.AwaitLog("cannot connect")
	}
	return during, func() {
		m.ExpectEnd(job.jid, 0, "finished")
		m.awaitSpooled(0)
		job.expectOnce()
	}
}

// keyStaysPending has a daemon ask twice a second, which is twenty times as often as by default.
func keyStaysPending(t *testing.T, master *lab.Master) (during, after func()) {
	metrics := lab.MetricsAddress(t)
	m := newMinion(t, master, "pending", lab.Config{"acceptance_wait_time": 0, "metrics_address": metrics})
	awaitAttempts := func(text string, count int) {
		lab.Eventually(t, "the log to repeat "+text, func() bool { return strings.Count(m.Log(), text) >= count })
	}
	m.Launch()
	awaitAttempts("salt-key -a pending", 2)
	before := m.Usage(t, metrics)
	during = func() {
		awaitAttempts("cannot connect", 3)
		m.awaitUsage(metrics, before)
	}
	return during, func() {
		awaitAttempts("salt-key -a pending", 20)
		m.awaitUsage(metrics, before)
		master.AcceptKey(t, m.ID)
		m.awaitStart()
	}
}

// cacheDiskIsFull starts a daemon whose cachedir and log are on a file system without one free block.
func cacheDiskIsFull(t *testing.T, master *lab.Master) (during, after func()) {
	master.WriteState(t, "site.sls", "from the master: test.succeed_with_changes")
	m := newMinion(t, master, "full", lab.Config{"log_level_logfile": "info"})
	m.launchApart(`mkdir cache; mount -t tmpfs -o size=256k none cache
		mkdir -p cache/log var; ln -s ../cache/log var/log
		! cat /dev/zero >cache/ballast`)
	master.AcceptKey(t, m.ID)
	m.awaitStart()

	m.Expect(true, "test.ping")
	m.Expect("0", "cmd.run", "stat -f -c %a "+m.Path("cache"))
	if load := master.Call(t, m.ID, "state.apply", "site"); load.GetBool("success") ||
		!strings.Contains(strings.ToLower(value.Repr(load)), "no space left") {
		t.Errorf("a state that cannot be fetched gave %s", value.Repr(load))
	}
	ends, dies := m.startHeld("ends"), m.startHeld("dies")
	worker := dies.workerPID()

	during = func() {
		must(t, host.SignalTree(worker, syscall.SIGKILL))
		m.AwaitLog("Could neither send a return nor store it")
		ends.release()
		m.AwaitLog("will keep trying")
	}
	return during, func() {
		m.ExpectEnd(ends.jid, 0, "finished")
		m.ExpectEnd(dies.jid, 1, "The job did not finish")
		master.AwaitMinion(t, m.ID)
		m.Expect("", "cmd.run", "rm "+m.Path("cache/ballast"))
		if load := master.Call(t, m.ID, "state.apply", "site"); !load.GetBool("success") {
			t.Errorf("with space again: %s", value.Repr(load))
		}
		ends.expectOnce()
		dies.expectOnce()
	}
}
