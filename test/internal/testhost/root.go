//go:build linux

package testhost

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"pinch/internal/testenv"
	"pinch/test/internal/tools"
)

var canRun = sync.OnceValue(func() error {
	if os.Geteuid() != 0 {
		return errors.New("they need root")
	}
	for _, tool := range []string{"systemd-nspawn", "mmdebstrap", "unshare", "nsenter"} {
		if _, err := exec.LookPath(tool); err != nil {
			return fmt.Errorf("%s is missing; install systemd-container, mmdebstrap and util-linux", tool)
		}
	}
	if cgroupMount() == "" {
		return errors.New("cgroup v2 is not mounted")
	}
	if out, err := exec.Command("unshare", "--mount", "--cgroup", "--pid", "--net", "--fork", "true").CombinedOutput(); err != nil {
		return fmt.Errorf("no namespaces can be made: %s", out)
	}
	return nil
})

// Require skips the test on a machine that cannot run hosts. With CI=true it fails instead.
func Require(t testing.TB) {
	t.Helper()
	if err := canRun(); err != nil {
		testenv.Missing(t, "cannot run test hosts: %v", err)
	}
}

// RootDir returns the cached root filesystem of that name, which it builds the first time. Do not change it.
func RootDir(t testing.TB, name string) string {
	t.Helper()
	Require(t)
	var progress strings.Builder
	cmd := exec.Command(filepath.Join(tools.Top(t), "scripts", "host-root"), name)
	cmd.Stderr = &progress
	dir, err := cmd.Output()
	if err != nil {
		t.Fatalf("building the %s root: %v\n%s", name, err, &progress)
	}
	return strings.TrimSpace(string(dir))
}

// cgroupMount returns where cgroup v2 is mounted, or "".
func cgroupMount() string {
	mounts, _ := os.ReadFile("/proc/self/mounts")
	for line := range strings.Lines(string(mounts)) {
		if fields := strings.Fields(line); len(fields) > 2 && fields[2] == "cgroup2" {
			return fields[1]
		}
	}
	return ""
}
