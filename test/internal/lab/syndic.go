//go:build unix

package lab

import (
	"context"
	"path/filepath"
	"testing"
)

// StartSyndic puts the master under another one, which must have order_masters and accept keys by itself.
func (m *Master) StartSyndic(t testing.TB, top *Master) {
	t.Helper()
	m.Configure(t, Config{"syndic_master": "127.0.0.1", "syndic_master_port": top.Port})
	config := commonConfig(t, m.Root)
	config["id"], config["pki_dir"] = "lab-syndic", filepath.Join(m.Root, "syndic-pki")
	config["publish_port"] = top.PublishPort // or the syndic takes its own master's
	writeConfig(t, filepath.Join(m.Root, "etc", "minion"), config)
	Spawn(t, m.command(context.Background(), "salt-syndic"), filepath.Join(m.Root, "syndic.log"))
	top.WaitForEvent(t, "salt/syndic/lab-syndic/start")
}
