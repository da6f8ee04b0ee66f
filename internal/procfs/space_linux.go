package procfs

import (
	"io/fs"

	"golang.org/x/sys/unix"
)

// SpaceAt measures the file system that holds path.
func SpaceAt(path string) (Space, error) {
	var stat unix.Statfs_t
	if err := unix.Statfs(path, &stat); err != nil {
		return Space{}, &fs.PathError{Op: "statfs", Path: path, Err: err}
	}
	bytes := func(blocks uint64) int64 { return int64(blocks * uint64(stat.Frsize)) }
	return Space{Total: bytes(stat.Blocks), Free: bytes(stat.Bfree), Available: bytes(stat.Bavail)}, nil
}
