package fileops

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"pinch/internal/module"
	"pinch/internal/pypath"
)

// MakeDirs makes dir and the missing folders above it, and gives each of those an owner and a mode.
func MakeDirs(ctx context.Context, env *module.Env, dir string, owner Owner, mode Mode) error {
	return Perms{Owner: owner, Mode: mode}.MakeDirs(ctx, env, dir)
}

// MakeDirs is the function of that name for any metadata.
func (p Perms) MakeDirs(ctx context.Context, env *module.Env, dir string) error {
	if pypath.IsDir(dir) {
		return nil
	}
	bits, err := p.Mode.Bits()
	if err != nil {
		return err
	}
	if p.Mode == "" {
		bits = fs.ModePerm
	}
	dir = filepath.Clean(dir)
	if parent := filepath.Dir(dir); parent != dir && !pypath.Exists(parent) {
		if err := p.MakeDirs(ctx, env, parent); err != nil {
			return err
		}
	}
	if err := os.Mkdir(dir, bits.Perm()); err != nil {
		if pypath.IsDir(dir) { // another job was faster
			return nil
		}
		return Worded(err)
	}
	_, err = p.Enforce(ctx, env, dir)
	return err
}

// Remove deletes a file, a link or a whole folder, and reports whether there was one. It refuses the root folder.
func Remove(path string) (bool, error) { return (*Tree)(nil).Remove(path) }

// Remove is the function of that name for a path in the tree.
func (t *Tree) Remove(path string) (bool, error) {
	info, err := t.stat(path, false)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return false, nil
	}
	if err == nil && info.IsDir() && pypath.IsRoot(path) {
		err = errors.New("it is the root folder")
	}
	if err == nil {
		err = t.do(path, (*os.Root).RemoveAll, os.RemoveAll)
	}
	if err != nil {
		return false, module.Errorf("Could not remove '%s': %s", path, ErrorText(err))
	}
	return true, nil
}

// Pruning is the outcome of Prune.
type Pruning struct {
	Deleted []string
	Errors  [][]string // a path and what went wrong
}

// Prune removes an empty folder, and first, if recurse is set, the empty folders under it.
// With days above zero it spares those that have changed since.
func Prune(root string, recurse bool, days int) Pruning {
	var result Pruning
	cutoff := time.Now().Add(-time.Duration(days) * 24 * time.Hour)
	remove := func(dir string) {
		if info, err := os.Stat(dir); days > 0 && (err != nil || !info.ModTime().Before(cutoff)) {
			return
		}
		if err := syscall.Rmdir(dir); err != nil {
			result.Errors = append(result.Errors, []string{dir, ErrorText(&fs.PathError{Path: dir, Err: err})})
		} else {
			result.Deleted = append(result.Deleted, dir)
		}
	}
	if recurse {
		for folder := range pypath.WalkUp(root, false) {
			for _, dir := range folder.Dirs {
				remove(dir)
			}
		}
	}
	remove(root)
	return result
}

// Succeeded is Salt's result of a pruning of root.
func (p Pruning) Succeeded(root string, recurse bool) bool {
	return len(p.Errors) == 0 && (recurse || slices.Contains(p.Deleted, root))
}
