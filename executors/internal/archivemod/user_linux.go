package archivemod

import (
	"errors"
	"fmt"
	"os"
	"runtime"

	"golang.org/x/sys/unix"

	"pinch/internal/host"
)

// asUser runs work on a thread of its own that has the user's file system identity, so the rest of the job keeps ours.
func asUser(user host.User, groups []int, work func() error) error {
	if user.UID == os.Geteuid() {
		return work()
	}
	done := make(chan error)
	go func() {
		runtime.LockOSThread() // never unlocked, so the thread ends with the goroutine
		err := errors.Join(unix.Setgroups(groups), unix.Setfsgid(user.GID), unix.Setfsuid(user.UID))
		// setfsuid reports no failure, but a further call returns the id in force.
		if current, _ := unix.SetfsuidRetUid(-1); err != nil || current != user.UID {
			done <- fmt.Errorf("cannot act as user %s: %w", user.Name, os.ErrPermission)
			return
		}
		done <- work()
	}()
	return <-done
}
