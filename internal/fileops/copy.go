package fileops

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"pinch/internal/host"
	"pinch/internal/pypath"
)

// CopyFile streams the content of src to dst.
func CopyFile(src, dst string, opts host.WriteOptions) error {
	if info, err := os.Stat(src); err == nil && info.Mode()&fs.ModeNamedPipe != 0 {
		return fmt.Errorf("`%s` is a named pipe", src)
	}
	content, err := os.Open(src)
	if err != nil {
		return err
	}
	defer content.Close()
	return host.WriteFrom(dst, content, opts)
}

// Cloning says how Clone treats links and owners.
type Cloning struct{ KeepLinks, KeepOwner bool }

// Clone copies a file or a whole folder to dst, which must not exist, with its modes, times and extended attributes.
func (c Cloning) Clone(src, dst string) error {
	if pypath.IsDir(src) && pypath.Within(pypath.Real(src), pypath.Real(dst)) {
		return fmt.Errorf("cannot copy the folder '%s' into itself", src)
	}
	return c.clone(src, dst)
}

func (c Cloning) clone(src, dst string) error {
	info, err := Stat(src, !c.KeepLinks)
	switch {
	case err != nil:
		return err
	case IsLink(info):
		err = cloneLink(src, dst)
	case info.IsDir():
		err = c.cloneDir(src, dst)
	case info.Mode().IsRegular():
		err = CopyFile(src, dst, host.WriteOptions{Mode: 0o600, Exclusive: true})
	default:
		err = fmt.Errorf("cannot copy the special file '%s'", src)
	}
	if err == nil && c.KeepOwner && os.Geteuid() == 0 {
		ids := host.OwnerOf(info)
		err = os.Lchown(dst, ids.UID, ids.GID)
	}
	if err != nil || IsLink(info) {
		return err
	}
	if err := host.CopyAttributes(pypath.Real(src), dst); err != nil {
		return err
	}
	owner, err := host.Owner(dst, false)
	if err != nil {
		return err
	}
	if err := os.Chmod(dst, ModeUnder(info, owner)); err != nil {
		return err
	}
	return os.Chtimes(dst, InodeOf(info).Accessed, info.ModTime())
}

func cloneLink(src, dst string) error {
	target, err := os.Readlink(src)
	if err != nil {
		return err
	}
	return os.Symlink(target, dst)
}

func (c Cloning) cloneDir(src, dst string) error {
	entries, err := pypath.ReadDir(src)
	if err != nil {
		return err
	}
	if err := os.Mkdir(dst, 0o700); err != nil {
		return err
	}
	for _, entry := range entries {
		if err := c.clone(pypath.Join(src, entry.Name()), pypath.Join(dst, entry.Name())); err != nil {
			return err
		}
	}
	return nil
}

// parentOf returns the folder that holds path, which may end with a separator.
func parentOf(path string) string { return filepath.Dir(filepath.Clean(path)) }

// Install has build make a file, link or folder beside path, and only then puts it in the place of what is there.
func Install(path string, build func(temp string) error) error {
	temp := host.TempPath(parentOf(path))
	defer os.RemoveAll(temp)
	if err := build(temp); err != nil {
		if link, ok := errors.AsType[*os.LinkError](err); ok && link.New == temp {
			link.New = path
		}
		return err
	}
	return Rename(temp, path)
}

// Rename puts src in the place of dst, whatever is there. What rename(2) will not replace is moved aside until it has worked.
func Rename(src, dst string) error {
	srcInfo, err := os.Lstat(src)
	if err != nil {
		return err
	}
	if dstInfo, err := os.Lstat(dst); err != nil || (!isFolder(dstInfo) && !isFolder(srcInfo)) {
		return os.Rename(src, dst)
	}
	// This is no TempPath: after a kill it may be the only copy, and must not be swept away.
	aside := filepath.Join(parentOf(dst), ".pinch-"+rand.Text()+".old~")
	if err := os.Rename(dst, aside); err != nil {
		return err
	}
	if err := os.Rename(src, dst); err != nil {
		return errors.Join(err, os.Rename(aside, dst))
	}
	return os.RemoveAll(aside)
}

// isFolder counts every link and junction on Windows, where one that leads to a folder is a folder itself.
func isFolder(info fs.FileInfo) bool { return info.IsDir() || OnWindows && !info.Mode().IsRegular() }

// Move is Rename that also works between file systems, where it copies, and removes src last.
func Move(src, dst string) error {
	if err := Rename(src, dst); !errors.Is(err, errOtherDevice) {
		return err
	}
	err := Install(dst, func(temp string) error { return Cloning{KeepLinks: true, KeepOwner: true}.Clone(src, temp) })
	if err != nil {
		return err
	}
	return os.RemoveAll(src)
}

// Symlink makes path a link to target, in one step even where something is in the way.
func Symlink(target, path string) error {
	return Install(path, func(temp string) error { return os.Symlink(target, temp) })
}
