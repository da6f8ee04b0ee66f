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

func createNamed(path string, perm fs.FileMode) (*os.File, error) {
	return os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, perm)
}

func replace(from, to string) error { return os.Rename(from, to) }

// installNew fails if the name is taken.
func installNew(from, to string) error { return os.Link(from, to) }

// Remove is os.Remove, for a file that another process may be reading.
func Remove(path string) error { return os.Remove(path) }

func makePrivate(dir string) error { return os.MkdirAll(dir, 0o700) }

func tryLock(file *os.File) error {
	err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return ErrLocked
	}
	return err
}

// unlock does not leave it to close, since a child between fork and exec shares the descriptor.
func unlock(file *os.File) { _ = syscall.Flock(int(file.Fd()), syscall.LOCK_UN) }
