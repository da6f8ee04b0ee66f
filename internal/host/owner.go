package host

import (
	"io/fs"
	"os"
)

// Ownership is a file's user and group. Where one is to be set, -1 leaves it as it is.
type Ownership struct{ UID, GID int }

// Owner returns who owns a path.
func Owner(path string, followSymlinks bool) (Ownership, error) {
	stat := os.Lstat
	if followSymlinks {
		stat = os.Stat
	}
	info, err := stat(path)
	if err != nil {
		return Ownership{}, err
	}
	return OwnerOf(info), nil
}

// specialBits pairs the bits of chmod with Go's.
func specialBits() [3][2]fs.FileMode {
	return [3][2]fs.FileMode{{0o4000, fs.ModeSetuid}, {0o2000, fs.ModeSetgid}, {0o1000, fs.ModeSticky}}
}

// FileMode turns the bits of chmod, such as 0o4755, into what package os takes.
func FileMode(bits uint32) fs.FileMode {
	mode := fs.FileMode(bits).Perm()
	for _, pair := range specialBits() {
		if fs.FileMode(bits)&pair[0] != 0 {
			mode |= pair[1]
		}
	}
	return mode
}

// ModeBits is the reverse of FileMode. It leaves out the file's type, and passes the bits of chmod through.
func ModeBits(mode fs.FileMode) uint32 {
	bits := mode & 0o7777
	for _, pair := range specialBits() {
		if mode&pair[1] != 0 {
			bits |= pair[0]
		}
	}
	return uint32(bits)
}
