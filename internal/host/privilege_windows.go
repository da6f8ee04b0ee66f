package host

import (
	"path/filepath"
	"runtime"
	"strings"

	"golang.org/x/sys/windows"
)

// WithPrivileges calls fn on a thread of its own, on which those of the privileges that this process holds are enabled.
func WithPrivileges(names []string, fn func() error) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := windows.ImpersonateSelf(windows.SecurityImpersonation); err != nil {
		return err
	}
	defer windows.RevertToSelf() //nolint:errcheck // it cannot fail after ImpersonateSelf
	var token windows.Token
	if err := windows.OpenThreadToken(windows.CurrentThread(), windows.TOKEN_ADJUST_PRIVILEGES, false, &token); err != nil {
		return err
	}
	defer token.Close()
	enablePrivileges(token, names...)
	return fn()
}

// enablePrivileges passes over a privilege that the token lacks: the call that needs it says so.
func enablePrivileges(token windows.Token, names ...string) {
	for _, name := range names {
		wanted := windows.Tokenprivileges{PrivilegeCount: 1}
		wanted.Privileges[0].Attributes = windows.SE_PRIVILEGE_ENABLED
		if windows.LookupPrivilegeValue(nil, windows.StringToUTF16Ptr(name), &wanted.Privileges[0].Luid) == nil {
			_ = windows.AdjustTokenPrivileges(token, false, &wanted, 0, nil, nil)
		}
	}
}

// LongPath returns a form of the path that system calls accept even if it is longer than 260 characters.
func LongPath(path string) string {
	const longestFolder = 248
	full, err := filepath.Abs(path)
	switch {
	case err != nil || len(full) < longestFolder || strings.HasPrefix(full, `\\?\`):
		return path
	case strings.HasPrefix(full, `\\`):
		return `\\?\UNC` + full[1:]
	}
	return `\\?\` + full
}
