package host

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"strings"
	"syscall"

	"golang.org/x/sys/windows"
)

const errNoProgram = syscall.ERROR_FILE_NOT_FOUND

func sameEnvName(a, b string) bool { return strings.EqualFold(a, b) }

func processAttributes(_ context.Context, userName, groupName string) (*syscall.SysProcAttr, []string, error) {
	if userName != "" || groupName != "" {
		return nil, nil, errors.New("running a command as another user or group is not supported on Windows")
	}
	return &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW}, nil, nil
}

func detach(cmd *exec.Cmd) { cmd.SysProcAttr.CreationFlags |= windows.CREATE_NEW_PROCESS_GROUP }

// processGroup is a command with its children, held in a job object.
type processGroup struct {
	job    windows.Handle
	leader *os.Process
}

// startGroup ignores the umask, which Windows lacks.
func startGroup(cmd *exec.Cmd, _ *int) (processGroup, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return processGroup{}, err
	}
	group := processGroup{job: job}
	if err := cmd.Start(); err != nil {
		group.release()
		return processGroup{}, err
	}
	group.leader = cmd.Process
	// This fails if the command has already exited; end then still has the leader to go by.
	_ = cmd.Process.WithHandle(func(handle uintptr) { _ = windows.AssignProcessToJobObject(job, windows.Handle(handle)) })
	return group, nil
}

func (g processGroup) end() {
	_ = windows.TerminateJobObject(g.job, 1)
	_ = g.leader.Kill()
}

func (g processGroup) release() { _ = windows.CloseHandle(g.job) }

func exitCode(state *os.ProcessState) int { return state.ExitCode() }
