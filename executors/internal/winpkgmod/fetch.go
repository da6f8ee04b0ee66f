//go:build windows

package winpkgmod

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/windows/registry"

	"pinch/internal/digest"
	"pinch/internal/module"
	"pinch/internal/source"
	"pinch/internal/systool"
	"pinch/internal/value"
)

func isServed(location string) bool { return strings.HasPrefix(location, "salt://") }

// fetch returns the local path of an installer or uninstaller. The installer must match the definition's source_hash.
func (t *transaction) fetch(ctx context.Context, name, location string, definition *value.Dict, version string) (file string, found bool, err error) {
	var algorithm, sum string
	if location == textOf(definition, "installer") && definition.GetBool("source_hash") {
		if algorithm, sum, err = t.expectedSum(ctx, location, textOf(definition, "source_hash")); err != nil {
			return "", false, err
		}
	}
	if definition.GetBool("cache_dir") && isServed(location) {
		folder := location[:strings.LastIndex(location, "/")]
		if _, err := t.env.Call(ctx, "cp.cache_dir", folder, t.saltenv, module.Kw("exclude_pat", "E@init.sls$")); err != nil {
			return "", false, err
		}
	}
	if file, found, err = t.cache(ctx, location, sum, version == latest); !found {
		if err == nil {
			t.note(name, "unable to cache", source.Redact(location))
		}
		return "", false, err
	}
	if sum == "" {
		return file, true, nil
	}
	actual, err := digest.File(algorithm, file)
	if err == nil && actual != sum {
		err = module.Invalidf("Source hash '%s' does not match package hash '%s'", sum, actual)
	}
	return file, err == nil, err
}

// cache downloads from the web only once, unless the copy has not the wanted sum or the address is that of a moving version.
func (t *transaction) cache(ctx context.Context, location, sum string, moving bool) (file string, found bool, err error) {
	if !strings.Contains(location, "://") { // a path, or an MSI's product code
		file, err = registry.ExpandString(location)
		return filepath.FromSlash(file), err == nil, err
	}
	if !isServed(location) && sum == "" && !moving {
		file, _ := source.CachePath(t.env, location, t.saltenv)
		if _, err := os.Stat(file); err == nil {
			return file, true, nil
		}
	}
	file, err = source.CacheWith(ctx, t.env, location, t.saltenv, source.Options{Hash: sum, SkipVerify: !t.options.VerifySSL, UseETag: sum == ""})
	switch {
	case errors.Is(err, fs.ErrNotExist) && isServed(location):
		t.env.Log.Error("Unable to cache file " + location + " from saltenv: " + t.saltenv)
		return "", false, nil
	case err != nil:
		return "", false, module.Errorf("Failed to cache %s\n%v", source.Redact(location), err)
	}
	return filepath.FromSlash(file), true, nil
}

// expectedSum reads a source_hash: a digest, or the address of a list of them.
func (t *transaction) expectedSum(ctx context.Context, installer, sourceHash string) (algorithm, sum string, err error) {
	if algorithm, sum, ok := strings.Cut(strings.ToLower(sourceHash), "="); ok && !strings.Contains(sourceHash, "://") {
		if sum = strings.TrimSpace(sum); sum == "" {
			return "", "", module.Invalidf("Source hash '%s' format is invalid. It must be in the format <hash type>=<hash>", sourceHash)
		}
		return strings.TrimSpace(algorithm), sum, nil
	}
	found, err := systool.CallDict(ctx, t.env, "file.get_source_sum", module.Kw("file_name", filepath.Base(installer),
		"source", installer, "source_hash", sourceHash, "saltenv", t.saltenv, "verify_ssl", t.options.VerifySSL))
	return found.GetStr("hash_type"), found.GetStr("hsum"), err
}
