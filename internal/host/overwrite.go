package host

import (
	"io"
	"io/fs"
	"os"
)

// overwrite copies the finished content into a target that cannot be replaced.
func (w *write) overwrite() error {
	content, size, err := w.temp.reread()
	if err != nil {
		return err
	}
	target, err := os.OpenFile(w.target, os.O_WRONLY|noFollow, 0)
	if err != nil {
		return err
	}
	defer target.Close()
	before, err := target.Stat()
	if err != nil {
		return err
	}
	if !before.Mode().IsRegular() {
		_, err := io.Copy(target, content)
		return err
	}

	mode, chosen := w.finalMode()
	if !chosen {
		mode = FileMode(ModeBits(before.Mode()))
	}
	if err := reserve(target, 0, size); err != nil {
		return err
	}
	// Until the end, the mode suits both the old content and the new.
	if err := setMode(target, mode&before.Mode()); err != nil {
		return err
	}
	if err := setOwner(target, w.finalOwner()); err != nil {
		return err
	}
	if w.Secure != nil {
		if err := w.Secure(w.target); err != nil {
			return err
		}
	}
	if _, err := io.Copy(target, content); err != nil {
		return err
	}
	if size < before.Size() {
		if err := target.Truncate(size); err != nil {
			return err
		}
	}
	if err := setMode(target, mode); err != nil || w.NoSync {
		return err
	}
	return syncIfPossible(target)
}

// setMode asks only for a change, since some file systems refuse every chmod.
func setMode(file *os.File, mode fs.FileMode) error {
	info, err := file.Stat()
	if err != nil || ModeBits(info.Mode()) == ModeBits(mode) {
		return err
	}
	return file.Chmod(mode)
}

// setOwner asks only for a change, since some file systems refuse every chown.
func setOwner(file *os.File, want Ownership) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if have := OwnerOf(info); (want.UID == -1 || want.UID == have.UID) && (want.GID == -1 || want.GID == have.GID) {
		return nil
	}
	return file.Chown(want.UID, want.GID)
}
