//go:build windows

// Package wincall calls the functions of Windows that package windows lacks.
package wincall

import (
	"fmt"
	"reflect"
	"runtime"
	"strings"

	"golang.org/x/sys/windows"
)

// invoke calls a function of a system library with numbers, pointers and texts. Nil and "" are NULL.
func invoke(library, name string, args ...any) (result uintptr, lastError, err error) {
	var pinned runtime.Pinner
	defer pinned.Unpin()
	words := make([]uintptr, len(args))
	for i, arg := range args {
		if text, ok := arg.(string); ok && text != "" {
			if arg, err = windows.UTF16PtrFromString(text); err != nil {
				return 0, nil, fmt.Errorf("a name or password for Windows cannot hold a NUL: %w", err)
			}
		}
		switch v := reflect.ValueOf(arg); {
		case v.CanInt():
			words[i] = uintptr(v.Int())
		case v.CanUint():
			words[i] = uintptr(v.Uint())
		case v.Kind() == reflect.Pointer:
			pinned.Pin(arg)
			words[i] = v.Pointer()
		}
	}
	function := windows.NewLazySystemDLL(library).NewProc(name)
	if err := function.Find(); err != nil {
		return 0, nil, err
	}
	result, _, lastError = function.Call(words...)
	return result, lastError, nil
}

// Net calls a function of netapi32.dll.
func Net(name string, args ...any) error {
	status, _, err := invoke("netapi32.dll", name, args...)
	if err != nil {
		return err
	}
	return NetError(status)
}

// Bool calls a function that returns zero on failure.
func Bool(library, name string, args ...any) error {
	ok, lastError, err := invoke(library, name, args...)
	if err == nil && uint32(ok) == 0 {
		return lastError
	}
	return err
}

// NetStatus is a failure of one of netapi32's functions. The system has no texts for the codes that are theirs alone.
type NetStatus uint32

// NetError turns what such a function returns into an error, or nil.
func NetError(status uintptr) error {
	const first, last = 2100, 2999 // NERR_BASE and MAX_NERR
	switch code := uint32(status); {
	case code == 0:
		return nil
	case code < first || code > last:
		return windows.Errno(code)
	}
	return NetStatus(status)
}

func (s NetStatus) Error() string {
	if texts, err := windows.LoadLibraryEx("netmsg.dll", 0, windows.LOAD_LIBRARY_AS_DATAFILE|windows.LOAD_LIBRARY_SEARCH_SYSTEM32); err == nil {
		defer windows.FreeLibrary(texts) //nolint:errcheck // it was only read
		text := make([]uint16, 512)
		n, err := windows.FormatMessage(windows.FORMAT_MESSAGE_FROM_HMODULE|windows.FORMAT_MESSAGE_IGNORE_INSERTS, uintptr(texts), uint32(s), 0, text, nil)
		if err == nil {
			return strings.TrimSpace(windows.UTF16ToString(text[:n]))
		}
	}
	return fmt.Sprintf("error %d (see NET HELPMSG %[1]d)", uint32(s))
}
