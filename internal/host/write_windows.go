package host

import (
	"errors"
	"io/fs"
	"os"
	"time"

	"golang.org/x/sys/windows"
)

// Only Linux has files without a name, and reserved space.

func openUnnamed(string, fs.FileMode) *os.File { return nil }
func linkUnnamed(*os.File, string) error       { return errors.ErrUnsupported }
func reserve(*os.File, int64, int64) error     { return nil }

// createNamed shares the file with nobody, so that none can open it under its folder's ACL and read it later.
func createNamed(path string, _ fs.FileMode) (*os.File, error) {
	name, err := windows.UTF16PtrFromString(LongPath(path))
	if err != nil {
		return nil, err
	}
	handle, err := windows.CreateFile(name, windows.GENERIC_READ|windows.GENERIC_WRITE, 0, nil, windows.CREATE_NEW, windows.FILE_ATTRIBUTE_NORMAL, 0)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	return os.NewFile(uintptr(handle), path), nil
}

// replace also replaces a file that is marked read-only, as a rename does on Unix.
func replace(from, to string) error {
	info, err := os.Lstat(to)
	readOnly := err == nil && info.Mode().IsRegular() && info.Mode()&0o200 == 0 && os.Chmod(to, 0o666) == nil
	err = Rename(from, to)
	if err != nil && readOnly {
		_ = os.Chmod(to, 0o444) // the rename's error says more
	}
	return err
}

// installNew fails if the name is taken. A hard link would need NTFS, and a right that the file's new ACL may not give us.
func installNew(from, to string) error {
	name, err := windows.UTF16PtrFromString(LongPath(to))
	if err != nil {
		return err
	}
	return whileInUse(func() error { return windows.MoveFileEx(windows.StringToUTF16Ptr(LongPath(from)), name, 0) })
}

// Rename is os.Rename that outlasts a reader or a virus scanner.
func Rename(from, to string) error { return whileInUse(func() error { return os.Rename(from, to) }) }

// Remove is os.Remove that outlasts a reader or a virus scanner, either of which keeps a file from being removed.
func Remove(path string) error { return whileInUse(func() error { return os.Remove(path) }) }

// whileInUse tries again for about two seconds. Windows reports most files that are open elsewhere as denied.
func whileInUse(try func() error) error {
	const longestPause = 1024 * time.Millisecond
	for pause := time.Millisecond; ; pause *= 2 {
		err := try()
		if pause > longestPause || (!errors.Is(err, windows.ERROR_SHARING_VIOLATION) && !errors.Is(err, windows.ERROR_ACCESS_DENIED)) {
			return err
		}
		time.Sleep(pause)
	}
}

// copyAttributes carries over the owner, group and ACL, and the marks that hide a file.
func copyAttributes(from string, to *os.File) error {
	if err := copySecurity(from, to.Name()); err != nil {
		return err
	}
	const kept = windows.FILE_ATTRIBUTE_HIDDEN | windows.FILE_ATTRIBUTE_SYSTEM | windows.FILE_ATTRIBUTE_NOT_CONTENT_INDEXED
	source, err := windows.GetFileAttributes(windows.StringToUTF16Ptr(LongPath(from)))
	if err != nil || source&kept == 0 {
		return err
	}
	name := windows.StringToUTF16Ptr(LongPath(to.Name()))
	present, err := windows.GetFileAttributes(name)
	if err != nil {
		return err
	}
	return windows.SetFileAttributes(name, present|source&kept)
}
