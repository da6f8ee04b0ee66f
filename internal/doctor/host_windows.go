package doctor

import "golang.org/x/sys/windows"

// roomIn returns the bytes that this user can still write in a folder.
func roomIn(dir string) (free uint64, err error) {
	path, err := windows.UTF16PtrFromString(dir)
	if err == nil {
		err = windows.GetDiskFreeSpaceEx(path, &free, nil, nil)
	}
	return free, err
}

func clockIsAdrift() bool { return false }
