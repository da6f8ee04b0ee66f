//go:build unix

package cli

import (
	"os"
	"strconv"
	"syscall"
)

// keepDescriptors keeps the descriptors that we were started with from the commands that we run. A service that a state
// starts would otherwise hold the lock of "flock FILE salt-call" for good.
func keepDescriptors() {
	entries, _ := os.ReadDir("/dev/fd")
	for _, entry := range entries {
		if fd, err := strconv.Atoi(entry.Name()); err == nil && fd > 2 {
			syscall.CloseOnExec(fd)
		}
	}
}

// leaveCaller drops the folder and the umask of whoever started the daemon in the background, which jobs would inherit.
func leaveCaller() {
	_ = os.Chdir("/") // staying where we are only keeps a mount busy
	syscall.Umask(0o022)
}
