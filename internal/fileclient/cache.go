// Package fileclient reads Salt's file server: the master's, through a hash-checked cache, or local file_roots.
package fileclient

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"pinch/internal/digest"
	"pinch/internal/host"
	"pinch/internal/safepath"
)

// notFoundError says that the file server has no such file. It matches fs.ErrNotExist.
type notFoundError struct{ Saltenv, Path string }

func (e *notFoundError) Error() string {
	return fmt.Sprintf("salt://%s not found in saltenv '%s'", e.Path, e.Saltenv)
}

func (e *notFoundError) Unwrap() error { return fs.ErrNotExist }

// cleanName gives the one spelling of a name on the file server. It is not ok if it leads out of its root.
func cleanName(name string) (clean string, ok bool) {
	clean = path.Clean(strings.TrimLeft(strings.TrimPrefix(filepath.ToSlash(name), "|"), "/"))
	return clean, safepath.IsBelow(clean)
}

// CachePath returns where Salt's layout keeps a file of the file server. It is always inside cachedir.
func CachePath(cachedir, saltenv, name string) (string, error) {
	clean, ok := cleanName(name)
	if !ok || !safepath.IsBelow(saltenv) {
		return "", &notFoundError{saltenv, name}
	}
	return filepath.Join(cachedir, "files", filepath.FromSlash(saltenv), filepath.FromSlash(clean)), nil
}

// Mirror copies a local file to dest inside cachedir, unless it is there already.
func Mirror(cachedir, source, dest string) error {
	if source == dest {
		return nil
	}
	if cached, err := digest.File("sha256", dest); err == nil {
		if current, err := digest.File("sha256", source); err != nil || current == cached {
			return err
		}
	}
	file, err := os.Open(source)
	if err != nil {
		return err
	}
	defer file.Close()
	return Store(cachedir, dest, true, func(w io.Writer) error {
		_, err := io.Copy(w, file)
		return err
	})
}

// Store atomically writes dest, which is inside cachedir, for its owner alone. Whatever is in its way goes, since a
// name that was a file on the server may now be a folder, or the reverse. checked says that every reader checks
// the content, so that it need not be flushed to disk.
func Store(cachedir, dest string, checked bool, fill func(io.Writer) error) error {
	if err := MakeDirs(cachedir, filepath.Dir(dest)); err != nil {
		return err
	}
	if info, err := os.Lstat(dest); err == nil && info.IsDir() {
		if err := os.RemoveAll(dest); err != nil {
			return err
		}
	}
	return host.WriteWith(dest, host.WriteOptions{Mode: 0o600, Fresh: true, NoSync: checked}, fill)
}

// MakeDirs makes a private folder inside cachedir, in place of any file that is in its way.
func MakeDirs(cachedir, dir string) error {
	if err := os.MkdirAll(cachedir, 0o755); err != nil {
		return err
	}
	err := os.MkdirAll(dir, 0o700)
	if blocked, ok := errors.AsType[*fs.PathError](err); ok && errors.Is(err, syscall.ENOTDIR) {
		if rel, relErr := filepath.Rel(cachedir, blocked.Path); relErr == nil && safepath.IsBelow(rel) && os.Remove(blocked.Path) == nil {
			return os.MkdirAll(dir, 0o700)
		}
	}
	return err
}

// withPrefix returns, in a new slice, the sorted names that start with prefix.
func withPrefix(sorted []string, prefix string) []string {
	start, _ := slices.BinarySearch(sorted, prefix)
	end := start
	for end < len(sorted) && strings.HasPrefix(sorted[end], prefix) {
		end++
	}
	return slices.Clone(sorted[start:end])
}

// cleanPrefix keeps a final slash, so that "a/" does not find "ab".
func cleanPrefix(prefix string) string { return strings.TrimLeft(prefix, "/") }
