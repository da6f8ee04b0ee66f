package psmod

import (
	"path/filepath"

	"golang.org/x/sys/unix"

	"pinch/internal/value"
)

// ioPriority returns a process's I/O scheduling class and its level in that class.
func ioPriority(pid int) value.Value {
	const whoProcess, classShift = 1, 13
	priority, _, errno := unix.Syscall(unix.SYS_IOPRIO_GET, whoProcess, uintptr(pid), 0)
	if errno != 0 {
		return value.None
	}
	return value.ListOf(int(priority>>classShift), int(priority&(1<<classShift-1)))
}

func terminalPath(device int64) value.Value {
	consoles, _ := filepath.Glob("/dev/tty*")
	pseudo, _ := filepath.Glob("/dev/pts/*")
	for _, path := range append(consoles, pseudo...) {
		var stat unix.Stat_t
		if device != 0 && unix.Stat(path, &stat) == nil && int64(stat.Rdev) == device {
			return value.Str(path)
		}
	}
	return value.None
}
