package host

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
)

// WriteOptions says how a write differs from the usual one, which keeps an existing file's owner, mode, ACL and
// extended attributes, and gives a new file those that open(2) would.
type WriteOptions struct {
	// Mode, unless zero, is the file's mode, new or not. It may be in Go's bits or chmod's (0o4755).
	Mode fs.FileMode
	// ExactMode makes a Mode of zero count too.
	ExactMode bool
	// NewMode, unless zero, is the mode of a file that did not exist, when no Mode is given.
	NewMode fs.FileMode
	// Owner, unless nil, is the file's user and group.
	Owner *Ownership
	// AttributesOf, unless empty, is the file whose ACL and extended attributes this one gets. It needs a Mode.
	AttributesOf string

	// FollowSymlinks writes to where a link points, as FollowLinks finds it. Otherwise the file replaces the link.
	FollowSymlinks bool
	// Fresh takes over nothing from the file that is replaced, whatever its type.
	Fresh bool
	// Exclusive fails with fs.ErrExist instead of replacing anything.
	Exclusive bool
	// NoSync skips the flushes to disk, for a cache whose content is checked before use.
	NoSync bool

	// Secure, on Windows, is given the path of the file that is about to receive the content, to set its ACL.
	Secure func(path string) error
	// Check is given the path of the finished temporary file. Its error stops the write, and is returned as it is.
	Check func(tempPath string) error
}

// WriteFile gives a file new content. Readers, a full disk, a kill and a power cut all find the old content or the new,
// and the new never has a wider mode than it ends with. The folder must exist.
//
// What cannot be replaced is overwritten once the content is complete and its space is reserved: a mount point,
// a device, and a file whose folder or ownership is closed to us.
func WriteFile(path string, data []byte, opts WriteOptions) error {
	return WriteFrom(path, bytes.NewReader(data), opts)
}

// WriteFrom is WriteFile for content that is read from a stream.
func WriteFrom(path string, content io.Reader, opts WriteOptions) error {
	return WriteWith(path, opts, func(w io.Writer) error {
		_, err := io.Copy(w, content)
		return err
	})
}

// WriteWith is WriteFile for content that fill writes, unbuffered. An error from fill leaves the file as it was.
func WriteWith(path string, opts WriteOptions, fill func(io.Writer) error) error {
	defer noteChange()
	w, err := beginWrite(path, opts)
	if err != nil {
		return blame(path, err)
	}
	defer w.temp.discard()
	if err := w.secureTemp(); err != nil {
		return blame(path, err)
	}

	if err := fill(w.temp.file); err != nil {
		if failure, ok := errors.AsType[*fs.PathError](err); ok && failure.Path == w.temp.file.Name() {
			return blame(path, err)
		}
		return err
	}
	if err := w.finishTemp(); err != nil {
		return blame(path, err)
	}
	if opts.Check != nil {
		tempPath, err := w.temp.reveal()
		if err != nil {
			return blame(path, err)
		}
		if err := opts.Check(tempPath); err != nil {
			return err
		}
	}
	return blame(path, w.commit())
}

// blame names the file that the caller knows in place of the temporary one.
func blame(path string, err error) error {
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return &fs.PathError{Op: "write", Path: path, Err: errno}
	}
	return err
}

// write is one replacement of a file.
type write struct {
	WriteOptions
	target  string
	old     fs.FileInfo // what the new file takes after, or nil
	temp    *tempFile
	inPlace bool
}

