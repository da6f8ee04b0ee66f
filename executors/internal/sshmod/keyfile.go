package sshmod

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"pinch/internal/host"
	"pinch/internal/pypath"
)

// editing keeps parallel states from undoing each other's edits.
var editing sync.Mutex

// keyFile is an authorized_keys or known_hosts file. Lines that an edit does not touch keep their bytes.
type keyFile struct {
	path   string
	user   *host.User // who gets the file and its folder if they are new; nil for ourselves
	exists bool
	lines  []string
}

func readKeyFile(path string, user *host.User) (*keyFile, error) {
	file := &keyFile{path: path, user: user}
	if err := checkLinks(path); err != nil {
		return nil, err
	}
	// Reading a FIFO that a user has put there would never end.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", path)
	}
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return file, nil
	}
	file.exists, file.lines = true, slices.Collect(strings.Lines(string(content)))
	return file, err
}

// checkLinks refuses a path on which a user's symlink leads to what is not that user's, such as root's own keys.
func checkLinks(path string) error {
	for at := filepath.Clean(path); at != filepath.Dir(at); at = filepath.Dir(at) {
		link, err := os.Lstat(at)
		if err != nil || link.Mode()&fs.ModeSymlink == 0 {
			continue
		}
		if uid := host.OwnerOf(link).UID; uid != 0 && uid != os.Geteuid() {
			if target, err := host.Owner(at, true); err != nil || target.UID != uid {
				return fmt.Errorf("the symlink %s leads to something that its owner does not own", at)
			}
		}
	}
	return nil
}

func (f *keyFile) text() string { return strings.Join(f.lines, "") }

func (f *keyFile) add(line string) {
	if last := len(f.lines) - 1; last >= 0 && !strings.HasSuffix(f.lines[last], "\n") {
		f.lines[last] += "\n"
	}
	f.lines = append(f.lines, line+"\n")
}

// remove drops lines and returns the numbers that they had.
func (f *keyFile) remove(unwanted func(line string) bool) (numbers []int) {
	var kept []string
	for i, line := range f.lines {
		if unwanted(line) {
			numbers = append(numbers, i+1)
		} else {
			kept = append(kept, line)
		}
	}
	f.lines = kept
	return numbers
}

func (f *keyFile) save(ctx context.Context) error {
	opts := host.WriteOptions{NewMode: 0o600, FollowSymlinks: true}
	if f.exists {
		return host.WriteFile(f.path, []byte(f.text()), opts)
	}
	if f.user != nil && os.Geteuid() == 0 {
		opts.Owner = &host.Ownership{UID: f.user.UID, GID: f.user.GID}
	}
	if dir := filepath.Dir(f.path); !pypath.IsDir(dir) {
		if err := makeFolder(ctx, dir, f.user != nil, opts.Owner); err != nil {
			return err
		}
	}
	if err := host.WriteFile(f.path, []byte(f.text()), opts); err != nil {
		return err
	}
	relabel(ctx, f.path)
	return nil
}

func makeFolder(ctx context.Context, dir string, private bool, owner *host.Ownership) error {
	if !private {
		return os.MkdirAll(dir, 0o777)
	}
	if err := os.MkdirAll(filepath.Dir(dir), 0o777); err != nil {
		return err
	}
	if err := os.Mkdir(dir, 0o700); err != nil {
		return err
	}
	relabel(ctx, dir)
	if owner == nil {
		return nil
	}
	return os.Lchown(dir, owner.UID, owner.GID)
}

// relabel gives a new path the SELinux label without which sshd may not read it.
func relabel(ctx context.Context, path string) {
	if host.Which("restorecon") != "" {
		_, _ = host.Tool(ctx, "restorecon", path) // it fails where SELinux is off
	}
}

// saveWithBackup first copies the file as it was to NAME.old, as ssh-keygen does.
func (f *keyFile) saveWithBackup(ctx context.Context, before string) error {
	info, err := os.Stat(f.path)
	if err != nil {
		return err
	}
	opts := host.WriteOptions{Mode: info.Mode().Perm(), Owner: new(host.OwnerOf(info)), Fresh: true}
	if err := host.WriteFile(f.path+".old", []byte(before), opts); err != nil {
		return err
	}
	return f.save(ctx)
}
