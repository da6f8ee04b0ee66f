//go:build hosts && linux

// Package releases_test has old releases of salt-master, under an old Python, drive the Pinch daemon.
package releases_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pinch/internal/value"
	"pinch/test/internal/lab"
)

const siteState = `
{{ opts.root_dir }}/site.conf:
  file.managed:
    - source: salt://site.conf.jinja
    - template: jinja
{{ opts.root_dir }}/tree:
  file.recurse:
    - source: salt://tree
`

func TestOldMasters(t *testing.T) {
	for _, c := range []struct {
		release  string
		unsigned bool
		upgrade  string
	}{{"3002", true, "3004"}, {"2019.2", true, ""}, {"3001", true, ""}, {"3004", false, ""}} {
		t.Run(c.release, func(t *testing.T) {
			t.Parallel()
			// 2019.2 has no other way to keep its own grains from asking a name server.
			master := lab.StartMaster(t, c.release, lab.Config{"loop_interval": 1, "skip_grains": c.release == "2019.2"})
			writeSite(t, master)
			if c.unsigned {
				refuseWithoutTheSetting(t, master)
			}
			p := join(t, master, lab.Config{"allow_unsigned_master": c.unsigned})
			work(t, p)

			lab.Eventually(t, "the master's new key", master.RotateKey(t))
			p.Expect("rotated", "cmd.run", "echo rotated")
			acrossOutage(t, p, func() { master.Restart(t) })
			if c.upgrade != "" {
				upgradeAndDowngrade(t, p, c.release, c.upgrade)
			}
		})
	}
}

func writeSite(t *testing.T, master *lab.Master) {
	master.WritePillar(t, "top.sls", "base: {'G@role:web': [{match: compound}, site]}")
	master.WritePillar(t, "site.sls", "port: 80\nowner: Zoë")
	master.WriteState(t, "top.sls", "base: {'*': [site]}")
	master.WriteState(t, "site.sls", siteState)
	master.WriteState(t, "site.conf.jinja", "listen {{ pillar.port }} for {{ pillar.owner }}\n")
	master.WriteState(t, "tree/deep/binary", "\x00\xff\xfe")
}

func refuseWithoutTheSetting(t *testing.T, master *lab.Master) {
	p := master.NewPinch(t, "wary", nil)
	p.Launch()
	p.AwaitLog("set allow_unsigned_master: True")
	master.AcceptKey(t, p.ID)
	output, code := p.Run("salt-call", "test.ping")
	if code == 0 || !strings.Contains(output, "allow_unsigned_master") || p.Read("pki/minion_master.pub") != "" {
		t.Errorf("salt-call with an accepted key: exit %d: %s", code, output)
	}
	p.Kill()
}

func join(t *testing.T, master *lab.Master, config lab.Config) *lab.Pinch {
	config["grains"], config["sign_pub_messages"] = lab.Config{"role": "web"}, true
	p := master.NewPinch(t, "web", config)
	p.Launch()
	p.AwaitLog("salt-key -a web")
	master.AcceptKey(t, p.ID)
	master.WaitForEvent(t, "salt/minion/web/start")
	return p
}

func work(t *testing.T, p *lab.Pinch) {
	p.Expect(true, "test.ping")
	p.Expect("2", "cmd.run", "echo $((1 + 1))")
	p.Expect(lab.Config{"port": 80, "owner": "Zoë"}, "pillar.items")
	p.Expect([]string{"base"}, "cp.envs")
	highstate(t, p)
	if output, code := p.Run("salt-call", "--out=txt", "pillar.get", "port"); code != 0 || !strings.Contains(output, "local: 80") {
		t.Errorf("salt-call: exit %d: %s", code, output)
	}
	for _, event := range p.Master.Events("salt/job/*/ret/web") {
		if event.Data.Has("tok") || event.Data.Has("nonce") {
			t.Errorf("the protocol's own fields are in %s", value.Repr(event.Data))
		}
	}
}

func highstate(t *testing.T, p *lab.Pinch) {
	t.Helper()
	_ = os.Remove(p.Path("site.conf")) // the first run has none
	load := p.Master.Call(t, p.ID, "state.apply")
	if !load.GetBool("success") || p.Read("site.conf") != "listen 80 for Zoë\n" || p.Read("tree/deep/binary") != "\x00\xff\xfe" {
		t.Errorf("got %q from %s", p.Read("site.conf"), value.Repr(load))
	}
}

// acrossOutage has a job begin under one master and end under the next, so that its worker has to sign in.
func acrossOutage(t *testing.T, p *lab.Pinch, outage func()) {
	t.Helper()
	const script = "touch began; while [ -e began ]; do sleep 0.05; done; echo finished"
	jid := p.Publish("cmd.run", script, "cwd="+p.Root)
	lab.Eventually(t, "the job to run", func() bool { _, err := os.Stat(p.Path("began")); return err == nil })
	outage()
	must(t, os.Remove(p.Path("began")))
	p.ExpectEnd(jid, 0, "finished")
	p.Master.AwaitMinion(t, p.ID)
	highstate(t, p)
}

func upgradeAndDowngrade(t *testing.T, p *lab.Pinch, unsigned, signing string) {
	acrossOutage(t, p, func() { p.Master.Reinstall(t, signing) })
	records, _ := filepath.Glob(p.Path("pki/*.signs"))
	if len(records) != 1 {
		t.Fatalf("the records of signing masters are %v", records)
	}

	p.Master.Reinstall(t, unsigned)
	lab.Eventually(t, "the daemon to refuse the master", func() bool {
		p.Publish("test.ping")
		return strings.Contains(p.Log(), "remove "+records[0])
	})
	if output, code := p.Run("salt-call", "test.ping"); code == 0 || !strings.Contains(output, "has signed before") {
		t.Errorf("salt-call under the downgraded master: exit %d: %s", code, output)
	}
	must(t, os.Remove(records[0]))
	p.Master.AwaitMinion(t, p.ID)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
