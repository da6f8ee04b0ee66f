//go:build linux && hosts

package testhost

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestHostsAreIsolatedAndLeaveNothing(t *testing.T) {
	shared := t.TempDir()
	var cgroup string
	t.Run("first boot", func(t *testing.T) {
		h := Boot(t, Options{Mounts: []Mount{{Source: shared, Target: "/mnt/shared", Writable: true}}})
		cgroup = filepath.Dir(filepath.Dir(h.commandGroup.Name()))
		h.WriteFile(t, "/etc/marker/file", "written", 0o600)
		h.Run(t, "systemd-run --quiet --scope cp /etc/marker/file /mnt/shared/")
		if links := h.Run(t, "ls /sys/class/net"); strings.Contains(links, "eth") || !strings.Contains(links, "lo") {
			t.Errorf("the host has the interfaces %q, want a loopback of its own", links)
		}
		if _, code := h.Try(t, "exit 7"); code != 7 {
			t.Errorf("exit code %d, want 7", code)
		}
	})
	if content, err := os.ReadFile(filepath.Join(shared, "file")); string(content) != "written" && cgroup != "" {
		t.Errorf("the mounted folder got %q, %v", content, err)
	}
	if _, err := os.Stat(cgroup); err == nil {
		t.Errorf("%s was left behind", cgroup)
	}
	Boot(t, Options{}).Run(t, "test ! -e /etc/marker")
}
