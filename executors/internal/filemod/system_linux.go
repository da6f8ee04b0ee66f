package filemod

import (
	"golang.org/x/sys/unix"

	"pinch/internal/module"
	"pinch/internal/value"
)

func mayAccess(path string, bits uint32) bool { return unix.Access(path, bits) == nil }

func fileSystemStats(path string) (value.Value, error) {
	const flagsAreValid = 0x20 // the kernel's ST_VALID, which statvfs(3) hides
	var s unix.Statfs_t
	if err := unix.Statfs(path, &s); err != nil {
		return nil, module.Errorf("Could not statvfs '%s'", path)
	}
	return value.DictOf("f_bavail", s.Bavail, "f_bfree", s.Bfree, "f_blocks", s.Blocks, "f_bsize", s.Bsize, "f_favail", s.Ffree,
		"f_ffree", s.Ffree, "f_files", s.Files, "f_flag", s.Flags&^flagsAreValid, "f_frsize", s.Frsize, "f_namemax", s.Namelen), nil
}

func forPlatform(all []module.Func) []module.Func { return all }
