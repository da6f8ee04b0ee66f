//go:build linux

package masters_test

import (
	"strings"
	"testing"

	"pinch/internal/value"
	"pinch/test/internal/lab"
)

// testNoPillar has a first master that lets the minion in, and then fails each request for its pillar.
func testNoPillar(t *testing.T, first, second *lab.Master) {
	p := second.StartPinch(t, "starved", listing(lab.Config{
		"master_type": "failover", "master_alive_interval": 1, "master_failback": true,
	}, first, second))
	failures := func() int { return strings.Count(first.Log(), "Traceback") }
	before := failures()
	lab.Eventually(t, "attempts to go back", func() bool { return failures() >= before+2 })
	p.Expect("second", "pillar.get", "who")
	if strings.Contains(p.Log(), "Going back") {
		t.Error("the minion left a master that works for one that does not")
	}
}

// runsOf gives what a scheduled job has returned to the minion's master so far.
func runsOf(p *lab.Pinch, name string) (returns []string) {
	for _, event := range p.Master.Events("salt/job/*/ret/" + p.ID) {
		if event.Data.GetStr("schedule") == name {
			returns = append(returns, event.Data.GetStr("return"))
		}
	}
	return returns
}

// startScheduled starts a minion whose masters each give it a job of their own, and one that they share.
func startScheduled(t *testing.T, first, second *lab.Master) *lab.Pinch {
	p := first.StartPinch(t, "scheduled", listing(lab.Config{}, first, second))
	for name, on := range map[string]*lab.Pinch{"first": p, "second": p.On(second)} {
		lab.Eventually(t, "the job of the "+name+" master", func() bool { return len(runsOf(on, name)) > 0 })
		if got := runsOf(on, name); len(got) != 1 || got[0] != name {
			t.Errorf("the job of the %s master returned %q", name, got)
		}
	}
	shared := func() int { return len(runsOf(p, "shared")) + len(runsOf(p.On(second), "shared")) }
	lab.Eventually(t, "the shared job", func() bool { return shared() > 0 })
	if shared() != 1 {
		t.Errorf("the shared job ran %d times", shared())
	}
	return p
}

// testScheduleInOutage expects the first master to be down.
func testScheduleInOutage(t *testing.T, p *lab.Pinch) {
	p.AwaitLog("Lost the connection")
	before := len(runsOf(p, "shared"))
	p.Call("schedule.run_job", "shared")
	lab.Eventually(t, "the shared job to run through the second master", func() bool { return len(runsOf(p, "shared")) > before })

	p.Call("saltutil.refresh_pillar", "wait=True")
	jobs, _ := p.Call("schedule.list", "return_yaml=False").(*value.Dict)
	if jobs.Has("first") || !jobs.Has("second") {
		t.Errorf("after a refresh that the first master missed, the schedule is %s", value.Repr(jobs))
	}
	p.Kill()
}