func beginWrite(path string, opts WriteOptions) (w *write, err error) {
	w = &write{WriteOptions: opts, target: path}
	if opts.FollowSymlinks {
		if w.target, err = FollowLinks(path); err != nil {
			return nil, err
		}
	}
	switch info, err := os.Lstat(w.target); {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return nil, err
	case opts.Exclusive:
		return nil, syscall.EEXIST
	case info.IsDir():
		return nil, syscall.EISDIR
	case info.Mode()&fs.ModeSymlink == 0 && !opts.Fresh:
		w.old, w.inPlace = info, !info.Mode().IsRegular()
	}

	if !w.inPlace {
		// A file that is to get the default mode takes it from the kernel, which knows the umask and default ACL.
		perm := fs.FileMode(0o666)
		if _, chosen := w.finalMode(); chosen {
			perm = 0o600
		}
		w.temp, err = createTemp(folderOf(w.target), perm)
		if w.old == nil || !refusesNewFiles(err) {
			return w, err
		}
		w.inPlace = true
	}
	w.temp, err = createTemp(os.TempDir(), 0o600)
	return w, err
}

// refusesNewFiles recognises a folder that is read-only, not ours, or part of /proc.
func refusesNewFiles(err error) bool {
	return errors.Is(err, syscall.EROFS) || errors.Is(err, fs.ErrPermission) || errors.Is(err, fs.ErrNotExist)
}

// folderOf does not clean the path, since "link/.." is not where the link is.
func folderOf(path string) string {
	if dir, _ := filepath.Split(path); dir != "" {
		return dir
	}
	return "." + string(os.PathSeparator)
}

func (w *write) finalMode() (mode fs.FileMode, chosen bool) {
	switch {
	case w.Mode != 0 || w.ExactMode:
		mode = w.Mode
	case w.old != nil:
		mode = w.old.Mode()
	case w.NewMode != 0:
		mode = w.NewMode
	default:
		return 0, false
	}
	return FileMode(ModeBits(mode)), true
}

func (w *write) finalOwner() Ownership {
	owner := Ownership{-1, -1}
	if w.old != nil {
		owner = OwnerOf(w.old)
	}
	if w.Owner != nil && w.Owner.UID != -1 {
		owner.UID = w.Owner.UID
	}
	if w.Owner != nil && w.Owner.GID != -1 {
		owner.GID = w.Owner.GID
	}
	return owner
}

// aclComesFirst says that no mode keeps a temporary file private, so that it needs its ACL while it is still empty.
const aclComesFirst = runtime.GOOS == "windows"

func (w *write) secureTemp() error {
	if !aclComesFirst || w.inPlace {
		return nil
	}
	if err := w.takeAttributes(); err != nil || w.Secure == nil {
		return err
	}
	return w.Secure(w.temp.path)
}

func (w *write) takeAttributes() error {
	if w.old == nil && w.AttributesOf == "" {
		return nil
	}
	return copyAttributes(cmp.Or(w.AttributesOf, w.target), w.temp.file)
}

// finishTemp sets the metadata. The mode comes last: it opens the file to others, and chown would clear its setuid bit.
func (w *write) finishTemp() error {
	if w.inPlace {
		return nil
	}
	file := w.temp.file
	if err := setOwner(file, w.finalOwner()); err != nil {
		if w.old != nil && w.Owner == nil && errors.Is(err, fs.ErrPermission) {
			w.inPlace = true // the only way left to keep the owner
			return nil
		}
		return err
	}
	if !aclComesFirst {
		if err := w.takeAttributes(); err != nil {
			return err
		}
	}
	if mode, chosen := w.finalMode(); chosen {
		if err := setMode(file, mode); err != nil {
			return err
		}
	}
	if w.NoSync {
		return nil
	}
	return file.Sync()
}

func (w *write) commit() error {
	if w.inPlace {
		return w.overwrite()
	}
	err := w.temp.install(w.target, w.Exclusive)
	if errors.Is(err, syscall.EBUSY) { // the target is a mount point
		return w.overwrite()
	}
	if err != nil || w.NoSync {
		return err
	}
	return syncDir(folderOf(w.target))
}

// CopyAttributes gives a file or folder the ACL and extended attributes of another. Its mode must be set afterwards.
func CopyAttributes(from, to string) error {
	file, err := os.Open(to)
	if err != nil {
		return err
	}
	defer file.Close()
	return copyAttributes(from, file)
}
