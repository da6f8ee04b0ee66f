package host

import (
	"bytes"
	"os"
	"strconv"
	"strings"
	"syscall"
)

// SignalTree signals a process and all its descendants, whatever their process groups.
// The process itself comes first, so that it cannot react to the end of a child by starting another.
func SignalTree(pid int, signal syscall.Signal) error {
	if pid <= 0 {
		return syscall.ESRCH // to kill(2) these mean whole groups
	}
	children := childrenByParent()
	if err := syscall.Kill(pid, signal); err != nil {
		return err
	}
	for waiting := children[pid]; len(waiting) > 0; waiting = waiting[1:] {
		_ = syscall.Kill(waiting[0], signal) // it may have ended since
		waiting = append(waiting, children[waiting[0]]...)
		delete(children, waiting[0])
	}
	return nil
}

// LeadTree does nothing on Linux, where SignalTree follows each process's parent.
func LeadTree() error { return nil }

func childrenByParent() map[int][]int {
	children := map[int][]int{}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		const parentField = 1
		if fields := statFields(pid); len(fields) > parentField {
			parent, _ := strconv.Atoi(fields[parentField])
			children[parent] = append(children[parent], pid)
		}
	}
	return children
}

// statFields returns the fields of /proc/PID/stat from after the program's name, which may hold anything.
func statFields(pid int) []string {
	stat, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	return strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
}
