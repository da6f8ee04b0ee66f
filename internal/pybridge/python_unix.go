//go:build unix

package pybridge

import "syscall"

// onedirPython is the interpreter in Salt's own packages.
func onedirPython() string { return "/opt/saltstack/salt/bin/python3" }

func hostPython() string { return defaultInterpreter }

func childAttributes() *syscall.SysProcAttr { return nil }
