//go:build unix

package host

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
)

const noFollow = syscall.O_NOFOLLOW

// OwnerOf returns who owns a file that os.Stat has described.
func OwnerOf(info fs.FileInfo) Ownership {
	stat, ok := info.Sys().(*syscall.Stat_t)
	if !ok {
		return Ownership{-1, -1}
	}
	return Ownership{int(stat.Uid), int(stat.Gid)}
}

func tryLock(file *os.File) error {
	err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return ErrLocked
	}
	return err
}

// unlock does not leave it to close, since a child between fork and exec shares the descriptor.
func unlock(file *os.File) { _ = syscall.Flock(int(file.Fd()), syscall.LOCK_UN) }
