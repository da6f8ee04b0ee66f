//go:build linux

package testhost

import (
	"cmp"
	"context"
	"crypto/rand"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

const (
	bootLimit = 2 * time.Minute
	// outputGrace is how long a finished command's children may keep its output open.
	outputGrace = 5 * time.Second
)

//go:embed supervise.sh
var superviseScript string

// Boot starts a host and waits until systemd has started its units. The host ends with the test.
func Boot(t testing.TB, opts Options) *Host {
	t.Helper()
	root := RootDir(t, cmp.Or(opts.Root, Debian))
	cgroup := newCgroupPath()
	console := filepath.Join(t.TempDir(), "console")
	supervise(t, cgroup, console, nspawnCommand(root, opts))

	ctx, cancel := context.WithTimeout(t.Context(), bootLimit)
	defer cancel()
	h, err := attach(ctx, cgroup)
	if err == nil {
		t.Cleanup(func() { h.commandGroup.Close() })
		err = h.awaitUnits(ctx)
	}
	if err != nil {
		output, _ := os.ReadFile(console)
		t.Fatalf("the host did not boot: %v\n%s", err, output)
	}
	return h
}

func newCgroupPath() string {
	return filepath.Join(cgroupMount(), "pinch-test-"+strings.ToLower(rand.Text()[:10]))
}

func nspawnCommand(root string, opts Options) []string {
	argv := []string{
		"env", "SYSTEMD_NSPAWN_UNIFIED_HIERARCHY=1", "systemd-nspawn", "--quiet", "--boot", "--directory=" + root,
		"--volatile=overlay", "--machine=testhost", "--register=no", "--keep-unit", "--console=passive",
		"--link-journal=no", "--resolv-conf=off", "--timezone=off",
		"--bind-ro=/dev/null:/usr/lib/tmpfiles.d/tmp.conf", // it empties /tmp, where tests mount their folders
	}
	if !opts.SharedNetwork {
		argv = append(argv, "--private-network")
	}
	escape := strings.NewReplacer(`\`, `\\`, ":", `\:`).Replace
	for _, mount := range opts.Mounts {
		flag := "--bind-ro="
		if mount.Writable {
			flag = "--bind="
		}
		argv = append(argv, flag+escape(mount.Source)+":"+escape(cmp.Or(mount.Target, mount.Source)))
	}
	return argv
}

func supervise(t testing.TB, cgroup, console string, argv []string) {
	t.Helper()
	output, err := os.Create(console)
	if err != nil {
		t.Fatal(err)
	}
	defer output.Close()

	cmd := exec.Command("sh", append([]string{"-c", superviseScript, "supervise", cgroup}, argv...)...)
	cmd.Stdout, cmd.Stderr = output, output
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // a signal that kills the test must leave the clean-up alive
	lifeline, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		lifeline.Close()
		if err := cmd.Wait(); err != nil {
			t.Errorf("removing the host in %s: %v", cgroup, err)
		}
	})
}

// attach waits until the host's systemd has moved itself into init.scope, where it is the only process.
func attach(ctx context.Context, cgroup string) (*Host, error) {
	scope := filepath.Join(cgroup, "payload", "init.scope")
	for started := false; ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
		procs, _ := os.ReadFile(filepath.Join(scope, "cgroup.procs"))
		if pid, err := strconv.Atoi(strings.TrimSpace(string(procs))); err == nil {
			group, err := os.Open(scope)
			return &Host{initPID: pid, commandGroup: group}, err
		}
		events, _ := os.ReadFile(filepath.Join(cgroup, "cgroup.events"))
		alive := strings.Contains(string(events), "populated 1")
		if started && !alive {
			return nil, errors.New("systemd-nspawn ended")
		}
		started = started || alive
	}
	return nil, ctx.Err()
}

func (h *Host) awaitUnits(ctx context.Context) error {
	const script = `until [ -S /run/dbus/system_bus_socket ]; do sleep 0.05; done
		systemctl is-system-running --wait || systemctl --failed`
	out, err := h.Command(ctx, "sh", "-c", script).CombinedOutput()
	if state := strings.TrimSpace(string(out)); state != "running" {
		return errors.Join(err, fmt.Errorf("systemd says: %s", state))
	}
	return nil
}
