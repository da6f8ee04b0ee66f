//go:build unix && !linux

package pybridge

import "syscall"

func childAttributes() *syscall.SysProcAttr { return nil }
