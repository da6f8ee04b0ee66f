//go:build linux

package master_test

import (
	"strings"
	"testing"

	"pinch/internal/value"
	"pinch/test/internal/lab"
)

const siteState = `
config:
  file.managed:
    - name: {{ opts.root_dir }}/site.conf
    - source: salt://site.conf.jinja
    - template: jinja
reload:
  cmd.wait:
    - name: echo reloaded >> {{ opts.root_dir }}/reloads
    - watch:
      - file: config
`

func TestEachReleaseDrivesPinch(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		release                      string
		masterFilters, minionFilters bool
	}{{"3006", true, false}, {"3007", false, true}, {"3008", true, true}} {
		t.Run(c.release, func(t *testing.T) {
			master := lab.StartMaster(t, c.release, lab.Config{"zmq_filtering": c.masterFilters})
			master.WritePillar(t, "top.sls", "base: {'G@role:web': [site]}")
			master.WritePillar(t, "site.sls", "port: 80")
			master.WriteState(t, "site.sls", siteState)
			master.WriteState(t, "site.conf.jinja", "listen {{ pillar.port }}\n")

			m := newMinion(t, master, "wéb-1", lab.Config{"zmq_filtering": c.minionFilters, "grains": lab.Config{"role": "web"}})
			m.Launch()
			m.AwaitLog("salt-key -a wéb-1")
			listing, _ := master.Run(t, "salt-key", "--finger", m.ID, "--no-color")
			_, finger, _ := strings.Cut(listing, m.ID+":")
			if finger = strings.TrimSpace(finger); finger == "" {
				t.Fatalf("no fingerprint in %s", listing)
			}
			m.AwaitLog(finger)
			if output, code := m.Run("salt-call", "test.ping"); code != 2 {
				t.Errorf("salt-call with a pending key: exit %d: %s", code, output)
			}
			master.AcceptKey(t, m.ID)
			master.WaitForEvent(t, "salt/minion/wéb-1/start")

			if output, code := master.Run(t, "salt", "-t", "120", "*", "test.ping"); code != 0 || output != "wéb-1:\n    True\n" {
				t.Errorf("salt '*' test.ping: exit %d, %q", code, output)
			}
			m.Expect("2", "cmd.run", "echo $((1 + 1))")
			m.Expect("", "pkg.version", "no-such-package")
			if version := value.String(m.Call("pkg.version", "coreutils")); version == "" || !strings.Contains("0123456789", version[:1]) {
				t.Errorf("pkg.version coreutils = %q", version)
			}
			playSite(m)
		})
	}
}

func playSite(m *minion) {
	apply := func(config string, reloads int) {
		m.t.Helper()
		load := m.Master.Call(m.t, m.ID, "state.apply", "site")
		if !load.GetBool("success") || load.GetStr("out") != "highstate" ||
			m.Read("site.conf") != config || strings.Count(m.Read("reloads"), "\n") != reloads {
			m.t.Fatalf("want %q and %d reloads, got %q and %q from %s", config, reloads, m.Read("site.conf"), m.Read("reloads"), value.Repr(load))
		}
	}
	apply("listen 80\n", 1)
	apply("listen 80\n", 1)
	m.Master.WritePillar(m.t, "site.sls", "port: 443")
	m.Master.WriteState(m.t, "site.conf.jinja", "listen {{ pillar.port }} ssl\n")
	apply("listen 443 ssl\n", 2)
}
