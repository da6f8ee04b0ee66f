//go:build linux

package master_test

import (
	"testing"

	"pinch/internal/host"
	"pinch/internal/value"
	"pinch/test/internal/lab"
)

func TestCustomPythonNeedsNoRestart(t *testing.T) {
	t.Parallel()
	master := lab.StartMaster(t, "3008", lab.Config{"auto_accept": true})
	master.WritePillar(t, "top.sls", "base: {'*': [rack]}")
	master.WritePillar(t, "rack.sls", "rack: {{ grains.get('rack', 'none') }}")
	master.WriteState(t, "_grains/site.py", "import os\ndef rack(): return {'rack': 'r1', 'collector': os.getpid()}\ndef sensor(): 1 / 0")
	master.WriteState(t, "_modules/test.py", "def ping(): return 'pong'\ndef fails(): raise ValueError('no')")
	m := startMinion(t, master, "extended", nil)
	m.expect(true, "test.ping")
	m.expect("none", "pillar.get", "rack")

	m.call("saltutil.sync_all")
	m.expect("r1", "pillar.get", "rack")
	m.expect("pong", "test.ping")
	m.expectEnd(m.publish("test.fails"), 1, "The minion function caused an exception: Traceback")
	m.awaitLog("site.sensor")
	pid, _ := value.AsInt(m.call("grains.get", "collector"))
	if _, running := host.FindProcess(int(pid)); running || pid == 0 {
		t.Errorf("the daemon has kept the Python that collected its grains, pid %d", pid)
	}

	master.WriteState(t, "_modules/test.py", "def ping(): return 'edited'")
	m.expect([]string{"modules.test"}, "saltutil.sync_modules")
	m.expect("edited", "test.ping")
}
