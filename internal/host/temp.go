package host

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"runtime"
	"syscall"
)

// tempFile is content on its way to a name. Where the system allows, it has none until then, so a kill leaves nothing.
type tempFile struct {
	file *os.File
	dir  string
	path string // "" while it has no name of its own
}

func createTemp(dir string, perm fs.FileMode) (*tempFile, error) {
	if file := openUnnamed(dir, perm); file != nil {
		return &tempFile{file: file, dir: dir}, nil
	}
	path := TempPath(dir)
	file, err := createNamed(path, perm)
	if err != nil {
		return nil, err
	}
	return &tempFile{file: file, dir: dir, path: path}, nil
}

// reveal gives the file a name and closes it, since a program that is open for writing cannot be run.
func (t *tempFile) reveal() (string, error) {
	if t.path == "" {
		path := TempPath(t.dir)
		if err := linkUnnamed(t.file, path); err != nil {
			return "", err
		}
		t.path = path
	}
	if err := t.file.Close(); err != nil && !errors.Is(err, fs.ErrClosed) {
		return "", err
	}
	return t.path, nil
}

// reread returns the content from its start.
func (t *tempFile) reread() (content io.Reader, size int64, err error) {
	if t.path != "" {
		t.file.Close()
		if t.file, err = os.OpenFile(t.path, os.O_RDONLY|noFollow, 0); err != nil {
			return nil, 0, err
		}
	}
	info, err := t.file.Stat()
	if err != nil {
		return nil, 0, err
	}
	return io.NewSectionReader(t.file, 0, info.Size()), info.Size(), nil
}

// install gives the file its final name.
func (t *tempFile) install(target string, exclusive bool) error {
	if t.path == "" {
		if err := linkUnnamed(t.file, target); exclusive || !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	path, err := t.reveal()
	if err != nil {
		return err
	}
	if exclusive {
		return installNew(path, target)
	}
	if err := replace(path, target); err != nil {
		return err
	}
	t.path = ""
	return nil
}

func (t *tempFile) discard() {
	t.file.Close()
	if t.path != "" {
		os.Remove(t.path)
	}
}

// syncDir flushes a folder, so that a rename or removal in it survives a power cut.
func syncDir(dir string) error {
	if runtime.GOOS == "windows" {
		return nil // it has no such call
	}
	folder, err := os.Open(dir)
	if errors.Is(err, fs.ErrPermission) {
		return nil // a drop box can be written but not opened
	}
	if err != nil {
		return err
	}
	defer folder.Close()
	return syncIfPossible(folder)
}

func syncIfPossible(file *os.File) error {
	if err := file.Sync(); !errors.Is(err, syscall.EINVAL) && !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return nil
}
