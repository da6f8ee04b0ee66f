package host

import (
	"errors"
	"fmt"
	"strconv"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// treeName is the name of the job object of a process that has called LeadTree.
func treeName(p Process) *uint16 {
	return windows.StringToUTF16Ptr(fmt.Sprintf(`Global\pinch-job-%d-%s`, p.PID, p.Start))
}

// LeadTree puts this process and all that it starts in a job object, which SignalTree can end from any other process.
// Its name lasts as long as we keep it open, which is for good.
func LeadTree() error {
	attributes, err := PrivateAttributes()
	if err != nil {
		return err
	}
	job, err := newJob(attributes, treeName(ThisProcess()))
	if err != nil {
		return err
	}
	if err := windows.AssignProcessToJobObject(job, windows.CurrentProcess()); err != nil {
		return errors.Join(err, windows.CloseHandle(job))
	}
	return nil
}

// SignalTree ends a process and all its descendants at once, with the signal as their exit code.
// Windows has no other signals than those that end a process.
func SignalTree(pid int, signal syscall.Signal) error {
	if signal != syscall.SIGTERM && signal != syscall.SIGKILL && signal != syscall.SIGINT {
		return fmt.Errorf("Windows has no signal %d", int(signal))
	}
	root, ok := FindProcess(pid)
	if !ok {
		return syscall.ESRCH
	}
	if endJob(root, uint32(signal)) {
		return nil
	}
	rest := descendants(root)
	if err := terminate(root, uint32(signal)); err != nil {
		return err
	}
	for _, process := range rest {
		_ = terminate(process, uint32(signal)) // it may have ended since
	}
	return nil
}

// endJob reports whether the process leads a job object, which has now been ended.
func endJob(leader Process, code uint32) bool {
	const jobObjectTerminate = 0x0008
	open := windows.NewLazySystemDLL("kernel32.dll").NewProc("OpenJobObjectW")
	job, _, _ := open.Call(jobObjectTerminate, 0, uintptr(unsafe.Pointer(treeName(leader))))
	if job == 0 {
		return false
	}
	defer func() { _ = windows.CloseHandle(windows.Handle(job)) }()
	err := windows.TerminateJobObject(windows.Handle(job), code)
	_ = terminate(leader, code) // in case it has yet to join
	return err == nil
}

func terminate(p Process, code uint32) error {
	process, err := windows.OpenProcess(windows.PROCESS_TERMINATE, false, uint32(p.PID))
	if err != nil {
		return err
	}
	defer func() { _ = windows.CloseHandle(process) }()
	if !p.Alive() { // while the handle is open, the pid cannot pass to another
		return syscall.ESRCH
	}
	return windows.TerminateProcess(process, code)
}

// descendants passes over a child that is older than its parent, which has only inherited the true parent's pid.
func descendants(root Process) []Process {
	children := childrenByParent()
	began := func(p Process) int64 {
		nanoseconds, _ := strconv.ParseInt(p.Start, 10, 64)
		return nanoseconds
	}
	tree := []Process{root}
	for i := 0; i < len(tree); i++ {
		for _, pid := range children[tree[i].PID] {
			if child, ok := FindProcess(pid); ok && began(child) >= began(tree[i]) {
				tree = append(tree, child)
			}
		}
		delete(children, tree[i].PID)
	}
	return tree[1:]
}

func childrenByParent() map[int][]int {
	children := map[int][]int{}
	snapshot, err := windows.CreateToolhelp32Snapshot(windows.TH32CS_SNAPPROCESS, 0)
	if err != nil {
		return children
	}
	defer func() { _ = windows.CloseHandle(snapshot) }()
	entry := windows.ProcessEntry32{Size: uint32(unsafe.Sizeof(windows.ProcessEntry32{}))}
	for err := windows.Process32First(snapshot, &entry); err == nil; err = windows.Process32Next(snapshot, &entry) {
		children[int(entry.ParentProcessID)] = append(children[int(entry.ParentProcessID)], int(entry.ProcessID))
	}
	return children
}
