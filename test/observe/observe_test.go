//go:build linux

// Package observe_test checks the metrics and "pinch doctor" under a real master.
package observe_test

import (
	"testing"

	"pinch/test/internal/lab"
)

func TestUnderAMaster(t *testing.T) {
	master := lab.StartMaster(t, "3008", nil)
	t.Run("metrics", func(t *testing.T) { testMetrics(t, master) })
	t.Run("doctor", func(t *testing.T) { testDoctor(t, master) })
	// It comes last, since it leaves the master unfit for other work.
	testOutage(t, master)
}

// join launches a minion, accepts its key and waits until it is ready.
func join(t *testing.T, p *lab.Pinch, whilePending func()) {
	p.Launch()
	p.Master.WaitForKey(t, "minions_pre", p.ID)
	whilePending()
	p.Master.AcceptKey(t, p.ID)
	p.AwaitLog("Minion is ready")
}

func testOutage(t *testing.T, master *lab.Master) {
	e := newEndpoint(t)
	p := master.NewPinch(t, "outage", lab.Config{"metrics_address": e.address})
	join(t, p, func() {})
	p.Publish("cmd.run", "until [ -e "+p.Path("go")+" ]; do sleep 0.05; done")
	e.await("pinch_jobs_running 1")
	master.Stop(t)
	lab.WriteFile(t, p.Path("go"), "")
	e.await(`pinch_master_connected{master="127.0.0.1"} 0`, "pinch_spool_returns 1")
	e.awaitHealth("503 not connected to a master")
	examine(t, p.Root, 1).want("host/daemon failed: not connected", "host/spool warning: wait for a master: 1,",
		"request_port failed: salt-master runs", "key skipped", "link failed")

	// A request's time is in whole seconds, so to this master every clock is behind.
	p.Kill()
	master.Configure(t, lab.Config{"request_server_ttl": 0.0001})
	master.Start(t)
	examine(t, p.Root, 1).want("key ok", "protocol ok", "clock failed: request_server_ttl")
}
