package host

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unsafe"

	"golang.org/x/sys/windows"
)

// InUse explains an error that comes of another program having the file open, and gives "" for any other.
// Windows reports most of those as a plain denial.
func InUse(err error) string {
	if !errors.Is(err, windows.ERROR_ACCESS_DENIED) && !errors.Is(err, windows.ERROR_SHARING_VIOLATION) &&
		!errors.Is(err, windows.ERROR_LOCK_VIOLATION) && !errors.Is(err, windows.ERROR_USER_MAPPED_FILE) {
		return ""
	}
	var paths []string
	if onPath, ok := errors.AsType[*fs.PathError](err); ok {
		paths = []string{onPath.Path}
	} else if onPair, ok := errors.AsType[*os.LinkError](err); ok {
		paths = []string{onPair.New, onPair.Old}
	}
	for _, path := range paths {
		if !openElsewhere(path) {
			continue
		}
		if names := holders(path); len(names) > 0 {
			return "the file is in use by " + strings.Join(names, ", ")
		}
		return "the file is in use by another process"
	}
	return ""
}

func openHandle(path string, access, share uint32) (windows.Handle, error) {
	name, err := windows.UTF16PtrFromString(LongPath(path))
	if err != nil {
		return 0, err
	}
	return windows.CreateFile(name, access, share, nil, windows.OPEN_EXISTING, windows.FILE_FLAG_BACKUP_SEMANTICS, 0)
}

// openElsewhere also asks for writing, since nothing else is refused for a program that runs.
func openElsewhere(path string) bool {
	for _, access := range []uint32{windows.DELETE, windows.FILE_WRITE_DATA} {
		if handle, err := openHandle(path, access, 0); err == nil {
			_ = windows.CloseHandle(handle)
		} else if errors.Is(err, windows.ERROR_SHARING_VIOLATION) {
			return true
		}
	}
	return false
}

// holders names the processes that have a file open, as far as Windows tells.
func holders(path string) []string {
	handle, err := openHandle(path, windows.FILE_READ_ATTRIBUTES, windows.FILE_SHARE_READ|windows.FILE_SHARE_WRITE|windows.FILE_SHARE_DELETE)
	if err != nil {
		return nil
	}
	defer windows.CloseHandle(handle) //nolint:errcheck // nothing was written
	const fileProcessIdsUsingFileInformation = 47
	var found struct {
		count uint32
		pids  [64]uintptr
	}
	var status windows.IO_STATUS_BLOCK
	if windows.NtQueryInformationFile(handle, &status, (*byte)(unsafe.Pointer(&found)), uint32(unsafe.Sizeof(found)), fileProcessIdsUsingFileInformation) != nil {
		return nil
	}
	var names []string
	for _, pid := range found.pids[:min(int(found.count), len(found.pids))] {
		if int(pid) != os.Getpid() {
			names = append(names, fmt.Sprintf("%s (pid %d)", programName(uint32(pid)), pid))
		}
	}
	return names
}

func programName(pid uint32) string {
	process, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, pid)
	if err != nil {
		return "a process"
	}
	defer windows.CloseHandle(process) //nolint:errcheck // nothing was written
	name := make([]uint16, windows.MAX_LONG_PATH)
	size := uint32(len(name))
	if windows.QueryFullProcessImageName(process, 0, &name[0], &size) != nil {
		return "a process"
	}
	return filepath.Base(windows.UTF16ToString(name))
}
