package host

import (
	"os"
	"os/exec"
	"syscall"
)

// Self returns a command that runs this program as "pinch ARGS", apart from our terminal and process group.
// It is this very version, even if an upgrade has replaced the file since.
func Self(args ...string) (*exec.Cmd, error) {
	return &exec.Cmd{
		Path:        "/proc/self/exe",
		Args:        append([]string{"pinch"}, args...),
		SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}, nil
}

// NameProcess sets the name that ps and top show, which after Self would be "exe".
func NameProcess(name string) {
	_ = os.WriteFile("/proc/self/comm", []byte(name), 0) // only a label
}
