package fileclient

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// listing is what the roots of one environment hold under a prefix.
type listing struct {
	local  *Local
	prefix string

	files, dirs, emptyDirs []string
	links                  map[string]string
}

// List returns the files whose names start with prefix.
func (l *Local) List(ctx context.Context, saltenv, prefix string) ([]string, error) {
	found, err := l.list(ctx, saltenv, prefix)
	return sortedSet(found.files), err
}

// Dirs returns the folders whose names start with prefix.
func (l *Local) Dirs(ctx context.Context, saltenv, prefix string) ([]string, error) {
	found, err := l.list(ctx, saltenv, prefix)
	return sortedSet(found.dirs), err
}

// EmptyDirs returns those of Dirs that hold nothing.
func (l *Local) EmptyDirs(ctx context.Context, saltenv, prefix string) ([]string, error) {
	found, err := l.list(ctx, saltenv, prefix)
	return sortedSet(found.emptyDirs), err
}

// Symlinks maps the links whose names start with prefix to their targets.
func (l *Local) Symlinks(ctx context.Context, saltenv, prefix string) (map[string]string, error) {
	found, err := l.list(ctx, saltenv, prefix)
	return found.links, err
}

func sortedSet(names []string) []string {
	slices.Sort(names)
	return slices.Compact(names)
}

func (l *Local) list(ctx context.Context, saltenv, prefix string) (*listing, error) {
	found := &listing{local: l, prefix: cleanPrefix(prefix), links: map[string]string{}}
	for _, root := range l.folders(saltenv) {
		if err := found.walk(ctx, root, "", nil); err != nil {
			return found, err
		}
	}
	return found, nil
}

// walk adds the folder dir of root. As in Salt, a folder that cannot be read is passed over.
func (f *listing) walk(ctx context.Context, root, dir string, ancestors []fs.FileInfo) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	here, err := os.Stat(filepath.Join(root, dir))
	if err != nil || slices.ContainsFunc(ancestors, func(above fs.FileInfo) bool { return os.SameFile(above, here) }) {
		return nil // a link back to a folder above would never end
	}
	entries, _ := os.ReadDir(filepath.Join(root, dir))
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		wanted := strings.HasPrefix(name, f.prefix)
		if !wanted && !strings.HasPrefix(f.prefix, name+"/") {
			continue
		}
		isDir, isLink := entry.IsDir(), entry.Type()&fs.ModeSymlink != 0
		if isLink {
			target, err := os.Stat(filepath.Join(root, name))
			isDir = err == nil && target.IsDir()
		}
		if wanted && (!isLink || !f.local.ignoreLinks) {
			if err := f.add(root, name, isDir, isLink); err != nil {
				return err
			}
		}
		if isDir && (!isLink || f.local.followLinks) {
			if err := f.walk(ctx, root, name, append(ancestors, here)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *listing) add(root, name string, isDir, isLink bool) error {
	if ignored, err := f.local.ignored(name); ignored || err != nil {
		return err
	}
	full := filepath.Join(root, name)
	if !isDir {
		f.files = append(f.files, name)
	} else if f.dirs = append(f.dirs, name); isEmptyDir(full) {
		f.emptyDirs = append(f.emptyDirs, name)
	}
	if !isLink {
		return nil
	}
	target, err := os.Readlink(full)
	if err != nil {
		return err
	}
	// A followed link that leaves the root is served as what it points to. Salt measures a target that
	// starts with ".." from the link itself, not from its folder, and trees rely on the links that this keeps.
	resolved := target
	if strings.HasPrefix(target, "..") {
		resolved = filepath.Join(full, target)
	} else if !filepath.IsAbs(target) {
		resolved = filepath.Join(filepath.Dir(full), target)
	}
	if !f.local.followLinks || resolvesInside(root, resolved) {
		f.links[name] = filepath.ToSlash(target)
	}
	return nil
}

func isEmptyDir(path string) bool {
	dir, err := os.Open(path)
	if err != nil {
		return false
	}
	defer dir.Close()
	names, _ := dir.Readdirnames(1)
	return len(names) == 0
}
