package host

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"
)

// FileLock excludes other processes and goroutines. It ends with its process, and commands do not inherit it.
type FileLock struct{ file *os.File }

// ErrLocked is what TryLock's error matches when someone else holds the lock.
var ErrLocked = errors.New("locked by another process")

// TryLock takes the lock at path without waiting. It makes the file if need be, but not its folder.
// The file stays afterwards: removing it would let two holders lock different files.
func TryLock(path string) (*FileLock, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	if err := tryLock(file); err != nil {
		file.Close()
		return nil, &fs.PathError{Op: "lock", Path: path, Err: err}
	}
	return &FileLock{file}, nil
}

// Lock is TryLock that waits until the lock is free or ctx ends.
func Lock(ctx context.Context, path string) (*FileLock, error) {
	// A blocking flock could not be called off.
	for pause := time.Millisecond; ; pause = min(2*pause, 50*time.Millisecond) {
		lock, err := TryLock(path)
		if !errors.Is(err, ErrLocked) {
			return lock, err
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return nil, fmt.Errorf("waiting for the lock %s: %w", path, context.Cause(ctx))
		}
	}
}

// Unlock frees the lock.
func (l *FileLock) Unlock() {
	unlock(l.file)
	l.file.Close()
}
