//go:build linux

package master_test

import (
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"pinch/internal/host"
	"pinch/internal/testenv"
	"pinch/internal/value"
	"pinch/test/internal/lab"
)

func TestTheDaemon(t *testing.T) {
	t.Parallel()
	// One subtest revokes its key, which must not make the others' minions sign in again.
	master := lab.StartMaster(t, "3008", lab.Config{"auto_accept": true, "rotate_aes_key": false})
	defer startNetworkFaults(t, master)()
	for name, test := range map[string]func(*testing.T, *lab.Master){
		"refresh":             testRefresh,
		"salt-call":           testSaltCall,
		"edits within a run":  testEditsWithinARun,
		"background":          testBackground,
		"user":                testUser,
		"priv":                testPriv,
		"refusals":            testRefusals,
		"signals":             testSignals,
		"all jobs, then key":  testAllJobsAndRevoke,
		"queue":               testQueue,
		"daemon stops":        testJobsOutliveTheDaemon,
		"everything dies":     testJobsLostWithTheDaemon,
		"flood":               testFlood,
		"oversized return":    testOversizedReturn,
		"unwritable cachedir": testUnwritableCache,
	} {
		t.Run(name, func(t *testing.T) { test(t, master) })
	}
}

func testRefresh(t *testing.T, master *lab.Master) {
	master.WritePillar(t, "top.sls", "base: {refresh: [echo]}")
	master.WritePillar(t, "echo.sls", "seen: {{ grains.get('color', 'none') }}")
	m := startMinion(t, master, "refresh", nil)
	m.Expect("none", "pillar.get", "seen")

	lab.WriteFile(t, m.Path("etc/grains"), "color: red")
	m.Expect("", "grains.get", "color")
	m.Expect(true, "saltutil.refresh_grains")
	m.Expect("red", "grains.get", "color")
	m.Expect("red", "pillar.get", "seen")

	m.Call("grains.setval", "color", "blue")
	m.Expect("blue", "grains.get", "color")
	master.WritePillar(t, "echo.sls", "seen: edited")
	m.Expect(true, "saltutil.refresh_pillar")
	m.Expect("edited", "pillar.get", "seen")
	master.Return(t, master.Publish(t, lab.Job{Target: "I@seen:edited and G@color:blue", TargetType: "compound", Fun: "test.ping"}), m.ID)

	m.Call("environ.setenv", lab.Config{"FOR_LATER": "kept"}, "update_minion=True")
	m.Expect("kept", "cmd.run", "echo $FOR_LATER")
}

func testSaltCall(t *testing.T, master *lab.Master) {
	master.WriteState(t, "remote.sls", "from the master: test.succeed_with_changes")
	m := newMinion(t, master, "caller", nil)
	if output, code := m.Run("salt-call", "state.apply", "remote"); code != 0 || !strings.Contains(output, "ID: from the master") {
		t.Errorf("exit %d:\n%s", code, output)
	}
	if load := master.WaitForEvent(t, "salt/job/*/ret/caller").Data; load.GetStr("fun") != "state.apply" || len(load.GetStr("jid")) != 20 {
		t.Errorf("the master was told %s", value.Repr(load))
	}
}

func testEditsWithinARun(t *testing.T, master *lab.Master) {
	m := newMinion(t, master, "editor", nil)
	master.WriteState(t, "edits/file", "first")
	// onlyif runs before each attempt, and is not a change.
	master.WriteState(t, "edits/init.sls", fmt.Sprintf(`
%[1]s/before: {file.managed: [source: salt://edits/file]}
printf second >%[2]s/file: cmd.run
%[1]s/after: {file.managed: [source: salt://edits/file]}
%[1]s/awaited:
  file.managed:
    - source: salt://edits/late
    - retry: {attempts: 2, interval: 0}
    - onlyif: if [ -e %[1]s/tried ]; then printf late >%[2]s/late; else touch %[1]s/tried; fi
`, m.Root, filepath.Join(master.Root, "states", "edits")))
	output, _ := m.Run("salt-call", "state.apply", "edits")
	if got := []string{m.Read("before"), m.Read("after"), m.Read("awaited")}; !slices.Equal(got, []string{"first", "second", "late"}) {
		t.Errorf("the files hold %q:\n%s", got, output)
	}
}

