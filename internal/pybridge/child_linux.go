package pybridge

import "syscall"

// childAttributes has the kernel end a child with Pinch, even one that is too busy to see its input close.
func childAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }
