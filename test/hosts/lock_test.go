//go:build linux && hosts

package hosts_test

import (
	"strings"
	"testing"

	"pinch/internal/testenv"
	"pinch/test/internal/testhost"
	"pinch/test/internal/tools"
)

// TestHeldLock has no side for Salt, which would wait half an hour for apt and for ever for dnf.
func TestHeldLock(t *testing.T) {
	for _, manager := range []struct{ root, configure, hold string }{
		{
			testhost.Debian, "cp /srv/repos/test.list /etc/apt/sources.list.d/; apt-get -qq update",
			`lock = open("/var/lib/dpkg/lock-frontend", "w"); fcntl.lockf(lock, fcntl.LOCK_EX)`,
		},
		{
			testhost.Rocky, "cp /srv/repos/test.repo /etc/yum.repos.d/; mkdir -p /var/lib/dnf",
			`print(os.getpid(), file=open("/var/lib/dnf/rpmdb_lock.pid", "w"), end="", flush=True)`,
		},
	} {
		t.Run(manager.root, func(t *testing.T) {
			t.Parallel()
			h := testhost.Boot(t, testhost.Options{Root: manager.root, Mounts: []testhost.Mount{
				{Source: buildRepos(t), Target: "/srv/repos"}, {Source: tools.Pinch(t), Target: "/opt/pinch"},
			}})
			const config = "id: minion1\nmaster: 127.0.0.1\nfile_client: local\n"
			const install = "/opt/pinch/salt-call --retcode-passthrough pkg.install demo-lib"
			h.WriteFile(t, "/holder.py", "import fcntl, os, time\n"+manager.hold+"\nos.mkdir('/held')\ntime.sleep(3600)\n", 0o644)
			h.Run(t, manager.configure+"; systemd-run --quiet --unit=holder python3 /holder.py")
			await := func(what, script string) {
				testenv.Eventually(t, what, func() bool {
					_, code := h.Try(t, script+" || { sleep 0.2; false; }")
					return code == 0
				})
			}
			await("the lock is held", "test -d /held")

			h.WriteFile(t, "/etc/salt/minion", config+"pkg_lock_timeout: 1\n", 0o644)
			if out, code := h.Try(t, install); code == 0 || !strings.Contains(out, "Gave up after waiting 1s for the lock") {
				t.Errorf("with a short limit: exit code %d\n%s", code, out)
			}

			h.WriteFile(t, "/etc/salt/minion", config, 0o644)
			h.Run(t, "systemd-run --quiet sh -c '"+install+" >/out 2>&1; echo exit $$? >>/out'")
			await("Pinch waits for the lock", "grep -qs 'Waiting for another process' /out")
			h.Run(t, "systemctl stop holder")
			await("Pinch has ended", "grep -q ^exit /out")
			if out := h.Run(t, "cat /out"); !strings.Contains(out, "1.0-1") || !strings.HasSuffix(out, "exit 0\n") {
				t.Errorf("once the lock is free:\n%s", out)
			}
		})
	}
}
