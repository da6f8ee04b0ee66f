package fileops

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"pinch/internal/module"
	"pinch/internal/pypath"
	"pinch/internal/value"
)

// Tree changes the paths under a folder, and nothing outside it, even if its owner swaps an entry for a link
// after the paths were listed. A nil Tree has no such bound.
type Tree struct {
	dir  string
	root *os.Root
}

// OpenTree returns the Tree under dir, which must be closed.
func OpenTree(dir string) (*Tree, error) {
	root, err := os.OpenRoot(pypath.Join(cmp.Or(dir, "."), ""))
	if err != nil {
		return nil, Worded(err)
	}
	return &Tree{dir, root}, nil
}

// Close releases the folder.
func (t *Tree) Close() {
	if t != nil {
		t.root.Close()
	}
}

// Enforce is Perms.Enforce for a path in the tree. With FollowSymlinks it may leave the tree.
func (t *Tree) Enforce(ctx context.Context, env *module.Env, p Perms, path string) (*value.Dict, error) {
	if p.FollowSymlinks {
		t = nil
	}
	return p.enforce(ctx, env, t, path)
}

// do calls bound with the path's name in the tree, or in a nil one unbound with the path.
func (t *Tree) do(path string, bound func(root *os.Root, name string) error, unbound func(path string) error) error {
	if t == nil {
		return unbound(path)
	}
	name, err := filepath.Rel(t.dir, path)
	if err == nil {
		err = bound(t.root, name)
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		failure.Path = path
	}
	return err
}

func (t *Tree) stat(path string, followSymlinks bool) (info fs.FileInfo, err error) {
	err = t.do(path,
		func(root *os.Root, name string) error { info, err = root.Lstat(name); return err },
		func(path string) error { info, err = Stat(path, followSymlinks); return err })
	return info, err
}

func (t *Tree) lchown(path string, uid, gid int) error {
	return t.do(path,
		func(root *os.Root, name string) error { return root.Lchown(name, uid, gid) },
		func(path string) error { return os.Lchown(path, uid, gid) })
}

func (t *Tree) chmod(path string, mode fs.FileMode) error {
	err := t.do(path,
		func(root *os.Root, name string) error { return root.Chmod(name, mode) },
		func(path string) error { return os.Chmod(path, mode) })
	if errors.Is(err, errors.ErrUnsupported) && !pypath.Exists("/proc/self") {
		return os.Chmod(path, mode) // before Linux 6.6 there is no other way without /proc
	}
	return err
}
