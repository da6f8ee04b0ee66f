package fileops

import (
	"io/fs"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// InodeOf returns the rest of what os.Stat has found.
func InodeOf(info fs.FileInfo) Inode {
	s := info.Sys().(*syscall.Stat_t)
	return Inode{
		Number: s.Ino, Mode: s.Mode, Major: unix.Major(s.Rdev), Minor: unix.Minor(s.Rdev),
		Links:    uint64(s.Nlink), //nolint:unconvert // it has 32 bits on arm64
		Accessed: time.Unix(s.Atim.Unix()), Changed: time.Unix(s.Ctim.Unix()),
	}
}

// MakeNode makes a character device ("c"), a block device ("b") or a named pipe ("p"), open to its owner alone.
func MakeNode(path, kind string, major, minor int) error {
	mode := uint32(unix.S_IFIFO)
	switch kind {
	case "c":
		mode = unix.S_IFCHR
	case "b":
		mode = unix.S_IFBLK
	}
	if err := unix.Mknod(path, mode|0o600, int(unix.Mkdev(uint32(major), uint32(minor)))); err != nil {
		return &fs.PathError{Op: "mknod", Path: path, Err: err}
	}
	return nil
}
