//go:build windows

// Package winreg reads and writes the Windows registry, with hives, types and data named as Salt names them.
package winreg

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"unsafe"

	"golang.org/x/sys/windows"
	"golang.org/x/sys/windows/registry"

	"pinch/internal/module"
)

// Key names a registry key. An error about one that is missing matches fs.ErrNotExist.
type Key struct {
	Hive, Path string
	// View32 chooses the registry that 32-bit programs see.
	View32 bool
}

// Parse reads a name such as HKLM\SOFTWARE\Example.
func Parse(name string, view32 bool) Key {
	hive, path, _ := strings.Cut(name, `\`)
	return Key{Hive: hive, Path: path, View32: view32}
}

func (k Key) String() string { return k.Hive + `\` + k.Path }

// Root returns the handle of the key's hive.
func (k Key) Root() (registry.Key, error) {
	switch k.Hive {
	case "HKEY_LOCAL_MACHINE", "HKLM":
		return registry.LOCAL_MACHINE, nil
	case "HKEY_CURRENT_USER", "HKCU":
		return registry.CURRENT_USER, nil
	case "HKEY_USERS", "HKU":
		return registry.USERS, nil
	case "HKEY_CLASSES_ROOT", "HKCR":
		return registry.CLASSES_ROOT, nil
	case "HKEY_CURRENT_CONFIG", "HKCC":
		return registry.CURRENT_CONFIG, nil
	}
	return 0, module.Errorf("Invalid Hive: %s", k.Hive)
}

func (k Key) view() uint32 {
	if k.View32 {
		return registry.WOW64_32KEY
	}
	return registry.WOW64_64KEY
}

// Open returns a handle with the given rights, for the caller to close.
func (k Key) Open(access uint32) (registry.Key, error) {
	root, err := k.Root()
	if err != nil {
		return 0, err
	}
	handle, err := registry.OpenKey(root, k.Path, access|k.view())
	return handle, k.explain(err)
}

// keyError words a failure to reach a key as Salt does.
type keyError struct {
	key Key
	err error
}

func (e keyError) Unwrap() error { return e.err }

func (e keyError) Error() string {
	switch {
	case errors.Is(e.err, fs.ErrNotExist):
		return "Cannot find key: " + e.key.String()
	case errors.Is(e.err, fs.ErrPermission):
		return "Access is denied: " + e.key.String()
	}
	return fmt.Sprintf("%s: %v", e.key, e.err)
}

func (k Key) explain(err error) error {
	if err == nil {
		return nil
	}
	return keyError{k, err}
}

// Exists reports whether the key is there, even if it may not be read.
func (k Key) Exists() (bool, error) {
	handle, err := k.Open(registry.QUERY_VALUE)
	switch {
	case err == nil:
		return true, handle.Close()
	case errors.Is(err, fs.ErrPermission):
		return true, nil
	case errors.Is(err, fs.ErrNotExist):
		return false, nil
	}
	return false, err
}

// Subkeys returns the names of the keys directly below.
func (k Key) Subkeys() ([]string, error) {
	handle, err := k.Open(registry.ENUMERATE_SUB_KEYS | registry.QUERY_VALUE)
	if err != nil {
		return nil, err
	}
	defer handle.Close()
	names, err := handle.ReadSubKeyNames(0)
	return names, k.explain(err)
}

func advapi(name string) *windows.LazyProc {
	return windows.NewLazySystemDLL("advapi32.dll").NewProc(name)
}

// create opens the key for writing, and makes it first if need be. A volatile key is gone after a reboot.
func (k Key) create(volatile bool) (registry.Key, error) {
	root, err := k.Root()
	if err != nil {
		return 0, err
	}
	path, err := windows.UTF16PtrFromString(k.Path)
	if err != nil {
		return 0, k.explain(err)
	}
	var options uintptr
	if volatile {
		options = 1 // REG_OPTION_VOLATILE
	}
	var handle registry.Key
	status, _, _ := advapi("RegCreateKeyExW").Call(uintptr(root), uintptr(unsafe.Pointer(path)), 0, 0, options,
		uintptr(registry.SET_VALUE|k.view()), 0, uintptr(unsafe.Pointer(&handle)), 0)
	return handle, k.explain(statusError(status))
}

func statusError(status uintptr) error {
	if code := windows.Errno(uint32(status)); code != 0 {
		return code
	}
	return nil
}

// NearRoot reports whether the key is a hive or, outside the current user's, one of the top keys of a hive.
func (k Key) NearRoot() bool {
	depth := len(strings.FieldsFunc(k.Path, func(c rune) bool { return c == '\\' }))
	root, _ := k.Root()
	return depth == 0 || depth == 1 && root != registry.CURRENT_USER
}

// DeleteTree removes the key and all below it, deepest first, and reports on each.
func (k Key) DeleteTree(report func(Key, error)) {
	// Following a link would empty a key elsewhere, so the key itself is opened.
	const openLink = 8 // REG_OPTION_OPEN_LINK
	root, _ := k.Root()
	var handle windows.Handle
	path, err := windows.UTF16PtrFromString(k.Path)
	if err == nil {
		err = windows.RegOpenKeyEx(windows.Handle(root), path, openLink, windows.DELETE|registry.READ|k.view(), &handle)
	}
	if err != nil {
		report(k, err)
		return
	}
	defer registry.Key(handle).Close()
	names, _ := registry.Key(handle).ReadSubKeyNames(0) // what is missed makes the deletion fail
	for _, name := range names {
		Key{k.Hive, strings.TrimRight(k.Path, `\`) + `\` + name, k.View32}.DeleteTree(report)
	}
	status, _, _ := windows.NewLazySystemDLL("ntdll.dll").NewProc("NtDeleteKey").Call(uintptr(handle))
	if code := windows.NTStatus(uint32(status)); code != 0 {
		err = code.Errno()
	}
	report(k, err)
}
