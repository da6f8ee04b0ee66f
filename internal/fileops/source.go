package fileops

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"sync"

	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/pypath"
	"pinch/internal/value"
)

// Source is where a file comes from, and how it is to be trusted.
type Source struct {
	URL            string // or a local path
	Hash, HashName string // source_hash and source_hash_name
	Saltenv        string
	SkipVerify     bool
	Insecure       bool // verify_ssl=False
	UseEtag        bool
}

// Choose returns s with the URL that a source argument stands for: itself, or the first of a list that exists.
// An item of the form {url: hash} brings its own Hash.
func (s Source) Choose(ctx context.Context, env *module.Env, sources value.Value) (Source, error) {
	items, isList := value.Items(sources)
	if !isList {
		if s.URL = ""; value.Truth(sources) {
			s.URL = value.String(sources)
		}
		return s, nil
	}
	for _, item := range items {
		candidate := s
		if pair, ok := item.(*value.Dict); ok && pair.Len() == 1 {
			item = pair.Keys()[0]
			if hash, _ := pair.Lookup(item); value.Truth(hash) {
				candidate.Hash = value.String(hash)
			}
		}
		candidate.URL = value.String(item)
		if found, err := candidate.exists(ctx, env); found || err != nil {
			return candidate, err
		}
	}
	return s, module.Errorf("none of the specified sources were found")
}

func (s Source) exists(ctx context.Context, env *module.Env) (bool, error) {
	if s.IsRemote() {
		return s.answers(ctx, env), nil
	}
	path, saltenv, onServer := s.ServerPath()
	if !onServer {
		return pypath.Exists(s.LocalPath()), nil
	}
	// A server that cannot be asked is an error: the next source in the list would be the wrong file.
	if _, err := env.Files.Stat(ctx, saltenv, path); !errors.Is(err, fs.ErrNotExist) {
		return err == nil, err
	}
	dirs, err := env.Files.Dirs(ctx, saltenv, path)
	return slices.Contains(dirs, path), err
}

// content prepares the content for the file name. Nothing is fetched from the file server until it is needed.
func (s Source) content(ctx context.Context, env *module.Env, name string) (*Content, error) {
	if path, saltenv, onServer := s.ServerPath(); onServer {
		return s.openOnServer(ctx, env, path, saltenv)
	}
	remote := s.IsRemote()
	if !remote && !pypath.Exists(s.LocalPath()) {
		return nil, module.Errorf("Local file source %s does not exist", s.LocalPath())
	}
	content := FileContent(s.URL, s.LocalPath())
	if s.Hash != "" && !s.SkipVerify {
		var err error
		if content.Sum, err = s.Sum(ctx, env, name); err != nil {
			return nil, module.Errorf("Unable to manage file: %w", err)
		}
		content.Unverified = true
	} else if remote && !s.SkipVerify && !s.UseEtag {
		return nil, module.Errorf(
			"Unable to verify upstream hash of source file %s, please set source_hash or set skip_verify to True", Redact(s.URL))
	}
	if !remote {
		return content, nil
	}
	path, err := s.download(ctx, env, content.Sum)
	content.local = func() (string, error) { return path, nil }
	return content, err
}

func (s Source) openOnServer(ctx context.Context, env *module.Env, path, saltenv string) (*Content, error) {
	info, err := env.Files.Stat(ctx, saltenv, path)
	if errors.Is(err, fs.ErrNotExist) {
		err = module.Errorf("Source file %s not found in saltenv '%s'", s.URL, s.Saltenv)
	}
	if err != nil {
		return nil, err
	}
	return &Content{
		URL: s.URL, Sum: Sum{info.HashType, info.Hash},
		local: sync.OnceValues(func() (string, error) { return env.Files.Cache(ctx, saltenv, path) }),
	}, nil
}

func (s Source) download(ctx context.Context, env *module.Env, sum Sum) (string, error) {
	// With nothing to check a copy against, Salt goes on using the one that it has.
	if s.SkipVerify && !s.UseEtag {
		if cached := s.Cached(env); cached != "" {
			return cached, nil
		}
	}
	path, err := s.Fetch(ctx, env, sum)
	if err != nil {
		return "", module.Errorf("Failed to cache %s: %w", Redact(s.URL), err)
	}
	if path == "" {
		return "", module.Errorf("Source file '%s' not found", Redact(s.URL))
	}
	return path, nil
}

// Mode returns the mode that the source has on the file server or on this host, for "mode: keep". Others have none.
func (s Source) Mode(ctx context.Context, env *module.Env) Mode {
	if path, saltenv, onServer := s.ServerPath(); onServer {
		if info, err := env.Files.Stat(ctx, saltenv, path); err == nil && host.ModeBits(info.Mode) != 0 {
			return ModeFrom(info.Mode)
		}
	} else if info, err := os.Stat(s.LocalPath()); err == nil {
		return ModeFrom(info.Mode())
	}
	return ""
}

// Forget removes the cached copy of the source, and returns its path, or "" if there was none.
func (s Source) Forget(env *module.Env) (string, error) {
	cached := s.Cached(env)
	if cached == "" {
		return "", nil
	}
	return cached, os.Remove(cached)
}
