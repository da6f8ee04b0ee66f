package host

import (
	"os/exec"
	"runtime"

	"golang.org/x/sys/unix"
)

// startFromOwnThread forks from a thread whose umask and current folder are its own, since the process's are shared
// by all goroutines. The folder is entered before the user changes, so it may lie below one that is closed to that user.
func startFromOwnThread(cmd *exec.Cmd, umask *int) error {
	started := make(chan error)
	go func() {
		runtime.LockOSThread() // never unlocked, so the thread is not used again
		if unix.Unshare(unix.CLONE_FS) != nil {
			started <- startThroughShell(cmd, umask) // container runtimes often filter unshare
			return
		}
		// If this is the main thread it lingers, and /proc/self shows what it holds.
		if umask != nil {
			defer unix.Umask(unix.Umask(*umask))
		}
		if cmd.Dir != "" && unix.Chdir(cmd.Dir) == nil {
			defer func() { _ = unix.Chdir("/") }()
			cmd.Dir = ""
		}
		started <- cmd.Start()
	}()
	return <-started
}
