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

func exitCode(state *os.ProcessState) int { return state.ExitCode() }
