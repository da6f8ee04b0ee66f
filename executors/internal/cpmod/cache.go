package cpmod

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"

	"pinch/internal/fileclient"
	"pinch/internal/module"
	"pinch/internal/pypath"
	"pinch/internal/safepath"
	"pinch/internal/source"
	"pinch/internal/value"
)

type cacheFileArgs struct {
	pathArgs
	SourceHash string `salt:"source_hash,default=None"`
	VerifySSL  bool   `salt:"verify_ssl,default=True"`
	UseETag    bool   `salt:"use_etag,default=False"`
}

// cacheFile puts a salt:// or http(s) file in the minion's cache and returns its path there, or False if the file
// server lacks it. A cached download that matches source_hash is not fetched again.
func cacheFile(ctx context.Context, env *module.Env, a cacheFileArgs) (value.Value, error) {
	return fetch(ctx, env, a.Path, a.Saltenv, source.Options{Hash: a.SourceHash, SkipVerify: !a.VerifySSL, UseETag: a.UseETag})
}

type cacheFilesArgs struct {
	Paths value.Value `salt:"paths"`
	saltenvArgs
}

// cacheFiles caches several files, given as a list or separated by commas, and returns their paths.
func cacheFiles(ctx context.Context, env *module.Env, a cacheFilesArgs) (value.Value, error) {
	urls := value.Strings(a.Paths)
	if text, ok := a.Paths.(value.Str); ok {
		urls = strings.Split(string(text), ",")
	}
	paths := value.NewList()
	for _, url := range urls {
		path, err := fetch(ctx, env, url, a.Saltenv, source.Options{})
		if err != nil {
			return nil, err
		}
		paths.Append(path)
	}
	return paths, nil
}

// cacheMaster caches every file of an environment, and returns their paths.
func cacheMaster(ctx context.Context, env *module.Env, a saltenvArgs) (value.Value, error) {
	names, err := env.Files.List(ctx, a.saltenv(env), "")
	if err != nil {
		return nil, err
	}
	paths := value.NewList()
	for _, name := range names {
		path, err := fetchNamed(ctx, env, a.saltenv(env), name)
		if err != nil {
			return nil, err
		}
		paths.Append(path)
	}
	return paths, nil
}

type cacheDirArgs struct {
	pathArgs
	IncludeEmpty bool     `salt:"include_empty,default=False"`
	IncludePat   []string `salt:"include_pat,default=None"`
	ExcludePat   []string `salt:"exclude_pat,default=None"`
}

// cacheDir caches the files under a salt:// folder, and returns their paths. The patterns are globs,
// or regular expressions after "E@", and are tried on each file's whole name on the server.
func cacheDir(ctx context.Context, env *module.Env, a cacheDirArgs) (value.Value, error) {
	u, err := parseSalt(a.Path)
	if err != nil {
		return nil, err
	}
	include, badInclude := source.ParsePatterns(a.IncludePat)
	exclude, badExclude := source.ParsePatterns(a.ExcludePat)
	if err := cmp.Or(badInclude, badExclude); err != nil {
		return nil, err
	}
	saltenv, prefix := u.Env(env, a.Saltenv), strings.TrimRight(u.Path, "/")+"/"
	names, err := env.Files.List(ctx, saltenv, prefix)
	if err != nil {
		return nil, err
	}
	paths := value.NewList()
	for _, name := range names {
		if selected, err := source.Selected(name, include, exclude); err != nil {
			return nil, err
		} else if !selected {
			continue
		}
		if path, err := fetchNamed(ctx, env, saltenv, name); err != nil {
			return nil, err
		} else if value.Truth(path) {
			paths.Append(path)
		}
	}
	if a.IncludeEmpty {
		err = cacheEmptyDirs(ctx, env, saltenv, prefix, paths)
	}
	return paths, err
}

func cacheEmptyDirs(ctx context.Context, env *module.Env, saltenv, prefix string, paths *value.List) error {
	names, err := env.Files.EmptyDirs(ctx, saltenv, prefix)
	if err != nil {
		return err
	}
	cachedir := env.Config.Str("cachedir")
	for _, name := range names {
		dir, err := fileclient.CachePath(cachedir, saltenv, name)
		if err == nil {
			err = fileclient.MakeDirs(cachedir, dir)
		}
		if err != nil {
			return osError(err)
		}
		paths.Append(value.Str(dir))
	}
	return nil
}

type cacheLocalFileArgs struct {
	Path string `salt:"path"`
}

// cacheLocalFile copies a file of this host into the cache and returns the copy's path, or "" if there is no such file.
func cacheLocalFile(_ context.Context, env *module.Env, a cacheLocalFileArgs) (value.Value, error) {
	if !pypath.Exists(a.Path) {
		return value.Str(""), nil
	}
	dest := localCopyPath(env, a.Path)
	if err := fileclient.Mirror(env.Config.Str("cachedir"), a.Path, dest); err != nil {
		return nil, osError(err)
	}
	return value.Str(dest), nil
}

// localCopyPath stays inside the cache, whatever ".." the path holds.
func localCopyPath(env *module.Env, path string) string {
	return safepath.Under(localFilesDir(env), path[len(filepath.VolumeName(path)):])
}

type cacheDestArgs struct {
	URL string `salt:"url"`
	saltenvArgs
}

// cacheDest returns the path at which a file would be cached, without fetching it.
func cacheDest(_ context.Context, env *module.Env, a cacheDestArgs) (value.Value, error) {
	path, err := source.CachePath(env, a.URL, a.Saltenv)
	return value.Str(path), err
}

// isCached returns the path of a file in the cache, or "" if it is not there. The copy may be out of date.
func isCached(_ context.Context, env *module.Env, a pathArgs) (value.Value, error) {
	u := source.Parse(a.Path)
	var candidates []string
	if u.Path != "" {
		served, _ := fileclient.CachePath(env.Config.Str("cachedir"), u.Env(env, a.Saltenv), u.Path)
		candidates = append(candidates, served, localCopyPath(env, u.Path))
	}
	external, _ := source.ExternalPath(env, a.Path, a.Saltenv)
	for _, path := range append(candidates, external) {
		if pypath.Exists(path) {
			return value.Str(path), nil
		}
	}
	return value.Str(""), nil
}
