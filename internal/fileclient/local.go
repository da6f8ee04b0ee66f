// Package fileclient gives functions the files behind salt://.
package fileclient

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pinch/internal/config"
	"pinch/internal/digest"
	"pinch/internal/module"
	"pinch/internal/value"
)

// Local serves file_roots or pillar_roots.
type Local struct {
	roots *value.Dict
	cfg   *config.Config
}

// NewLocal serves the folders that roots lists for each environment.
func NewLocal(roots *value.Dict, cfg *config.Config) *Local { return &Local{roots, cfg} }

// Cache returns the file itself.
func (l *Local) Cache(_ context.Context, saltenv, path string) (string, error) {
	for _, root := range value.Strings(l.roots.Get(saltenv)) {
		full := filepath.Join(root, path)
		if info, err := os.Stat(full); err == nil && info.Mode().IsRegular() && filepath.IsLocal(path) {
			return full, nil
		}
	}
	return "", &fs.PathError{Op: "find", Path: path, Err: fs.ErrNotExist}
}

// Stat describes a file.
func (l *Local) Stat(ctx context.Context, saltenv, path string) (module.FileInfo, error) {
	full, err := l.Cache(ctx, saltenv, path)
	if err != nil {
		return module.FileInfo{}, err
	}
	info, err := os.Stat(full)
	if err != nil {
		return module.FileInfo{}, err
	}
	hash, err := digest.File(l.cfg.Str("hash_type"), full)
	return module.FileInfo{Hash: hash, HashType: l.cfg.Str("hash_type"), Mode: info.Mode(), Size: info.Size()}, err
}

func (l *Local) walk(saltenv, prefix string, keep func(full, name string, info fs.FileInfo) bool) ([]string, error) {
	var names []string
	for _, root := range value.Strings(l.roots.Get(saltenv)) {
		_ = fs.WalkDir(os.DirFS(root), ".", func(name string, _ fs.DirEntry, _ error) error {
			full := filepath.Join(root, name)
			if info, err := os.Stat(full); err == nil && name != "." && strings.HasPrefix(name, prefix) && keep(full, name, info) {
				names = append(names, name)
			}
			return nil
		})
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

// List returns the files.
func (l *Local) List(_ context.Context, saltenv, prefix string) ([]string, error) {
	return l.walk(saltenv, prefix, func(_, _ string, info fs.FileInfo) bool { return !info.IsDir() })
}

// Dirs returns the folders.
func (l *Local) Dirs(_ context.Context, saltenv, prefix string) ([]string, error) {
	return l.walk(saltenv, prefix, func(_, _ string, info fs.FileInfo) bool { return info.IsDir() })
}

// EmptyDirs returns the folders with nothing in them.
func (l *Local) EmptyDirs(_ context.Context, saltenv, prefix string) ([]string, error) {
	return l.walk(saltenv, prefix, func(full, _ string, _ fs.FileInfo) bool {
		entries, err := os.ReadDir(full)
		return err == nil && len(entries) == 0
	})
}

// Symlinks maps each link to its target.
func (l *Local) Symlinks(_ context.Context, saltenv, prefix string) (map[string]string, error) {
	links := map[string]string{}
	_, err := l.walk(saltenv, prefix, func(full, name string, _ fs.FileInfo) bool {
		if target, err := os.Readlink(full); err == nil {
			links[name] = target
		}
		return false
	})
	return links, err
}

// Envs returns the environments.
func (l *Local) Envs(context.Context) ([]string, error) {
	return value.Strings(value.Tuple(l.roots.Keys())), nil
}
