package cpmod

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"pinch/internal/fileops"
	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/pypath"
	"pinch/internal/source"
	"pinch/internal/textenc"
	"pinch/internal/value"
)

type getFileArgs struct {
	Path string `salt:"path"`
	Dest string `salt:"dest"`
	saltenvArgs
	Makedirs bool           `salt:"makedirs,default=False"`
	Template string         `salt:"template,default=None"`
	_        module.Ignored `salt:"gzip,default=None"`
	Kwargs   *value.Dict    `salt:"**kwargs"`
}

// getFile copies a salt:// file to dest and returns where it went. It returns "" if the file server lacks the file,
// and False if dest's folder is missing. With template, both paths are rendered first.
func getFile(ctx context.Context, env *module.Env, a getFileArgs) (value.Value, error) {
	if err := renderPaths(ctx, env, a.Template, a.saltenv(env), a.Kwargs, &a.Path, &a.Dest); err != nil {
		return nil, err
	}
	u, err := parseSalt(a.Path)
	if err != nil {
		return nil, err
	}
	saltenv := u.Env(env, a.Saltenv)
	if _, err := env.Files.Stat(ctx, saltenv, u.Path); errors.Is(err, fs.ErrNotExist) {
		return value.Str(""), nil
	}
	return copyServed(ctx, env, saltenv, u.Path, a.Dest, a.Makedirs)
}

// copyServed returns dest, or False if the file or dest's folder is missing. An empty dest is the cache.
func copyServed(ctx context.Context, env *module.Env, saltenv, name, dest string, makedirs bool) (value.Value, error) {
	if dest == "" {
		return fetchNamed(ctx, env, saltenv, name)
	}
	served, err := env.Files.Cache(ctx, saltenv, name)
	if errors.Is(err, fs.ErrNotExist) {
		return value.False, nil
	} else if err != nil {
		return nil, err
	}
	dest = intoFolder(dest, path.Base(name))
	if ready, err := prepareFolder(dest, makedirs); !ready {
		return value.False, err
	}
	if err := copyIfDifferent(served, dest); err != nil {
		return nil, osError(err)
	}
	return value.Str(dest), nil
}

// intoFolder adds name to a dest that is, or is written as, a folder.
func intoFolder(dest, name string) string {
	switch {
	case strings.HasSuffix(dest, "/"), strings.HasSuffix(dest, `\`):
		return dest + name
	case pypath.IsDir(dest):
		return dest + string(filepath.Separator) + name
	}
	return dest
}

func prepareFolder(dest string, makedirs bool) (ready bool, err error) {
	if dir := filepath.Dir(dest); !pypath.IsDir(dir) {
		if !makedirs {
			return false, nil
		}
		if err := os.MkdirAll(dir, 0o777); err != nil {
			return false, osError(err)
		}
	}
	return true, nil
}

func copyIfDifferent(from, dest string) error {
	content := fileops.FileContent("", from)
	if pypath.IsFile(dest) {
		if same, _ := content.HeldBy(dest); same { // one that cannot be read is replaced
			return nil
		}
	}
	return content.Write(dest, host.WriteOptions{FollowSymlinks: true})
}

type getDirArgs struct {
	Path string `salt:"path"`
	Dest string `salt:"dest"`
	saltenvArgs
	Template string         `salt:"template,default=None"`
	_        module.Ignored `salt:"gzip,default=None"`
	Kwargs   *value.Dict    `salt:"**kwargs"`
}

// getDir copies a salt:// folder into dest, and returns the paths of its files and empty folders there.
func getDir(ctx context.Context, env *module.Env, a getDirArgs) (value.Value, error) {
	if err := renderPaths(ctx, env, a.Template, a.saltenv(env), a.Kwargs, &a.Path, &a.Dest); err != nil {
		return nil, err
	}
	u, err := parseSalt(a.Path)
	if err != nil {
		return nil, err
	}
	saltenv, dir := u.Env(env, a.Saltenv), strings.TrimRight(u.Path, "/")
	if dir == "" {
		return value.NewList(), nil
	}
	above, _ := path.Split(dir)
	destOf := func(name string) string { return a.Dest + "/" + strings.TrimPrefix(name, above) }

	files, err := env.Files.List(ctx, saltenv, dir+"/")
	if err != nil {
		return nil, err
	}
	emptyDirs, err := env.Files.EmptyDirs(ctx, saltenv, dir+"/")
	if err != nil {
		return nil, err
	}
	var made []string
	for _, name := range files {
		if dest, err := copyServed(ctx, env, saltenv, name, destOf(name), true); err != nil {
			return nil, err
		} else if value.Truth(dest) {
			made = append(made, value.String(dest))
		}
	}
	for _, name := range emptyDirs {
		if err := os.MkdirAll(destOf(name), 0o777); err != nil {
			return nil, osError(err)
		}
		made = append(made, destOf(name))
	}
	slices.Sort(made)
	return value.Of(made), nil
}

type getURLArgs struct {
	Path string      `salt:"path"`
	Dest value.Value `salt:"dest,default=''"`
	saltenvArgs
	Makedirs   bool   `salt:"makedirs,default=False"`
	SourceHash string `salt:"source_hash,default=None"`
}

// getURL fetches a salt:// or http(s) file to dest, or into the cache, and returns where it went.
// With dest=None it returns the content instead.
func getURL(ctx context.Context, env *module.Env, a getURLArgs) (value.Value, error) {
	u := source.Parse(a.Path)
	isWeb := u.Scheme == source.HTTP || u.Scheme == source.HTTPS
	dest, toFile := value.AsText(a.Dest)
	switch {
	case !toFile && isWeb:
		var content strings.Builder
		err := source.Download(ctx, env, a.Path, &content, source.Options{})
		return textenc.StrOrBytes(content.String()), err
	case !toFile:
		return readSource(ctx, env, a.Path, a.Saltenv)
	case u.Scheme == source.Salt:
		return copyServed(ctx, env, u.Env(env, a.Saltenv), u.Path, dest, a.Makedirs)
	case dest == "" || !isWeb:
		return fetch(ctx, env, a.Path, a.Saltenv, source.Options{Hash: a.SourceHash})
	}

	dest = intoFolder(dest, downloadName(a.Path))
	if ready, err := prepareFolder(dest, a.Makedirs); !ready {
		return value.Str(""), err
	}
	err := host.WriteWith(dest, host.WriteOptions{}, func(w io.Writer) error {
		return source.Download(ctx, env, a.Path, w, source.Options{})
	})
	return value.Str(dest), err
}

func downloadName(url string) string {
	parts := strings.Split(url, "/")
	if last := parts[len(parts)-1]; len(parts) > 3 && filepath.IsLocal(last) && last != "." {
		return last
	}
	return "index.html"
}

// getFileStr returns the content of a file, or False if it is missing.
func getFileStr(ctx context.Context, env *module.Env, a pathArgs) (value.Value, error) {
	content, err := readSource(ctx, env, a.Path, a.Saltenv)
	if _, unreadable := errors.AsType[*fs.PathError](err); unreadable {
		return value.False, nil
	}
	return content, err
}

func readSource(ctx context.Context, env *module.Env, url, saltenv string) (value.Value, error) {
	path, err := fetch(ctx, env, url, saltenv, source.Options{})
	if err != nil || !value.Truth(path) {
		return path, err
	}
	content, err := os.ReadFile(value.String(path))
	return textenc.StrOrBytes(string(content)), err
}
