package filemod

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"pinch/internal/fileops"
	"pinch/internal/module"
	"pinch/internal/pypath"
	"pinch/internal/value"
)

type linkArgs struct {
	Src  module.Path `salt:"src"`
	Path string      `salt:"path"`
}

// link makes path a hard link to src.
func link(_ context.Context, _ *module.Env, a linkArgs) (value.Value, error) {
	if err := needAbsolute(a.Src, "File path"); err != nil {
		return nil, err
	}
	if err := os.Link(string(a.Src), a.Path); err != nil {
		return nil, module.Errorf("Could not create '%s': %s", a.Path, fileops.ErrorText(err))
	}
	return value.True, nil
}

// isHardlink reports whether a file has more than one name. A missing one gives an empty dict.
func isHardlink(_ context.Context, _ *module.Env, a pathArgs) (value.Value, error) {
	if err := needAbsolute(a.Path, "Path to file"); err != nil {
		return nil, err
	}
	info, err := os.Lstat(string(a.Path))
	if err != nil {
		return value.NewDict(), nil
	}
	return value.Bool(fileops.InodeOf(info).Links > 1), nil
}

type isLinkArgs struct {
	Path   module.Path `salt:"path"`
	NoStat bool        `salt:"nostat,default=False"`
}

// isLink reports whether a path is a symbolic link. With nostat it reads the folder and leaves the path untouched,
// which does not hang on a dead network mount.
func isLink(_ context.Context, _ *module.Env, a isLinkArgs) (value.Value, error) {
	if !a.NoStat {
		return value.Bool(pypath.IsLink(string(a.Path))), nil
	}
	dir, name := pypath.Split(string(a.Path))
	entries, err := pypath.ReadDir(dir)
	for _, entry := range entries {
		if entry.Name() == name {
			return value.Bool(entry.Type() == fs.ModeSymlink), nil
		}
	}
	return value.False, fileops.Worded(err)
}

type symlinkArgs struct {
	Src    string      `salt:"src"`
	Path   module.Path `salt:"path"`
	Force  bool        `salt:"force,default=False"`
	Atomic bool        `salt:"atomic,default=False"`
	// Only a broken link would make a difference, and links are dealt with first.
	_ module.Ignored `salt:"follow_symlinks,default=True"`
}

// symlink makes path a symbolic link to src. With force or atomic it replaces a file or link in one step,
// but never a folder.
func symlink(_ context.Context, _ *module.Env, a symlinkArgs) (value.Value, error) {
	path := string(a.Path)
	if !filepath.IsAbs(path) {
		return nil, module.Invalidf("Link path must be absolute: %s", path)
	}
	current, err := os.Readlink(path)
	linked, replace := err == nil, a.Force || a.Atomic
	folder := !linked && pypath.IsDir(path)
	switch {
	case linked && pypath.Norm(current) == pypath.Norm(a.Src):
	case linked && !replace:
		return nil, module.Errorf("Found existing symlink: %s", path)
	case pypath.Exists(path) && !replace:
		return nil, module.Errorf("Existing path is not a symlink: %s", path)
	case folder && !a.Atomic:
		return nil, fileops.Worded(&fs.PathError{Path: path, Err: syscall.EISDIR})
	case folder || fileops.Symlink(a.Src, path) != nil:
		return nil, module.Errorf("Could not create '%s'", path)
	}
	return value.True, nil
}

type readlinkArgs struct {
	Path         module.Path `salt:"path"`
	Canonicalize bool        `salt:"canonicalize,default=False"`
}

// readlink returns the target of a symbolic link, or with canonicalize where it leads in the end.
func readlink(_ context.Context, _ *module.Env, a readlinkArgs) (value.Value, error) {
	path := pypath.ExpandVars(string(a.Path))
	if !filepath.IsAbs(path) {
		return nil, module.Invalidf("Path to link must be absolute: %s", path)
	}
	target, err := os.Readlink(path)
	if err != nil {
		return nil, module.Invalidf("A valid link was not specified: %s", path)
	}
	if a.Canonicalize {
		target = pypath.Real(path)
	}
	return value.Str(target), nil
}
