package host

import (
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/windows"
)

// Self returns a command that runs this program as "pinch ARGS", apart from our console and process group.
func Self(args ...string) (*exec.Cmd, error) {
	path, err := os.Executable()
	return &exec.Cmd{
		Path:        path,
		Args:        append([]string{"pinch"}, args...),
		SysProcAttr: &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP | windows.DETACHED_PROCESS},
	}, err
}

// NameProcess does nothing on Windows, where a process is named after its file.
func NameProcess(string) {}
