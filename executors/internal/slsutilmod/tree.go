package slsutilmod

import (
	"context"
	"path"
	"slices"
	"strings"

	"pinch/internal/module"
	"pinch/internal/value"
)

type pathArgs struct {
	Path    string `salt:"path"`
	Saltenv string `salt:"saltenv,default=base"`
}

type listingKey struct {
	saltenv string
	dirs    bool
}

// isListed asks the file server for each listing once per job.
func isListed(ctx context.Context, env *module.Env, a pathArgs, dirs bool) (value.Value, error) {
	listing, err := module.Remember(env.Memo, listingKey{a.Saltenv, dirs}, func() ([]string, error) {
		if dirs {
			return env.Files.Dirs(ctx, a.Saltenv, "")
		}
		return env.Files.List(ctx, a.Saltenv, "")
	})
	_, found := slices.BinarySearch(listing, a.Path)
	return value.Bool(found), err
}

// fileExists reports whether the file server has a file.
func fileExists(ctx context.Context, env *module.Env, a pathArgs) (value.Value, error) {
	return isListed(ctx, env, a, false)
}

// dirExists reports whether the file server has a folder.
func dirExists(ctx context.Context, env *module.Env, a pathArgs) (value.Value, error) {
	return isListed(ctx, env, a, true)
}

// pathExists reports whether the file server has a file or a folder of that name.
func pathExists(ctx context.Context, env *module.Env, a pathArgs) (value.Value, error) {
	if found, err := fileExists(ctx, env, a); err != nil || value.Truth(found) {
		return found, err
	}
	return dirExists(ctx, env, a)
}

type findUpArgs struct {
	Start   string      `salt:"startpath"`
	Names   value.Value `salt:"filenames"`
	Saltenv string      `salt:"saltenv,default=base"`
}

// findUp returns the first of the names that exists on the file server in a folder, or else in the folders above it.
func findUp(ctx context.Context, env *module.Env, a findUpArgs) (value.Value, error) {
	dir := a.Start
	if dir != "" {
		dir = path.Clean(dir)
		if found, err := pathExists(ctx, env, pathArgs{dir, a.Saltenv}); err != nil {
			return nil, err
		} else if !value.Truth(found) && dir != "." {
			return nil, module.Invalidf("Starting path not found in the state tree: %s", dir)
		}
	}
	if kind := a.Names.TypeName(); kind != "str" && kind != "list" {
		return nil, module.Invalidf("Filenames argument must be a string or list of strings")
	}
	for ; ; dir = dir[:max(strings.LastIndexByte(dir, '/'), 0)] {
		for _, name := range value.Strings(a.Names) {
			candidate := path.Join(".", dir, name)
			if found, err := pathExists(ctx, env, pathArgs{candidate, a.Saltenv}); err != nil || value.Truth(found) {
				return value.Str(candidate), err
			}
		}
		if dir == "" {
			return nil, module.Errorf("File pattern(s) not found in path ancestry")
		}
	}
}
