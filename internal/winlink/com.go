//go:build windows

package winlink

import (
	"runtime"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// The places of the methods in the tables of IUnknown, IShellLinkW and IPersistFile.
const (
	queryInterface, release = 0, 2

	getPath, setPath                         = 3, 20
	getDescription, setDescription           = 6, 7
	getWorkingDirectory, setWorkingDirectory = 8, 9
	getArguments, setArguments               = 10, 11
	getIconLocation, setIconLocation         = 16, 17

	load, save = 5, 6
)

// object is a COM interface.
type object struct{ methods *[setPath + 1]uintptr }

//go:uintptrescapes
func (o *object) call(method int, args ...uintptr) error {
	result, _, _ := syscall.SyscallN(o.methods[method], append([]uintptr{uintptr(unsafe.Pointer(o))}, args...)...)
	return failure(result)
}

// failure reads an HRESULT, which may hold an ordinary error code.
func failure(result uintptr) error {
	const fromWin32 = 0x8007
	switch code := uint32(result); {
	case int32(code) >= 0:
		return nil
	case code>>16 == fromWin32:
		return windows.Errno(code & 0xffff)
	default:
		return windows.Errno(code)
	}
}

// set calls a method that takes a text, and perhaps a number.
func (o *object) set(method int, text string, number int) error {
	wide, err := windows.UTF16PtrFromString(text)
	if err != nil {
		return err
	}
	return o.call(method, uintptr(unsafe.Pointer(wide)), uintptr(number))
}

// get calls a method that fills a buffer, and perhaps a number. A text that is not set is "".
func (o *object) get(method int, number *int32) string {
	buffer := make([]uint16, windows.MAX_LONG_PATH)
	_ = o.call(method, uintptr(unsafe.Pointer(&buffer[0])), uintptr(len(buffer)), uintptr(unsafe.Pointer(number)), 0)
	return windows.UTF16ToString(buffer)
}

// shellGUID returns one of the identifiers that differ only in their first part.
func shellGUID(first uint32) *windows.GUID {
	return &windows.GUID{Data1: first, Data4: [8]byte{0: 0xc0, 7: 0x46}}
}

// withShellLink lends use an empty shortcut, as its IShellLinkW and its IPersistFile.
func withShellLink(use func(link, file *object) error) error {
	const classShellLink, iShellLinkW, iPersistFile = 0x21401, 0x214f9, 0x10b
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := windows.CoInitializeEx(0, windows.COINIT_APARTMENTTHREADED); err != nil {
		return err
	}
	defer windows.CoUninitialize()
	var link, file *object
	result, _, _ := windows.NewLazySystemDLL("ole32.dll").NewProc("CoCreateInstance").Call(uintptr(unsafe.Pointer(shellGUID(classShellLink))), 0,
		windows.CLSCTX_INPROC_SERVER, uintptr(unsafe.Pointer(shellGUID(iShellLinkW))), uintptr(unsafe.Pointer(&link)))
	if err := failure(result); err != nil {
		return err
	}
	defer link.call(release) //nolint:errcheck // it returns a count
	if err := link.call(queryInterface, uintptr(unsafe.Pointer(shellGUID(iPersistFile))), uintptr(unsafe.Pointer(&file))); err != nil {
		return err
	}
	defer file.call(release) //nolint:errcheck // it returns a count
	return use(link, file)
}
