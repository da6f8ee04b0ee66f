//go:build windows

package wininfo

import (
	"cmp"
	"errors"
	"slices"
	"unsafe"

	"golang.org/x/sys/windows"
)

// Process is a process at one moment. The pointers of Raw are not to be followed.
type Process struct {
	PID  int
	Name string
	// Suspended says that none of its threads may run.
	Suspended bool
	Raw       windows.SYSTEM_PROCESS_INFORMATION
}

// thread is SYSTEM_THREAD_INFORMATION, as 64-bit Windows has it.
type thread struct {
	_                 [68]byte
	state, waitReason uint32
	_                 uint32
}

// Processes lists all processes by pid.
func Processes() ([]Process, error) {
	var buffer []byte
	for size := uint32(256 << 10); ; size = 2 * max(size, uint32(len(buffer))) {
		buffer = make([]byte, size)
		err := windows.NtQuerySystemInformation(windows.SystemProcessInformation, unsafe.Pointer(&buffer[0]), size, &size)
		if err == nil {
			break
		} else if !errors.Is(err, windows.STATUS_INFO_LENGTH_MISMATCH) {
			return nil, err
		}
	}
	var all []Process
	for rest := buffer; ; {
		raw := (*windows.SYSTEM_PROCESS_INFORMATION)(unsafe.Pointer(&rest[0]))
		p := Process{PID: int(raw.UniqueProcessID), Name: cmp.Or(textOf(raw.ImageName), "System Idle Process"), Raw: *raw}
		if raw.NumberOfThreads > 0 {
			const waiting, suspended = 5, 5
			threads := unsafe.Slice((*thread)(unsafe.Pointer(&rest[unsafe.Sizeof(*raw)])), raw.NumberOfThreads)
			p.Suspended = !slices.ContainsFunc(threads, func(t thread) bool { return t.state != waiting || t.waitReason != suspended })
		}
		if all = append(all, p); raw.NextEntryOffset == 0 {
			slices.SortFunc(all, func(a, b Process) int { return a.PID - b.PID })
			return all, nil
		}
		rest = rest[raw.NextEntryOffset:]
	}
}

func textOf(text windows.NTUnicodeString) string {
	if text.Buffer == nil {
		return ""
	}
	return windows.UTF16ToString(unsafe.Slice(text.Buffer, text.Length/2))
}

// FindProcess returns the process that has a pid now.
func FindProcess(pid int) (Process, bool, error) {
	all, err := Processes()
	if i := slices.IndexFunc(all, func(p Process) bool { return p.PID == pid }); i >= 0 {
		return all[i], true, nil
	}
	return Process{}, false, err
}

// CPU returns the seconds that the process has run, in its own code and in the system's.
func (p Process) CPU() (user, system float64) {
	return seconds(p.Raw.UserTime), seconds(p.Raw.KernelTime)
}

// Created returns when it began, in seconds since 1970.
func (p Process) Created() float64 {
	const from1601To1970 = 116444736000000000
	return seconds(max(0, p.Raw.CreateTime-from1601To1970))
}

// ErrGone says that a process has ended, though its pid may be in use again.
var ErrGone = errors.New("the process has ended")

// With opens the process for the length of use.
func (p Process) With(access uint32, use func(windows.Handle) error) error {
	handle, err := windows.OpenProcess(access|windows.PROCESS_QUERY_LIMITED_INFORMATION, false, uint32(p.PID))
	if errors.Is(err, windows.ERROR_INVALID_PARAMETER) && p.PID != 0 {
		return ErrGone
	} else if err != nil {
		return err
	}
	defer windows.CloseHandle(handle) //nolint:errcheck // closing flushes nothing
	var created, unused windows.Filetime
	if err := windows.GetProcessTimes(handle, &created, &unused, &unused, &unused); err != nil {
		return err
	}
	if int64(created.HighDateTime)<<32|int64(created.LowDateTime) != p.Raw.CreateTime {
		return ErrGone
	}
	return use(handle)
}

// Path returns the program's file, or "" if the process is closed to us.
func (p Process) Path() (path string) {
	_ = p.With(0, func(handle windows.Handle) error {
		buffer := make([]uint16, windows.MAX_LONG_PATH)
		size := uint32(len(buffer))
		err := windows.QueryFullProcessImageName(handle, 0, &buffer[0], &size)
		path = windows.UTF16ToString(buffer)
		return err
	})
	return path
}

// CommandLine is "" if the process is closed to us.
func (p Process) CommandLine() (line string) {
	_ = p.With(0, func(handle windows.Handle) error {
		buffer := make([]uint16, windows.MAX_LONG_PATH+16)
		err := windows.NtQueryInformationProcess(handle, windows.ProcessCommandLineInformation, unsafe.Pointer(&buffer[0]), uint32(2*len(buffer)), nil)
		if err == nil {
			line = textOf(*(*windows.NTUnicodeString)(unsafe.Pointer(&buffer[0])))
		} else if errors.Is(err, windows.STATUS_INVALID_INFO_CLASS) || errors.Is(err, windows.STATUS_NOT_IMPLEMENTED) {
			line = p.storedCommandLine()
		}
		return err
	})
	return line
}

// storedCommandLine reads the process's memory, for a system that cannot be asked.
func (p Process) storedCommandLine() (line string) {
	_ = p.With(windows.PROCESS_QUERY_INFORMATION|windows.PROCESS_VM_READ, func(handle windows.Handle) error {
		var basic struct{ _, peb, _, _, _, _ uintptr } // PROCESS_BASIC_INFORMATION
		err := windows.NtQueryInformationProcess(handle, windows.ProcessBasicInformation, unsafe.Pointer(&basic), uint32(unsafe.Sizeof(basic)), nil)
		read := func(address uintptr, into unsafe.Pointer, size uintptr) {
			err = cmp.Or(err, windows.ReadProcessMemory(handle, address, (*byte)(into), size, nil))
		}
		var parameters uintptr
		var stored struct { // UNICODE_STRING
			length  uint16
			address uintptr
		}
		read(basic.peb+unsafe.Offsetof(windows.PEB{}.ProcessParameters), unsafe.Pointer(&parameters), unsafe.Sizeof(parameters))
		read(parameters+unsafe.Offsetof(windows.RTL_USER_PROCESS_PARAMETERS{}.CommandLine), unsafe.Pointer(&stored), unsafe.Sizeof(stored))
		text := make([]uint16, stored.length/2+1)
		if read(stored.address, unsafe.Pointer(&text[0]), uintptr(stored.length)); err == nil {
			line = windows.UTF16ToString(text)
		}
		return err
	})
	return line
}

// Owner returns the user of the process, or "" if it is closed to us.
func (p Process) Owner() (name, domain string) {
	const idle, system = 0, 4
	if p.PID == idle || p.PID == system {
		return "SYSTEM", "NT AUTHORITY"
	}
	_ = p.With(0, func(handle windows.Handle) error {
		var token windows.Token
		if err := windows.OpenProcessToken(handle, windows.TOKEN_QUERY, &token); err != nil {
			return err
		}
		defer token.Close()
		user, err := token.GetTokenUser()
		if err == nil {
			name, domain, _, err = user.User.Sid.LookupAccount("")
		}
		return err
	})
	return name, domain
}
