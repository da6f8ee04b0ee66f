package doctor

import (
	"errors"

	"golang.org/x/sys/unix"
)

// roomIn returns the bytes that this user can still write in a folder.
func roomIn(dir string) (uint64, error) {
	var stat unix.Statfs_t
	switch err := unix.Statfs(dir+"/.", &stat); {
	case err != nil:
		return 0, err
	case stat.Flags&unix.ST_RDONLY != 0:
		return 0, unix.EROFS
	case stat.Files > 0 && stat.Ffree == 0:
		return 0, errors.New("its file system is out of inodes")
	case unix.Geteuid() == 0:
		return stat.Bfree * uint64(stat.Frsize), nil
	}
	return stat.Bavail * uint64(stat.Frsize), nil
}

// clockIsAdrift only reads: a Timex without modes sets nothing.
func clockIsAdrift() bool {
	var state unix.Timex
	_, err := unix.Adjtimex(&state)
	return err == nil && state.Status&unix.STA_UNSYNC != 0
}
