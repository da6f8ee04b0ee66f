package host

import (
	"os"
	"os/exec"
	"syscall"
)

// Self returns a command that runs this program as "pinch ARGS", apart from our process group.
func Self(args ...string) (*exec.Cmd, error) {
	path, err := os.Executable()
	return &exec.Cmd{
		Path:        path,
		Args:        append([]string{"pinch"}, args...),
		SysProcAttr: &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP},
	}, err
}

// NameProcess does nothing on Windows, where a process is named after its file.
func NameProcess(string) {}
