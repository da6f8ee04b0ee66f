package cpmod

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pinch/internal/digest"
	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/pypath"
	"pinch/internal/render"
	"pinch/internal/safepath"
	"pinch/internal/source"
	"pinch/internal/value"
)

// envs returns the file server's environments.
func envs(ctx context.Context, env *module.Env, _ module.NoArgs) (value.Value, error) {
	names, err := env.Files.Envs(ctx)
	return value.Of(names), err
}

type listArgs struct {
	saltenvArgs
	Prefix string `salt:"prefix,default=''"`
}

func (a listArgs) prefix() string { return strings.Trim(a.Prefix, "/") }

// listMaster returns the files on the file server whose names start with prefix.
func listMaster(ctx context.Context, env *module.Env, a listArgs) (value.Value, error) {
	names, err := env.Files.List(ctx, a.saltenv(env), a.prefix())
	return value.Of(names), err
}

// listMasterDirs returns the folders on the file server whose names start with prefix.
func listMasterDirs(ctx context.Context, env *module.Env, a listArgs) (value.Value, error) {
	names, err := env.Files.Dirs(ctx, a.saltenv(env), a.prefix())
	return value.Of(names), err
}

// listMasterSymlinks maps the links on the file server whose names start with prefix to their targets.
func listMasterSymlinks(ctx context.Context, env *module.Env, a listArgs) (value.Value, error) {
	links, err := env.Files.Symlinks(ctx, a.saltenv(env), a.prefix())
	return value.Of(links), err
}

// listStates returns the SLS names of an environment.
func listStates(ctx context.Context, env *module.Env, a saltenvArgs) (value.Value, error) {
	names, err := env.Files.List(ctx, a.saltenv(env), "")
	return value.Of(render.SLSNames(names)), err
}

// listMinion returns the paths of the files that are cached from an environment or from this host.
func listMinion(_ context.Context, env *module.Env, a saltenvArgs) (value.Value, error) {
	served := safepath.Under(filepath.Join(env.Config.Str("cachedir"), "files"), a.saltenv(env))
	paths := append(filesUnder(served), filesUnder(localFilesDir(env))...)
	slices.Sort(paths)
	return value.Of(paths), nil
}

// filesUnder passes over what it cannot read, and over links to folders.
func filesUnder(dir string) []string {
	var paths []string
	_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		if err == nil && !pypath.IsDir(path) {
			paths = append(paths, path)
		}
		return nil
	})
	return paths
}

// hashFile returns the hash and its type for a salt:// or local file, or "" if the file server lacks it.
func hashFile(ctx context.Context, env *module.Env, a pathArgs) (value.Value, error) {
	if u := source.Parse(a.Path); u.Scheme == source.Salt {
		info, err := env.Files.Stat(ctx, u.Env(env, a.Saltenv), u.Path)
		if errors.Is(err, fs.ErrNotExist) {
			return value.Str(""), nil
		}
		return value.DictOf("hsum", info.Hash, "hash_type", info.HashType), err
	}
	if !pypath.IsFile(a.Path) {
		return value.Tuple{value.NewDict(), value.None}, nil
	}
	hashType := env.Config.Str("hash_type")
	hash, err := digest.File(hashType, a.Path)
	if err != nil {
		return nil, osError(err)
	}
	return value.DictOf("hsum", hash, "hash_type", hashType), nil
}

type statFileArgs struct {
	pathArgs
	Octal bool `salt:"octal,default=True"`
}

// statFile returns the mode of a salt:// or local file, as four octal digits or as a number, or None if it is missing.
func statFile(ctx context.Context, env *module.Env, a statFileArgs) (value.Value, error) {
	const regularFile = 0o100000
	var mode fs.FileMode
	if u := source.Parse(a.Path); u.Scheme == source.Salt {
		info, err := env.Files.Stat(ctx, u.Env(env, a.Saltenv), u.Path)
		if errors.Is(err, fs.ErrNotExist) {
			return value.None, nil
		} else if err != nil {
			return nil, err
		}
		mode = info.Mode
	} else if info, err := os.Stat(a.Path); err == nil && info.Mode().IsRegular() {
		mode = info.Mode()
	} else {
		return value.None, nil
	}
	if a.Octal {
		return value.Str(fmt.Sprintf("%04o", host.ModeBits(mode))), nil
	}
	return value.Int(regularFile | host.ModeBits(mode)), nil
}
