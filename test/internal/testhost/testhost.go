//go:build linux

// Package testhost boots throwaway Linux hosts, with systemd as PID 1, for tests that change a machine.
//
// Each boot starts from a clean root, and drops what it wrote when it ends.
package testhost

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

// The roots that scripts/host-root can build.
const (
	Debian = "debian"
	Rocky  = "rocky" // dnf and rpm, on Debian underneath
)

// Options describe a host.
type Options struct {
	// Root is Debian or Rocky. The default is Debian.
	Root string
	// SharedNetwork gives the host this machine's network, so that it can reach a master on 127.0.0.1. It then may
	// not change the network. Without it the host has only a loopback of its own.
	SharedNetwork bool
	Mounts        []Mount
}

// Mount makes a file or folder of this machine visible in a host.
type Mount struct {
	Source   string
	Target   string // the default is Source
	Writable bool
}

// Host is a running host.
type Host struct {
	initPID int
	// commandGroup is the host's cgroup for our commands: systemd cannot put a stranger's process into a scope.
	commandGroup *os.File
}

// Command returns a command that runs as root in the host, in /, with a plain environment.
// Add to that environment by starting argv with NAME=VALUE words.
func (h *Host) Command(ctx context.Context, argv ...string) *exec.Cmd {
	enter := []string{
		"--target", strconv.Itoa(h.initPID), "--all", "--",
		"/usr/bin/env", "-i", "PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin", "HOME=/root", "LANG=C.UTF-8",
	}
	cmd := exec.CommandContext(ctx, "nsenter", append(enter, argv...)...)
	cmd.SysProcAttr = &syscall.SysProcAttr{UseCgroupFD: true, CgroupFD: int(h.commandGroup.Fd())}
	cmd.WaitDelay = outputGrace
	return cmd
}

// Try runs a shell script in the host, and returns its output, errors included, and its exit code.
func (h *Host) Try(t testing.TB, script string) (output string, code int) {
	t.Helper()
	cmd := h.Command(t.Context(), "sh", "-ec", script)
	out, err := cmd.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited && !errors.Is(err, exec.ErrWaitDelay) {
		t.Fatalf("%s: %v", script, err)
	}
	return string(out), cmd.ProcessState.ExitCode()
}

// Run is Try for a script that must succeed.
func (h *Host) Run(t testing.TB, script string) string {
	t.Helper()
	output, code := h.Try(t, script)
	if code != 0 {
		t.Fatalf("%s: exit code %d\n%s", script, code, output)
	}
	return output
}

// WriteFile writes a file in the host, and the folders above it.
func (h *Host) WriteFile(t testing.TB, path, content string, mode os.FileMode) {
	t.Helper()
	const script = `mkdir -p "$(dirname "$1")"; cat >"$1"; chmod "$2" "$1"`
	cmd := h.Command(t.Context(), "sh", "-ec", script, "-", path, strconv.FormatUint(uint64(mode.Perm()), 8))
	cmd.Stdin = strings.NewReader(content)
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("writing %s: %v\n%s", path, err, out)
	}
}
