package host

import "os"

// Process names one process for good, though its pid may be used again, before or after a reboot.
type Process struct {
	PID int
	// Start stands for the moment at which it began. It is only good for comparing, and may be stored.
	Start string
}

// FindProcess returns the process that has a pid now. One that has exited and awaits its parent does not count.
func FindProcess(pid int) (Process, bool) {
	start, ok := processStart(pid)
	return Process{PID: pid, Start: start}, ok
}

// Alive reports whether p still runs.
func (p Process) Alive() bool {
	now, ok := FindProcess(p.PID)
	return ok && now == p
}

// ThisProcess returns the running program's own process.
func ThisProcess() Process {
	self, _ := FindProcess(os.Getpid())
	return self
}
