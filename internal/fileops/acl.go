package fileops

import (
	"runtime"

	"pinch/internal/value"
)

// OnWindows says that files have an ACL, and no group or mode.
const OnWindows = runtime.GOOS == "windows"

// ACL holds the arguments that have no effect on other systems than Windows.
type ACL struct {
	WindowsACL
	Inheritance *bool
	Reset       bool
}

// WindowsACL is the part of an ACL that all of Salt's signatures share.
type WindowsACL struct {
	WinOwner string      `salt:"win_owner,default=None"`
	Grant    value.Value `salt:"win_perms,default=None"`
	Deny     value.Value `salt:"win_deny_perms,default=None"`
}
