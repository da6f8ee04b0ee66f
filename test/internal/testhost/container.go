//go:build linux

package testhost

import (
	"cmp"
	"os/exec"
	"path/filepath"
	"testing"

	"pinch/internal/testenv"
)

// StartContainer runs a command in an OCI container on the Debian root, with this machine's network, until the test
// ends. It returns the file that gets the command's output.
func StartContainer(t testing.TB, mounts []Mount, argv ...string) (console string) {
	t.Helper()
	root := RootDir(t, Debian)
	if _, err := exec.LookPath("podman"); err != nil {
		testenv.Missing(t, "containers need podman and crun: %v", err)
	}
	state := t.TempDir()
	podman := []string{
		"podman", "--root", state, "--runroot", "/run/podman", "--tmpdir", "/run/libpod", "--runtime", "crun",
		"--cgroup-manager", "cgroupfs", "--events-backend", "none",
		"run", "--rm", "--network", "host", "--cgroups", "disabled", "--no-hosts", "--dns", "none", "--hostname", "testhost",
	}
	for _, mount := range mounts {
		volume := mount.Source + ":" + cmp.Or(mount.Target, mount.Source)
		if !mount.Writable {
			volume += ":ro"
		}
		podman = append(podman, "--volume", volume)
	}
	console = filepath.Join(t.TempDir(), "console")
	supervise(t, newCgroupPath(), console, append(append(podman, "--rootfs", root+":O"), argv...))
	return console
}
