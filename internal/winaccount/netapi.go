//go:build windows

package winaccount

import (
	"fmt"
	"reflect"
	"runtime"
	"unsafe"

	"golang.org/x/sys/windows"

	"pinch/internal/wininfo"
)

// netAPI is the Database of netapi32.dll.
type netAPI struct{}

// everything is the MAX_PREFERRED_LENGTH that has a list returned whole.
const everything = uint32(0xffffffff)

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

// netCall calls a function of netapi32.dll.
func netCall(name string, args ...any) error {
	status, _, err := invoke("netapi32.dll", name, args...)
	if err != nil {
		return err
	}
	return wininfo.NetError(status)
}

// boolCall calls a function that returns zero on failure.
func boolCall(library, name string, args ...any) error {
	ok, lastError, err := invoke(library, name, args...)
	if err == nil && uint32(ok) == 0 {
		return lastError
	}
	return err
}

func free[T any](buffer *T) { _ = windows.NetApiBufferFree((*byte)(unsafe.Pointer(buffer))) }

// list calls a function whose last arguments are a buffer, its length, two counts and perhaps a handle to resume with.
func list[T any](name string, text func(T) string, args ...any) ([]string, error) {
	var buffer *T
	var count, total uint32
	if err := netCall(name, append(args, &buffer, everything, &count, &total, nil)...); err != nil || buffer == nil {
		return nil, err
	}
	defer free(buffer)
	var texts []string
	for _, entry := range unsafe.Slice(buffer, count) {
		texts = append(texts, text(entry))
	}
	return texts, nil
}
