//go:build !linux

package fileops

import (
	"fmt"
	"io/fs"
	"runtime"
)

// InodeOf returns the rest of what os.Stat has found, as far as this system tells.
func InodeOf(info fs.FileInfo) Inode {
	return Inode{Links: 1, Mode: uint32(info.Mode().Perm()), Accessed: info.ModTime(), Changed: info.ModTime()}
}

// MakeNode fails: only Linux is supported.
func MakeNode(string, string, int, int) error {
	return fmt.Errorf("device nodes are not supported on %s", runtime.GOOS)
}
