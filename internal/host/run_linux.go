package host

import (
	"os/exec"
	"runtime"

	"golang.org/x/sys/unix"
)

// startWithUmask forks from a thread that has a umask of its own, since the process's is shared by all goroutines.
func startWithUmask(cmd *exec.Cmd, umask int) error {
	started := make(chan error)
	go func() {
		runtime.LockOSThread() // never unlocked, so the thread is not used again
		if unix.Unshare(unix.CLONE_FS) != nil {
			started <- startThroughShell(cmd, umask) // container runtimes often filter unshare
			return
		}
		unix.Umask(umask)
		started <- cmd.Start()
	}()
	return <-started
}
