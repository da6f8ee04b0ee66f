package host

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"unsafe"

	"golang.org/x/sys/windows"
)

// processGroup is a command with its children, held in a job object.
type processGroup struct {
	job    windows.Handle
	leader *os.Process
}

// newJob lets go of a child that asks to leave, as installers and Pinch's own upgrade do. Closing the job ends nothing.
func newJob(attributes *windows.SecurityAttributes, name *uint16) (windows.Handle, error) {
	job, err := windows.CreateJobObject(attributes, name)
	if err != nil {
		return 0, fmt.Errorf("creating a job object: %w", err)
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_BREAKAWAY_OK
	if _, err := windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits))); err != nil {
		return 0, errors.Join(fmt.Errorf("setting up a job object: %w", err), windows.CloseHandle(job))
	}
	return job, nil
}

// startGroup holds the command still until it is in the job, so that no child of it is missed.
// It ignores the umask, which Windows lacks.
func startGroup(cmd *exec.Cmd, _ *int) (processGroup, error) {
	job, err := newJob(nil, nil)
	if err != nil {
		return processGroup{}, err
	}
	group := processGroup{job: job}
	cmd.SysProcAttr.CreationFlags |= windows.CREATE_SUSPENDED
	if err := cmd.Start(); err != nil {
		group.release()
		return processGroup{}, err
	}
	group.leader = cmd.Process
	var resumeErr error
	err = cmd.Process.WithHandle(func(process uintptr) {
		// Some sandboxes allow no further job. Then end still has the leader to go by.
		_ = windows.AssignProcessToJobObject(job, windows.Handle(process))
		resumeErr = resume(process)
	})
	if err = errors.Join(err, resumeErr); err != nil {
		group.end()
		group.release()
		_ = cmd.Wait() // only to free it
		return processGroup{}, err
	}
	return group, nil
}

// resume goes by the process, since os/exec does not keep the handle of its thread.
func resume(process uintptr) error {
	if status, _, _ := windows.NewLazySystemDLL("ntdll.dll").NewProc("NtResumeProcess").Call(process); status != 0 {
		return fmt.Errorf("resuming the new process: %w", windows.NTStatus(status))
	}
	return nil
}

func (g processGroup) end() {
	_ = windows.TerminateJobObject(g.job, 1)
	_ = g.leader.Kill()
}

func (g processGroup) release() { _ = windows.CloseHandle(g.job) }
