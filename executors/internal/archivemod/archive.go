// Package archivemod is Salt's archive execution module.
package archivemod

import (
	"context"
	"errors"
	"io/fs"
	"os"

	"pinch/internal/archive"
	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/source"
	"pinch/internal/value"
)

// Funcs lists the module's functions.
func Funcs() []module.Func {
	return []module.Func{
		module.Def("cmd_unzip", cmdUnzip),
		module.Def("cmd_zip", cmdZip),
		module.Def("gunzip", gunzip),
		module.Def("gzip", gzip),
		module.Def("is_encrypted", isEncrypted),
		module.Def("list", list),
		module.Def("rar", rar),
		module.Def("tar", tar),
		module.Def("unrar", unrar),
		module.Def("unzip", unzip),
		module.Def("zip", zipFiles),
	}
}

type fetching struct {
	Saltenv    string `salt:"saltenv,default=base"`
	SourceHash string `salt:"source_hash,default=None"`
	UseEtag    bool   `salt:"use_etag,default=False"`
}

// inspect fetches an archive and looks at it. With clean it then drops the cached copy, but never a local original.
func (f fetching) inspect(ctx context.Context, env *module.Env, name string, clean bool,
	look func(path string) (value.Value, error),
) (value.Value, error) {
	path, err := source.CacheWith(ctx, env, name, f.Saltenv, source.Options{Hash: f.SourceHash, UseETag: f.UseEtag})
	if errors.Is(err, fs.ErrNotExist) {
		return nil, module.Errorf("Failed to cache %s", source.Redact(name))
	} else if err != nil {
		return nil, err
	}
	found, err := look(path)
	if err != nil {
		return nil, module.ErrorWithInfo(err.Error(), value.DictOf("archive location", path))
	}
	if clean && source.Parse(name).Scheme != source.File {
		if err := os.Remove(path); err != nil {
			env.Log.Warn("Failed to clean a cached archive", "error", err)
		}
	}
	return found, nil
}

type listArgs struct {
	Name            string `salt:"name"`
	ArchiveFormat   string `salt:"archive_format,default=None"`
	Options         string `salt:"options,default=None"`
	StripComponents int    `salt:"strip_components,default=None"`
	Clean           bool   `salt:"clean,default=False"`
	Verbose         bool   `salt:"verbose,default=False"`
	fetching
}

// list returns the names in a tar or zip archive; with verbose, sorted into folders, files and links. For a
// compression other than gzip, bzip2, xz and zstd, options is a command that decompresses to standard output.
func list(ctx context.Context, env *module.Env, a listArgs) (value.Value, error) {
	return a.inspect(ctx, env, a.Name, a.Clean, func(path string) (value.Value, error) {
		if a.ArchiveFormat == "" {
			a.ArchiveFormat = archive.GuessFormat(path)
		}
		decompressor, err := host.SplitWords(a.Options)
		switch {
		case err != nil:
			return nil, module.Errorf("Invalid CLI options")
		case a.StripComponents < 0:
			return nil, module.Errorf("'strip_components' must be a positive integer")
		case a.ArchiveFormat == "":
			return nil, module.Errorf("Unable to guess archive format, please pass an 'archive_format' argument.")
		case a.ArchiveFormat != archive.Tar && a.ArchiveFormat != archive.Zip:
			return nil, module.Errorf("Unsupported archive format '%s'", a.ArchiveFormat)
		}
		listing, err := archive.Archive{Path: path, Format: a.ArchiveFormat, Decompressor: decompressor}.List(ctx, a.StripComponents)
		switch {
		case err != nil:
			return nil, errors.New(archive.ListError(source.Redact(a.Name), err))
		case a.Verbose:
			return listing.Dict(), nil
		}
		return value.Of(listing.All()), nil
	})
}

type isEncryptedArgs struct {
	Name  string `salt:"name"`
	Clean bool   `salt:"clean,default=False"`
	fetching
}

// isEncrypted reports whether a zip archive needs a password.
func isEncrypted(ctx context.Context, env *module.Env, a isEncryptedArgs) (value.Value, error) {
	return a.inspect(ctx, env, a.Name, a.Clean, func(path string) (value.Value, error) {
		encrypted, err := archive.Encrypted(path)
		if err != nil {
			return nil, errors.New(archive.ListError(source.Redact(a.Name), err))
		}
		return value.Bool(encrypted), nil
	})
}
