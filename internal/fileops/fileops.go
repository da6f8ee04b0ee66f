// Package fileops is the logic that Salt's file functions and states share, and that other modules need too:
// ownership and modes, folders, copies, backups, source hashes and the bringing of a file to its wanted content.
package fileops

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"syscall"

	"pinch/internal/module"
	"pinch/internal/value"
)

// ErrorText is module.OSErrorText that also names both paths of a failed link or rename, as Python does.
func ErrorText(err error) string {
	text := module.OSErrorText(err)
	if link, ok := errors.AsType[*os.LinkError](err); ok {
		return fmt.Sprintf("%s: %s -> %s", text, value.Repr(value.Str(link.Old)), value.Repr(value.Str(link.New)))
	}
	return text
}

// Worded gives an error of the system Python's words, and leaves nil and other errors as they are.
func Worded(err error) error {
	_, fromSystem := errors.AsType[syscall.Errno](err)
	if _, worded := errors.AsType[*module.Error](err); worded || !fromSystem {
		return err
	}
	return module.Errorf("%s", ErrorText(err))
}

// Stat is os.Stat or os.Lstat. A broken link is described itself, even if links are to be followed.
func Stat(path string, followSymlinks bool) (fs.FileInfo, error) {
	if followSymlinks {
		if info, err := os.Stat(path); err == nil {
			return info, nil
		}
	}
	return os.Lstat(path)
}

// IsLink reports whether info describes a symbolic link.
func IsLink(info fs.FileInfo) bool { return info.Mode()&fs.ModeSymlink != 0 }

// TypeLetter returns the letter that find(1) has for the type of a file.
func TypeLetter(mode fs.FileMode) string {
	switch mode.Type() {
	case fs.ModeDir:
		return "d"
	case fs.ModeSymlink:
		return "l"
	case fs.ModeNamedPipe:
		return "p"
	case fs.ModeSocket:
		return "s"
	case fs.ModeDevice:
		return "b"
	case fs.ModeDevice | fs.ModeCharDevice:
		return "c"
	}
	return "f"
}
