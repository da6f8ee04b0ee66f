package fileops

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

// InodeOf returns the rest of what os.Stat has found. As in Python, Changed is when the file was made, and the
// mode is made up from the file's type, name and read-only mark.
func InodeOf(info fs.FileInfo) Inode {
	inode := Inode{Links: 1, Mode: syscall.S_IFREG | uint32(info.Mode().Perm()), Accessed: info.ModTime(), Changed: info.ModTime()}
	switch {
	case IsLink(info):
		inode.Mode = inode.Mode&^syscall.S_IFMT | syscall.S_IFLNK
	case info.IsDir():
		inode.Mode = inode.Mode&^syscall.S_IFMT | syscall.S_IFDIR
	case slices.Contains([]string{".exe", ".com", ".bat", ".cmd"}, strings.ToLower(filepath.Ext(info.Name()))):
		inode.Mode |= 0o111
	}
	if data, ok := info.Sys().(*syscall.Win32FileAttributeData); ok {
		inode.Accessed, inode.Changed = time.Unix(0, data.LastAccessTime.Nanoseconds()), time.Unix(0, data.CreationTime.Nanoseconds())
	}
	return inode
}

// MakeNode fails, since Windows has no such files.
func MakeNode(string, string, int, int) error {
	return errors.New("device nodes are not supported on Windows")
}
