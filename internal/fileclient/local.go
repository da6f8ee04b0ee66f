package fileclient

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"pinch/internal/config"
	"pinch/internal/digest"
	"pinch/internal/glob"
	"pinch/internal/module"
	"pinch/internal/pyre"
	"pinch/internal/safepath"
	"pinch/internal/value"
)

const anyEnv = "__env__"

// Local serves files from folders on this host. It hands out the files themselves and copies nothing,
// so it suits pillar_roots as well as file_roots.
type Local struct {
	roots                    *value.Dict
	hashType                 string
	followLinks, ignoreLinks bool
	ignoreGlobs              []string
	ignoreRegexps            func() ([]*pyre.Regexp, error)
}

// NewLocal serves roots, which maps each environment to a list of folders or patterns for folders.
func NewLocal(roots *value.Dict, cfg *config.Config) *Local {
	return &Local{
		roots:       roots,
		hashType:    cmp.Or(cfg.Str("hash_type"), "sha256"),
		followLinks: cfg.Get("fileserver_followsymlinks") == nil || cfg.Bool("fileserver_followsymlinks"),
		ignoreLinks: cfg.Bool("fileserver_ignoresymlinks"),
		ignoreGlobs: patterns(cfg, "file_ignore_glob"),
		ignoreRegexps: sync.OnceValues(func() ([]*pyre.Regexp, error) {
			var compiled []*pyre.Regexp
			for _, pattern := range patterns(cfg, "file_ignore_regex") {
				re, err := pyre.Compile(pattern, 0)
				if err != nil {
					return nil, fmt.Errorf("file_ignore_regex %q: %w", pattern, err)
				}
				compiled = append(compiled, re)
			}
			return compiled, nil
		}),
	}
}

func patterns(cfg *config.Config, key string) []string {
	if !cfg.Bool(key) {
		return nil
	}
	return cfg.Strings(key)
}

func (l *Local) folders(saltenv string) []string {
	var configured, wildcard value.Value
	for name, folders := range l.roots.Fields() {
		switch name {
		case saltenv:
			configured = folders
		case anyEnv:
			wildcard = folders
		}
	}
	useWildcard := configured == nil && safepath.IsBelow(saltenv)
	if useWildcard {
		configured = wildcard
	}
	var folders []string
	for _, pattern := range value.Strings(configured) {
		matches := []string{pattern}
		if glob.HasMagic(pattern) {
			matches = glob.Expand(pattern)
		}
		for _, folder := range matches {
			if useWildcard {
				folder = strings.ReplaceAll(folder, anyEnv, saltenv)
			}
			folders = append(folders, folder)
		}
	}
	return folders
}

func (l *Local) ignored(name string) (bool, error) {
	regexps, err := l.ignoreRegexps()
	if err != nil {
		return false, err
	}
	for _, re := range regexps {
		if match, err := re.Search(name); match != nil || err != nil {
			return true, err
		}
	}
	return slices.ContainsFunc(l.ignoreGlobs, func(pattern string) bool { return glob.Match(pattern, name) }), nil
}

// Cache returns the file in the first root that has it.
func (l *Local) Cache(_ context.Context, saltenv, name string) (string, error) {
	clean, ok := cleanName(name)
	if !ok {
		return "", &notFoundError{saltenv, name}
	}
	for _, root := range l.folders(saltenv) {
		full := filepath.Join(root, filepath.FromSlash(clean))
		if info, err := os.Stat(full); err != nil || !info.Mode().IsRegular() || (!l.followLinks && !resolvesInside(root, full)) {
			continue
		}
		// Salt tests the whole path here, and the relative one in listings.
		if ignored, err := l.ignored(full); err != nil {
			return "", err
		} else if !ignored {
			return filepath.Abs(full)
		}
	}
	return "", &notFoundError{saltenv, name}
}

// resolvesInside reports whether path is still inside root once links are followed.
func resolvesInside(root, path string) bool {
	rel, err := filepath.Rel(resolve(root), resolve(path))
	return err == nil && filepath.IsLocal(rel)
}

// resolve follows the links in as much of path as exists.
func resolve(path string) string {
	path, _ = filepath.Abs(path)
	if real, err := filepath.EvalSymlinks(path); err == nil {
		return real
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(resolve(parent), filepath.Base(path))
	}
	return path
}

// Stat describes a file.
func (l *Local) Stat(ctx context.Context, saltenv, name string) (module.FileInfo, error) {
	path, err := l.Cache(ctx, saltenv, name)
	if err != nil {
		return module.FileInfo{}, err
	}
	info, err := os.Stat(path)
	if err != nil {
		return module.FileInfo{}, err
	}
	hash, err := digest.File(l.hashType, path)
	return module.FileInfo{Hash: hash, HashType: l.hashType, Mode: info.Mode(), Size: info.Size()}, err
}

// Forget has nothing to drop.
func (l *Local) Forget() {}

// Envs returns the environments, sorted.
func (l *Local) Envs(context.Context) ([]string, error) {
	return slices.Sorted(slices.Values(value.Strings(value.NewList(l.roots.Keys()...)))), nil
}