func testBackground(t *testing.T, master *lab.Master) {
	m := newMinion(t, master, "background", nil)
	start := exec.Command("sh", append([]string{"-c", `umask 077; exec "$@"`, "sh"}, m.Command("salt-minion", "-d", "--pid-file=pid").Args...)...)
	start.Dir = m.Root
	if output, err := start.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	pid, err := strconv.Atoi(m.Read("pid"))
	must(t, err)
	process, _ := host.FindProcess(pid)
	defer func() {
		must(t, syscall.Kill(pid, syscall.SIGTERM))
		lab.Eventually(t, "the daemon to exit", func() bool { return !process.Alive() })
		if m.Read("pid") != "" {
			t.Error("the pid file was left")
		}
	}()
	master.WaitForEvent(t, "salt/minion/background/start")
	must(t, syscall.Kill(pid, syscall.SIGHUP))
	m.Expect("0022\n/", "cmd.run", "umask; readlink /proc/$PPID/cwd")
	if output, code := m.Run("salt-minion", "-d"); code != 1 || !strings.Contains(output, "already running") {
		t.Errorf("a second daemon: exit %d: %s", code, output)
	}
}

func testUser(t *testing.T, master *lab.Master) {
	testenv.NeedRoot(t)
	nobody, err := user.Lookup("nobody")
	must(t, err)
	m := newMinion(t, master, "unprivileged", lab.Config{"user": "nobody", "log_level_logfile": "info"})
	must(t, os.Chmod(m.Root, 0o755))
	m.Start()
	m.Expect(nobody.Uid, "cmd.run", "id -u", "cwd=/")
	if log := m.Read(filepath.Join("var", "log", "salt", "minion")); !strings.Contains(log, "ready to receive") {
		t.Errorf("the log file holds %q", log)
	}
}

func testPriv(t *testing.T, master *lab.Master) {
	testenv.NeedRoot(t)
	m := newMinion(t, master, "priv", nil)
	must(t, os.Chmod(m.Root, 0o755))
	m.Run("salt-call", "test.ping")
	if output, _ := m.Run("salt-call", "--local", "--priv=nobody", "cmd.run", "id -un", "cwd=/"); !strings.HasSuffix(output, " nobody\n") {
		t.Errorf("the command's user: %s", output)
	}
	if output, _ := m.Run("salt-call", "--local", "cmd.run", "find . -user nobody | wc -l", "python_shell=True", "cwd="+m.Root); !strings.HasSuffix(output, " 0\n") {
		t.Errorf("files that were given away: %s", output)
	}
}

func testRefusals(t *testing.T, master *lab.Master) {
	startMinion(t, master, "taken", nil)
	for _, c := range []struct {
		id     string
		config lab.Config
		code   int
		text   string
	}{
		{"taken", nil, 77, "salt-key -d taken"},
		{"wary", lab.Config{"master_finger": "aa:bb"}, 42, "master_finger"},
		{"tcp", lab.Config{"transport": "tcp"}, 64, "must be zeromq"},
		{"ghost", lab.Config{"user": "no-such-user"}, 67, "no-such-user"},
	} {
		if output, code := newMinion(t, master, c.id, c.config).Run("salt-minion"); code != c.code || !strings.Contains(output, c.text) {
			t.Errorf("%s: exit %d: %s", c.id, code, output)
		}
	}
}

// testAllJobsAndRevoke expects the words and the effects that these functions have in Salt's saltutil.
func testAllJobsAndRevoke(t *testing.T, master *lab.Master) {
	m := startMinion(t, master, "revoked", nil)
	for fun, signal := range map[string]syscall.Signal{"saltutil.term_all_jobs": syscall.SIGTERM, "saltutil.kill_all_jobs": syscall.SIGKILL} {
		job := m.startHeld(signal.String())
		m.Expect([]any{}, "saltutil.is_running", "state.*")
		m.Expect([]any{job.find()}, "saltutil.is_running", "cmd.*")
		m.Expect([]any{fmt.Sprintf("Signal %d sent to job %s at pid %d", signal, job.jid, job.workerPID())}, fun)
		m.ExpectEnd(job.jid, 1, "signal: "+signal.String())
		job.awaitShellGone()
		m.awaitNoRecords()
	}

	m.Publish("saltutil.revoke_auth")
	lab.Eventually(t, "the master to delete the key", func() bool {
		return slices.ContainsFunc(master.Events("salt/key"), func(event lab.Event) bool {
			return event.Data.GetStr("act") == "delete" && event.Data.GetStr("id") == m.ID
		})
	})
}
