// Package cpmod is Salt's cp module: fetching from the file server and from URLs, and sending files to the master.
package cpmod

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"

	"pinch/internal/module"
	"pinch/internal/source"
	"pinch/internal/value"
)

// Funcs lists the module's functions.
func Funcs() []module.Func {
	return []module.Func{
		module.Def("cache_dest", cacheDest),
		module.Def("cache_dir", cacheDir),
		module.Def("cache_file", cacheFile),
		module.Def("cache_file_ssh", cacheFile),
		module.Def("cache_files", cacheFiles),
		module.Def("cache_local_file", cacheLocalFile),
		module.Def("cache_master", cacheMaster),
		module.Def("envs", envs),
		module.Def("get_dir", getDir),
		module.Def("get_file", getFile),
		module.Def("get_file_str", getFileStr),
		module.Def("get_template", getTemplate),
		module.Def("get_url", getURL),
		module.Def("hash_file", hashFile),
		module.Def("hash_file_ssh", hashFile),
		module.Def("is_cached", isCached),
		module.Def("list_master", listMaster),
		module.Def("list_master_dirs", listMasterDirs),
		module.Def("list_master_symlinks", listMasterSymlinks),
		module.Def("list_minion", listMinion),
		module.Def("list_states", listStates),
		module.Def("push", push),
		module.Def("push_dir", pushDir),
		module.Def("recv", recv),
		module.Def("recv_chunked", recvChunked),
		module.Def("stat_file", statFile),
	}
}

type saltenvArgs struct {
	Saltenv string `salt:"saltenv,default=None"`
}

func (a saltenvArgs) saltenv(env *module.Env) string { return source.URL{}.Env(env, a.Saltenv) }

type pathArgs struct {
	Path string `salt:"path"`
	saltenvArgs
}

// parseSalt is for the functions that take nothing but salt:// URLs.
func parseSalt(path string) (source.URL, error) {
	u := source.Parse(path)
	if u.Scheme != source.Salt {
		return u, module.Errorf("Unsupported path: %s", u)
	}
	return u, nil
}

// fetch gives the local path of a source, or False if the file server does not have it.
func fetch(ctx context.Context, env *module.Env, url, saltenv string, opts source.Options) (value.Value, error) {
	path, err := source.CacheWith(ctx, env, url, saltenv, opts)
	if u := source.Parse(url); u.Scheme == source.Salt && errors.Is(err, fs.ErrNotExist) {
		env.Log.Debug("Not on the file server", "source", u.String(), "saltenv", u.Env(env, saltenv))
		return value.False, nil
	}
	return value.Str(path), err
}

// fetchNamed is fetch for a name from a listing, which must not be read as a URL.
func fetchNamed(ctx context.Context, env *module.Env, saltenv, name string) (value.Value, error) {
	path, err := source.CacheNamed(ctx, env, saltenv, name)
	if errors.Is(err, fs.ErrNotExist) {
		return value.False, nil
	}
	return value.Str(path), err
}

func localFilesDir(env *module.Env) string {
	return filepath.Join(env.Config.Str("cachedir"), "localfiles")
}

// osError words a failure of the system as Salt does.
func osError(err error) error { return module.Errorf("%s", module.OSErrorText(err)) }
