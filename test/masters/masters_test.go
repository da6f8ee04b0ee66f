//go:build linux

// Package masters_test runs the daemon under two real masters, and behind a real syndic.
package masters_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pinch/internal/value"
	"pinch/test/internal/lab"
)

const askWho = "{function: pillar.get, args: [who], days: 1}"

// startPair returns two masters with one key, as Salt asks of them. Each has a pillar and a file that name it.
func startPair(t *testing.T) (first, second *lab.Master) {
	first = lab.StartMaster(t, "3008", lab.Config{"auto_accept": true, "order_masters": true})
	second = lab.StartMaster(t, "3008", lab.Config{"auto_accept": true})
	second.Stop(t)
	for _, name := range []string{"lab-master.pem", "lab-master.pub"} {
		key, err := os.ReadFile(filepath.Join(first.Root, "pki", name))
		if err != nil {
			t.Fatal(err)
		}
		path := filepath.Join(second.Root, "pki", name)
		if err := errors.Join(os.Remove(path), os.WriteFile(path, key, 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	second.Start(t)
	for name, master := range map[string]*lab.Master{"first": first, "second": second} {
		master.WritePillar(t, "top.sls", "base: {'*': [who], scheduled: [jobs], starved: [starved]}")
		master.WritePillar(t, "who.sls", "who: "+name)
		master.WriteState(t, "who.txt", name)
		master.WritePillar(t, "jobs.sls", "schedule: {"+name+": "+askWho+", shared: "+askWho+"}")
	}
	first.WritePillar(t, "starved.sls", "#!py\ndef run():\n    return {'unsendable': object()}\n")
	second.WritePillar(t, "starved.sls", "{}")
	return first, second
}

func listing(config lab.Config, masters ...*lab.Master) lab.Config {
	var addresses []string
	for _, master := range masters {
		addresses = append(addresses, master.Address())
	}
	config["master"] = addresses
	return config
}

func awaitStarts(t *testing.T, p *lab.Pinch, count int) {
	t.Helper()
	lab.Eventually(t, fmt.Sprint("start event ", count, " of ", p.ID), func() bool { return len(p.StartEvents()) >= count })
}

// hold starts a command that runs until the file "go" appears, or the minion's folder is gone.
func hold(t *testing.T, p *lab.Pinch) (jid string) {
	jid = p.Publish("cmd.run", "cd "+p.Root+"; echo once >> runs; while [ ! -e go -a -e etc ]; do sleep 0.05; done; echo finished")
	lab.Eventually(t, "the job to run", func() bool { return p.Read("runs") != "" })
	return jid
}

func spooled(p *lab.Pinch) int {
	files, _ := filepath.Glob(p.Path("cache/pinch/spool/*.ret"))
	return len(files)
}

// untilHeard publishes again and again, since a job that is published while a subscription is down is gone.
func untilHeard(t *testing.T, p *lab.Pinch) {
	t.Helper()
	var jids []string
	lab.Eventually(t, p.ID+" to answer", func() bool {
		for _, jid := range jids {
			if len(p.Returns(jid)) > 0 {
				return true
			}
		}
		jids = append(jids, p.Publish("test.ping"))
		return false
	})
}

func TestTwoMasters(t *testing.T) {
	first, second := startPair(t)
	both := first.StartPinch(t, "both", listing(lab.Config{}, first, second))
	awaitStarts(t, both.On(second), 1)
	failover := first.StartPinch(t, "failover", listing(lab.Config{"master_type": "failover", "master_alive_interval": 1}, first, second))
	failback := first.StartPinch(t, "failback", listing(lab.Config{
		"master_type": "failover", "master_alive_interval": 1, "master_failback": true,
	}, first, second))

	// Each master is served with its own pillar and files.
	for name, p := range map[string]*lab.Pinch{"first": both, "second": both.On(second)} {
		p.Expect(name, "pillar.get", "who")
		p.Expect(name, "cp.get_file_str", "salt://who.txt")
		p.Expect(p.Master.Address(), "config.get", "master")
		p.Expect(p.Master.Address(), "grains.get", "master")
	}
	if events := failover.On(second).StartEvents(); len(events) > 0 {
		t.Error("a failover minion went to the second master while the first was up")
	}

	t.Run("no pillar", func(t *testing.T) { testNoPillar(t, first, second) })
	scheduled := startScheduled(t, first, second)

	held := map[*lab.Pinch]string{both: hold(t, both), failover: hold(t, failover)}
	first.Stop(t)
	for _, p := range []*lab.Pinch{both, failover, failback} {
		awaitStarts(t, p.On(second), 1)
		p.On(second).Expect("second", "pillar.get", "who")
	}
	for p := range held {
		lab.WriteFile(t, p.Path("go"), "")
		lab.Eventually(t, "the return to be spooled", func() bool { return spooled(p) == 1 })
	}
	if out, code := failover.Run("salt-call", "pillar.get", "who", "--out=txt"); code != 0 || !strings.Contains(out, "second") {
		t.Errorf("salt-call with the first master down: exit %d, %s", code, out)
	}
	testScheduleInOutage(t, scheduled.On(second))
	late := second.StartPinch(t, "late", listing(lab.Config{}, first, second))
	late.Expect(true, "test.ping")
	first.WritePillar(t, "who.sls", "who: first again")
	both.On(second).Call("saltutil.refresh_pillar", value.DictOf("__kwarg__", true, "wait", true))

	first.Start(t)
	for p, jid := range held {
		p.ExpectEnd(jid, 0, "finished")
		if len(p.On(second).Returns(jid)) > 0 || p.Read("runs") != "once\n" {
			t.Errorf("%s: the second master got the first one's return, or the job ran again", p.ID)
		}
	}
	awaitStarts(t, late.On(first), 1)
	awaitStarts(t, failback, 2)
	failback.Expect("first again", "pillar.get", "who")
	failover.On(second).Expect("second", "pillar.get", "who")
	untilHeard(t, both)
	lab.Eventually(t, "the pillar refresh that the first master missed", func() bool {
		return value.Equal(both.Call("pillar.get", "who"), value.Str("first again"))
	})

	t.Run("key revoked", func(t *testing.T) { testKeyRevoked(t, failover, second) })
	t.Run("syndic", func(t *testing.T) { testSyndic(t, first, second, both) })
}

// testKeyRevoked has the master that a failover minion uses stay up, and deny it: another host has taken its id there.
func testKeyRevoked(t *testing.T, p *lab.Pinch, current *lab.Master) {
	starts := len(p.StartEvents())
	key, err := os.ReadFile(filepath.Join(current.Root, "pki", "minions", "both"))
	if err != nil {
		t.Fatal(err)
	}
	lab.WriteFile(t, filepath.Join(current.Root, "pki", "minions", p.ID), string(key))
	p.On(current).Publish("test.ping")
	awaitStarts(t, p, starts+1)
	p.Expect("first again", "pillar.get", "who")
}

// testSyndic also has one job come twice: from the top master, and through the syndic's.
func testSyndic(t *testing.T, top, lower *lab.Master, both *lab.Pinch) {
	lower.StartSyndic(t, top)
	behind := lower.StartPinch(t, "behind", nil).On(top)
	untilHeard(t, behind)
	behind.Expect("second", "pillar.get", "who")
	lower.WriteState(t, "note.sls", behind.Path("note")+":\n  file.managed:\n    - contents_pillar: who\n")
	behind.ExpectEnd(behind.Publish("state.apply", "note"), 0, "'result': True")
	if got := behind.Read("note"); got != "second\n" {
		t.Errorf("the state wrote %q", got)
	}

	count := "echo {{ grains.id }} >> " + both.Path("count")
	jid := top.Publish(t, lab.Job{Target: "b*", Fun: "cmd.run", Args: []any{count}, Kwargs: lab.Config{"template": "jinja"}})
	top.Return(t, jid, both.ID)
	// The lower master has published it by now, so a later job of its own is heard after the second copy.
	top.Return(t, jid, behind.ID)
	lower.Call(t, both.ID, "cmd.run", "sleep 1")
	if got := both.Read("count"); strings.Count(got, "both") != 1 {
		t.Errorf("runs: %q", got)
	}
}
