package archivemod

import (
	"archive/zip"
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pinch/internal/archive"
	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/pypath"
	"pinch/internal/render"
	"pinch/internal/value"
)

// renderNames replaces each name by its rendering as a template, if an engine is given.
func renderNames(ctx context.Context, env *module.Env, engine string, names ...*string) (err error) {
	if engine == "" {
		return nil
	}
	for _, name := range names {
		if *name, err = render.Template(ctx, env, engine, render.Source{Text: []byte(*name), Saltenv: env.DefaultSaltenv()}); err != nil {
			return module.Errorf("Failed to render file path with error: %v", err)
		}
	}
	return nil
}

// as does file work with the rights of a user, or with our own if none is named. A failure gets the given prefix.
func as(ctx context.Context, env *module.Env, name, prefix string, work func() error) (err error) {
	if name == "" {
		err = work()
	} else if user, known := env.Accounts.Resolve(ctx, name); known {
		err = asUser(user, env.Accounts.GroupIDs(ctx, user), work)
	} else {
		return module.Invalidf("User '%s' does not exist", name)
	}
	if err != nil {
		return module.Errorf("%s: %s", prefix, module.OSErrorText(err))
	}
	return nil
}

type unzipArgs struct {
	unpacking
	ExtractPerms bool `salt:"extract_perms,default=True"`
}

// unzip unpacks a zip archive without any other program, and returns the names in it. Nothing is written outside dest.
func unzip(ctx context.Context, env *module.Env, a unzipArgs) (value.Value, error) {
	if err := renderNames(ctx, env, a.Template, &a.ZipFile, &a.Dest); err != nil {
		return nil, err
	}
	opts := archive.Options{IgnoreModes: !a.ExtractPerms, Exclude: value.CommaSeparated(a.Excludes)}
	if os.Geteuid() == 0 && a.Runas == "" {
		opts.Accounts = env.Accounts
	}
	var names []string
	err := as(ctx, env, a.Runas, "Exception encountered unpacking zipfile", func() (err error) {
		if _, err = archive.Encrypted(a.ZipFile); err == nil { // so that dest is not made for a bad archive
			names, err = archive.Archive{Path: a.ZipFile, Format: archive.Zip, Password: a.Password}.Extract(ctx, a.Dest, opts)
		}
		return err
	})
	return trimmed(names, a.TrimOutput), err
}

type zipArgs struct {
	ZipFile string `salt:"zip_file"`
	packing
	_ module.Ignored `salt:"zip64,default=False"`
}

// zipFiles packs files and folders without any other program, and returns the names in the archive. Relative sources
// need cwd. ZIP64 is used whenever the size calls for it.
func zipFiles(ctx context.Context, env *module.Env, a zipArgs) (value.Value, error) {
	sources := value.CommaSeparated(a.Sources)
	templates := []*string{&a.ZipFile}
	for i := range sources {
		templates = append(templates, &sources[i])
	}
	if err := renderNames(ctx, env, a.Template, templates...); err != nil {
		return nil, err
	}
	sources = expand(sources)
	if a.Cwd == "" && slices.ContainsFunc(sources, func(path string) bool { return !filepath.IsAbs(path) }) {
		return nil, module.Invalidf("Relative paths require the 'cwd' parameter")
	}
	if a.Cwd != "" && !filepath.IsAbs(a.Cwd) {
		return nil, module.Invalidf("cwd must be absolute")
	}
	var names []string
	err := as(ctx, env, a.Runas, "Exception encountered creating zipfile", func() error {
		paths := a.members(sources)
		return host.WriteWith(a.ZipFile, host.WriteOptions{FollowSymlinks: true}, func(out io.Writer) error {
			w := zip.NewWriter(out)
			for _, path := range paths {
				name, err := addToZip(w, path, a.nameOf(path))
				if err != nil {
					return err
				}
				names = append(names, name)
			}
			return w.Close()
		})
	})
	return value.Of(names), err
}

// members lists what is under the sources, but for the archive itself.
func (a zipArgs) members(sources []string) (paths []string) {
	for _, source := range sources {
		source = pypath.Join(a.Cwd, source)
		if pypath.IsDir(source) {
			for folder := range pypath.Walk(source) {
				paths = append(append(paths, folder.Path), folder.Files...)
			}
		} else if pypath.Exists(source) {
			paths = append(paths, source)
		}
	}
	own := pypath.Abs(a.ZipFile)
	return slices.DeleteFunc(paths, func(path string) bool { return filepath.Clean(path) == own })
}

func (a zipArgs) nameOf(path string) string {
	if name, err := filepath.Rel(a.Cwd, path); err == nil && filepath.IsLocal(name) {
		return filepath.ToSlash(name)
	}
	return strings.TrimLeft(filepath.ToSlash(filepath.Clean(path[len(filepath.VolumeName(path)):])), "/")
}

func addToZip(w *zip.Writer, path, name string) (string, error) {
	info, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: info.ModTime()}
	header.SetMode(info.Mode())
	if info.IsDir() {
		header.Name += "/"
	}
	entry, err := w.CreateHeader(header)
	if err != nil || !info.Mode().IsRegular() {
		return header.Name, err
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	_, err = io.Copy(entry, file)
	return header.Name, err
}
