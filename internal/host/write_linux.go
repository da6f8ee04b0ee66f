package host

import (
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// openUnnamed returns nil where the file system lacks O_TMPFILE, or /proc is not there to link the file through.
func openUnnamed(dir string, perm fs.FileMode) *os.File {
	file, err := os.OpenFile(dir, os.O_RDWR|unix.O_TMPFILE, perm)
	if err != nil {
		return nil
	}
	if _, err := os.Lstat(descriptorPath(file)); err != nil {
		file.Close()
		return nil
	}
	return file
}

func descriptorPath(file *os.File) string { return "/proc/self/fd/" + strconv.Itoa(int(file.Fd())) }

func linkUnnamed(file *os.File, path string) error {
	return unix.Linkat(unix.AT_FDCWD, descriptorPath(file), unix.AT_FDCWD, path, unix.AT_SYMLINK_FOLLOW)
}

// reserve makes sure that size bytes will fit at offset, on the file systems that can promise it.
func reserve(file *os.File, offset, size int64) error {
	err := unix.Fallocate(int(file.Fd()), unix.FALLOC_FL_KEEP_SIZE, offset, size)
	if errors.Is(err, unix.ENOSPC) || errors.Is(err, unix.EDQUOT) {
		return err
	}
	return nil
}

const aclAttribute = "system.posix_acl_access"

// copyAttributes gives a file the extended attributes of another, which include its ACL and SELinux label.
// The ACL grants nothing until the mode is set.
func copyAttributes(from string, to *os.File) error {
	names, err := readSized(func(buf []byte) (int, error) { return unix.Llistxattr(from, buf) })
	if err != nil {
		return unlessOutOfReach(err)
	}
	fd := int(to.Fd())
	_ = unix.Fremovexattr(fd, aclAttribute) // the folder's default ACL, which the old file may not have had
	for name := range strings.SplitSeq(string(names), "\x00") {
		switch name {
		case "", "security.capability", "security.ima", "security.evm":
			continue // these vouch for the old content, and would not survive a plain write either
		}
		data, err := readSized(func(buf []byte) (int, error) { return unix.Lgetxattr(from, name, buf) })
		if err == nil {
			if name == aclAttribute {
				closeACL(data)
			}
			err = unix.Fsetxattr(fd, name, data, 0)
		}
		// Without its ACL, the file's group would get all that the mask allows.
		if err != nil && (name == aclAttribute || unlessOutOfReach(err) != nil) {
			return err
		}
	}
	return nil
}

// unlessOutOfReach passes over an attribute that is gone, or that this user or file system cannot handle.
func unlessOutOfReach(err error) error {
	if errors.Is(err, errors.ErrUnsupported) || errors.Is(err, fs.ErrPermission) ||
		errors.Is(err, fs.ErrNotExist) || errors.Is(err, unix.ENODATA) {
		return nil
	}
	return err
}

// closeACL empties the two entries that chmod sets again.
func closeACL(acl []byte) {
	const headerSize, entrySize, maskTag, otherTag = 4, 8, 0x10, 0x20
	for at := headerSize; at+entrySize <= len(acl); at += entrySize {
		if tag := binary.LittleEndian.Uint16(acl[at:]); tag == maskTag || tag == otherTag {
			binary.LittleEndian.PutUint16(acl[at+2:], 0)
		}
	}
}

// readSized makes a call that tells its size when it is given no buffer.
func readSized(read func([]byte) (int, error)) ([]byte, error) {
	for {
		size, err := read(nil)
		if err != nil || size == 0 {
			return nil, err
		}
		buf := make([]byte, size)
		if size, err = read(buf); err == nil {
			return buf[:size], nil
		} else if !errors.Is(err, unix.ERANGE) {
			return nil, err
		}
	}
}
