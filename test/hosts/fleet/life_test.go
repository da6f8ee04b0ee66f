//go:build linux && hosts

package fleet_test

import (
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// Each stage starts from the fleet that the one before it left.
func TestLifeOfAFleet(t *testing.T) {
	f := newFleet(t)
	for _, stage := range []struct {
		name string
		play func(*fleet)
	}{
		{"Python minions", startPythonMinions},
		{"switch to Pinch", switchToPinch},
		{"upgrade runbook", playRunbook},
		{"rollbacks", rollBack},
		{"habits", upgradeByHabit},
		{"rollback without the old package", rollBackProgramOnly},
		{"switch back", switchBack},
	} {
		if !t.Run(stage.name, func(t *testing.T) { stage.play(&fleet{t, f.venv, f.master, f.hosts}) }) {
			return
		}
	}
}

func call(words ...string) []string { return words }

const (
	rememberIdentity = "sha256sum /etc/salt/minion /etc/salt/minion_id /etc/salt/pki/minion/minion.p* > /root/identity"
	checkIdentity    = "sha256sum --check /root/identity && systemctl is-enabled salt-minion"
)

func startPythonMinions(f *fleet) {
	f.onHosts(`cp -r /mnt/old /mnt/new /srv
		for repo in old new; do (cd /srv/$repo; apt-ftparchive packages . > Packages); done
		echo 'deb [trusted=yes] file:/srv/old ./' > /etc/apt/sources.list.d/old.list
		mkdir /etc/salt; echo debian > /etc/salt/minion_id
		apt-get update; apt-get install -y salt-minion salt-master`,
		`cp -r /mnt/old /mnt/new /srv
		for repo in old new; do createrepo_c /srv/$repo; done
		printf '[old]\nname=old\nbaseurl=file:///srv/old\ngpgcheck=0\n' > /etc/yum.repos.d/old.repo
		mkdir /etc/salt; echo rocky > /etc/salt/minion_id
		dnf install -y salt-minion salt-master; systemctl enable --now salt-minion`)
	f.await("both keys", func() bool {
		keys, _ := filepath.Glob(filepath.Join(f.master, "etc/salt/pki/master/minions_pre/*"))
		return len(keys) == len(f.hosts)
	})
	f.cli("salt-key", "--yes", "--accept-all")
	f.awaitVersion("")
	f.onAll("echo 'grains: {edited: by the operator}' >> /etc/salt/minion; " + rememberIdentity)
}

func switchToPinch(f *fleet) {
	const swap = "if command -v dnf; then dnf swap -y salt-minion pinch; else apt-get install -y pinch; fi"
	f.expect(call("cmd.run", "systemd-run --unit=switch sh -c 'sleep 5; "+swap+"'"), "switch.service")
	f.awaitVersion("1.0.0")
	f.onAll("while systemctl is-active switch; do sleep 0.2; done; ! systemctl is-failed switch")
	f.onAll(checkIdentity + `
		test -L /usr/bin/salt-master
		salt-call grains.get pinch_version | grep 1.0.0
		logrotate --debug /etc/logrotate.conf 2>&1 | grep -c 'considering log /var/log/salt/minion' | grep -x 1
		systemctl show -p WatchdogTimestampMonotonic salt-minion | grep -v '=0$'`)
	f.expect(call("grains.get", "edited"), "by the operator")
}

func (f *fleet) wantVersion(version string) {
	write(f.t, filepath.Join(f.master, "pillar", "pinch.sls"), "pinch_version: "+version)
	f.expect(call("saltutil.refresh_pillar"), "true")
	f.expect(call("pillar.get", "pinch_version"), version)
}

func playRunbook(f *fleet) {
	stragglers := func() int { return len(f.ask(patience, "-C", "* not G@pinch_version:1.1.0", "test.ping")) }
	f.wantVersion("1.1.0")
	if plan := f.cli("salt", "--output-diff", "-t", "180", "*", "state.apply", "repo", "test=true"); strings.Count(plan, "Result: None") != len(f.hosts) {
		f.t.Fatalf("the dry run of the repository's state:\n%s", plan)
	}
	f.expect(call("state.apply", "repo"), `"result":true`)
	f.expect(call("state.apply", "upgraded", "test=true"), `"result":null`, `"changes":{"new":"1.1.0","old":"1.0.0"}`)
	if n := stragglers(); n != len(f.hosts) {
		f.t.Fatalf("%d stragglers before the upgrade", n)
	}

	f.expect(call("pinch.upgrade", "version=1.1.0"), `"new":"1.1.0","old":"1.0.0","result":true`)
	f.expect(call("test.version"), "3008.2")
	if n := stragglers(); n != 0 {
		f.t.Fatalf("%d stragglers after the upgrade", n)
	}
	if status := f.cli("salt-run", "--out=json", "--out-indent=-1", "manage.status", "timeout=60"); !strings.Contains(status, `"up": ["debian", "rocky"], "down": []`) {
		f.t.Fatalf("manage.status: %s", status)
	}
	f.expect(call("state.apply", "upgraded"), `"result":true`, `"changes":{}`)
}

func rollBack(f *fleet) {
	const putBack = `"new":"1.1.0","old":"1.1.0","result":false`
	f.expect(call("pinch.upgrade", "version=7.7.7"), putBack, "nothing was changed")
	f.expect(call("pinch.upgrade", "version=0.8.0"), putBack, "1.1.0 was put back: /usr/bin/pinch cannot start")
	f.expect(call("pinch.upgrade", "version=0.9.0", "timeout=5"), putBack, "1.1.0 was put back: the daemon did not sign in", "Not signed in")
	f.expect(call("pkg.version", "pinch"), "1.1.0")
}

// upgradeByHabit uses the ways that operators have from the Python minion. Each must deliver its return.
func upgradeByHabit(f *fleet) {
	f.wantVersion("1.0.0")
	f.expect(call("state.apply", "by_package"), "Service restarted", `"stdout":"pinch 1.0.0`)
	f.awaitVersion("1.0.0")

	f.expect(call("pkg.upgrade", "name=pinch"), `"pinch":{"new":"1.1.0`)
	f.awaitVersion("1.1.0")
	f.expect(call("service.restart", "salt-minion"), "true")
	f.awaitVersion("1.1.0")

	f.expect(call("state.apply", "upgraded"), `"result":true`, `"changes":{"new":"1.0.0","old":"1.1.0"}`)
	f.expect(call("cmd.run_bg", "systemd-run --scope sh -c 'yum update pinch -y || apt-get install -y pinch' && systemctl restart salt-minion && touch /root/restarted"), `"pid":`)
	f.await("the end of the command in the background", func() bool {
		returns := f.ask(5*time.Second, "*", "file.file_exists", "/root/restarted")
		return returns["debian"] == "true" && returns["rocky"] == "true"
	})
	f.awaitVersion("1.1.0")
}

func rollBackProgramOnly(f *fleet) {
	f.onHosts("cd /srv/new; rm pinch_1.1.0*; apt-ftparchive packages . > Packages", "rm /srv/new/pinch-1.1.0*; createrepo_c /srv/new")
	f.expect(call("pinch.upgrade", "version=0.8.0"), `"new":"1.1.0","old":"1.1.0","result":false`, "put back (only as /usr/bin/pinch")
	f.expect(call("pinch.upgrade", "version=1.0.0"), `"new":"1.0.0","old":"1.1.0","result":true`)
}

func switchBack(f *fleet) {
	f.onHosts("apt-get install -y salt-minion", "dnf swap -y pinch salt-minion")
	f.awaitVersion("")
	f.onAll(checkIdentity + "; test ! -e /usr/bin/pinch; readlink /usr/bin/salt-call | grep /bin/salt-call")
}
