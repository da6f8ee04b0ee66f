package testenv

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
)

const insideVariable = "PINCH_TEST_OWN_MOUNTS"

// OwnMounts runs a top-level test again in a process whose mounts nobody else sees. It reports whether this is that
// process; the other has nothing more to do:
//
//	if !testenv.OwnMounts(t) {
//		return
//	}
func OwnMounts(t *testing.T) bool {
	t.Helper()
	if os.Getenv(insideVariable) != "" {
		return true
	}
	NeedRoot(t)
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run=^"+regexp.QuoteMeta(t.Name())+"$")
	cmd.Env = append(os.Environ(), insideVariable+"=1")
	cmd.SysProcAttr = &syscall.SysProcAttr{Unshareflags: syscall.CLONE_NEWNS} // Go also makes every mount private
	out, err := cmd.CombinedOutput()
	switch {
	case errors.Is(err, os.ErrPermission):
		Missing(t, "this test needs a mount namespace: %v", err)
	case err != nil:
		t.Fatalf("%v\n%s", err, out)
	case !strings.Contains(string(out), "--- PASS: "+t.Name()):
		Missing(t, "%s", out)
	}
	return false
}

// Mount mounts something until the test ends. It works only after OwnMounts.
func Mount(t *testing.T, source, target, fsType string, flags uintptr, options string) {
	t.Helper()
	if os.Getenv(insideVariable) == "" {
		t.Fatal("a test may mount only after OwnMounts")
	}
	if err := syscall.Mount(source, target, fsType, flags, options); err != nil {
		t.Fatalf("mounting %s: %v", target, err)
	}
	t.Cleanup(func() { _ = syscall.Unmount(target, syscall.MNT_DETACH) })
}

// SmallDisk returns an empty file system of so many KiB. It works only after OwnMounts.
func SmallDisk(t *testing.T, kib int) string {
	t.Helper()
	dir := t.TempDir()
	Mount(t, "tmpfs", dir, "tmpfs", 0, fmt.Sprintf("size=%dk", kib))
	return dir
}

// FillDisk uses up the space of a SmallDisk with a file named "filler".
func FillDisk(t *testing.T, dir string) {
	t.Helper()
	const moreThanSmall = 16 << 20
	if err := os.WriteFile(filepath.Join(dir, "filler"), make([]byte, moreThanSmall), 0o600); !errors.Is(err, syscall.ENOSPC) {
		t.Fatalf("filling %s: got %v, want a full disk", dir, err)
	}
}
