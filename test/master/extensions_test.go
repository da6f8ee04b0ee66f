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
	m.Expect(true, "test.ping")
	m.Expect("none", "pillar.get", "rack")

	m.Call("saltutil.sync_all")
	m.Expect("r1", "pillar.get", "rack")
	m.Expect("pong", "test.ping")
	m.ExpectEnd(m.Publish("test.fails"), 1, "The minion function caused an exception: Traceback")
	m.AwaitLog("site.sensor")
	pid, _ := value.AsInt(m.Call("grains.get", "collector"))
	if _, running := host.FindProcess(int(pid)); running || pid == 0 {
		t.Errorf("the daemon has kept the Python that collected its grains, pid %d", pid)
	}

	master.WriteState(t, "_modules/test.py", "def ping(): return 'edited'")
	m.Expect([]string{"modules.test"}, "saltutil.sync_modules")
	m.Expect("edited", "test.ping")
}
