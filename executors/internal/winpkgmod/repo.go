//go:build windows

package winpkgmod

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"pinch/internal/fileclient"
	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/msgpack"
	"pinch/internal/pkgjob"
	"pinch/internal/render"
	"pinch/internal/source"
	"pinch/internal/value"
)

// repo is the definitions under winrepo_source_dir in one environment, and their copy in the file cache.
type repo struct {
	env     *module.Env
	saltenv string
	folder  string // on the file server, without a slash at either end
}

// databaseKey is where a job keeps the database of an environment.
type databaseKey string

func repoOf(env *module.Env, saltenv string) repo {
	url := source.Parse(env.Config.Str("winrepo_source_dir"))
	return repo{env, cmp.Or(url.Saltenv, saltenv, env.DefaultSaltenv()), strings.Trim(url.Path, "/")}
}

// cached returns the local path of a name under the folder.
func (r repo) cached(name string) (string, error) {
	return fileclient.CachePath(r.env.Config.Str("cachedir"), r.saltenv, path.Join(r.folder, name))
}

func (r repo) databasePath() (string, error) {
	name := r.env.Config.Str("winrepo_cachefile")
	if name == "" || strings.ContainsAny(name, `\/:*?"<>|`) {
		return "", module.Errorf("winrepo_cachefile must be the name of a file, not %s", value.Repr(value.Str(name)))
	}
	return r.cached(name)
}

// open is load after a refresh, if the database is past its longest life, or if one is asked for and it is past its shortest.
func (r repo) open(ctx context.Context, refresh bool) (database, error) {
	if _, building := ctx.Value(databaseKey(r.saltenv)).(database); building {
		return r.load(ctx)
	}
	file, err := r.databasePath()
	if err != nil {
		return database{}, err
	}
	life := r.env.Config.Seconds("winrepo_cache_expire_max")
	if refresh {
		life = min(life, r.env.Config.Seconds("winrepo_cache_expire_min"))
	}
	if info, err := os.Stat(file); err != nil || time.Since(info.ModTime()).Abs() >= life {
		if _, err := r.refresh(ctx); err != nil {
			return database{}, err
		}
	}
	return r.load(ctx)
}

// load returns the database, and builds it if it is missing or damaged.
func (r repo) load(ctx context.Context) (database, error) {
	// A definition may call this module while it is rendered.
	if db, building := ctx.Value(databaseKey(r.saltenv)).(database); building {
		return db, nil
	}
	if known, ok := r.env.Memo.Load(databaseKey(r.saltenv)); ok {
		return known.(database), nil
	}
	file, err := r.databasePath()
	if err != nil {
		return database{}, err
	}
	packed, _ := os.ReadFile(file)
	stored, err := msgpack.UnmarshalDict(packed)
	if err != nil || stored.GetDict("repo") == nil {
		built, err := r.refresh(ctx)
		return built.database, err
	}
	r.env.Memo.Store(databaseKey(r.saltenv), database{stored})
	return database{stored}, nil
}

// refresh fetches the definitions and builds the database. If the file server fails, the old database stays.
func (r repo) refresh(ctx context.Context) (build, error) {
	pkgjob.Refreshed(r.env)
	prefix := strings.TrimPrefix(r.folder+"/", "/")
	served, err := r.env.Files.List(ctx, r.saltenv, prefix)
	if err != nil {
		return build{}, err
	}
	current := map[string]bool{}
	for _, name := range served {
		if relative := strings.TrimPrefix(name, prefix); isDefinition(relative) {
			if _, err := source.CacheNamed(ctx, r.env, r.saltenv, name); err != nil {
				return build{}, fmt.Errorf("Failed to cache salt://%s: %w", name, err)
			}
			current[strings.ToLower(relative)] = true
		}
	}
	root, names, err := r.cachedDefinitions()
	for _, name := range names {
		if !current[strings.ToLower(name)] {
			err = errors.Join(err, os.Remove(filepath.Join(root, name)))
		}
	}
	if err != nil {
		return build{}, err
	}
	return r.build(ctx)
}

// isDefinition passes over hidden folders, such as .git.
func isDefinition(name string) bool {
	return strings.HasSuffix(name, ".sls") && !strings.Contains("/"+name[:strings.LastIndex(name, "/")+1], "/.")
}

// cachedDefinitions lists the files of a folder before those of its subfolders, which decides between duplicates.
func (r repo) cachedDefinitions() (root string, names []string, err error) {
	file, err := r.databasePath()
	if err != nil {
		return "", nil, err
	}
	root = filepath.Dir(file)
	if err := fileclient.MakeDirs(r.env.Config.Str("cachedir"), root); err != nil {
		return "", nil, err
	}
	err = fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && isDefinition(name) {
			names = append(names, name)
		}
		return err
	})
	folderOf := func(name string) string { return name[:strings.LastIndex(name, "/")+1] }
	slices.SortStableFunc(names, func(a, b string) int { return strings.Compare(folderOf(a), folderOf(b)) })
	return root, names, err
}

// build is a new database, with the packages that each good file gave.
type build struct {
	database
	good *value.Dict
}

func (r repo) build(ctx context.Context) (build, error) {
	root, names, err := r.cachedDefinitions()
	if err != nil {
		return build{}, err
	}
	b := build{newDatabase(), value.NewDict()}
	ctx = context.WithValue(ctx, databaseKey(r.saltenv), b.database)
	for _, name := range names {
		packages, faults := r.render(ctx, root, name)
		if packages.Len() > 0 {
			faults = b.add(packages)
		}
		if name = filepath.FromSlash(name); faults == nil {
			b.good.Set(name, value.NewList(packages.Keys()...))
			continue
		}
		r.env.Log.Error(fmt.Sprintf("Skipping the package definitions in %s: %s", name, strings.Join(faults, "; ")))
		b.GetDict("errors").Set(name, faults)
	}
	if ctx.Err() != nil {
		return build{}, ctx.Err()
	}
	packed, err := msgpack.Marshal(b.Dict)
	if err != nil {
		return build{}, err
	}
	r.env.Memo.Store(databaseKey(r.saltenv), b.database)
	return b, host.WriteFile(filepath.Join(root, r.env.Config.Str("winrepo_cachefile")), packed, host.WriteOptions{NoSync: true})
}

func (r repo) render(ctx context.Context, root, name string) (packages *value.Dict, faults []string) {
	file := filepath.Join(root, name)
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, []string{fmt.Sprintf("Failed to read, %v ", err)}
	}
	data, err := render.Data(ctx, r.env.WithOwnRetcode(), render.Source{Text: text, Path: file, Name: path.Join(r.folder, name), Saltenv: r.saltenv})
	if err != nil {
		return nil, []string{fmt.Sprintf("Failed to compile, %v ", err)}
	}
	packages, ok := data.(*value.Dict)
	if !ok && value.Truth(data) {
		return nil, []string{"Compiled contents, not a dictionary/hash "}
	}
	return packages, nil
}
