package fileops

import (
	"context"
	"errors"
	"io"
	"io/fs"

	"pinch/internal/module"
	"pinch/internal/pypath"
	"pinch/internal/source"
)

// Redact hides the user and password of a URL.
func Redact(url string) string { return source.Redact(url) }

// IsRemote reports whether the source is neither on the file server nor on this host.
func (s Source) IsRemote() bool {
	scheme := source.Parse(s.URL).Scheme
	return scheme != source.Salt && scheme != source.File
}

// IsLocal reports whether the source is a file on this host.
func (s Source) IsLocal() bool { return source.Parse(s.URL).Scheme == source.File }

// LocalPath returns the path of a local source, and "" for any other.
func (s Source) LocalPath() string {
	if !s.IsLocal() {
		return ""
	}
	return source.Parse(s.URL).Path
}

// ServerPath returns where a salt:// source is on the file server.
func (s Source) ServerPath() (path, saltenv string, onServer bool) {
	url := source.Parse(s.URL)
	if url.Saltenv != "" {
		s.Saltenv = url.Saltenv
	}
	return url.Path, s.Saltenv, url.Scheme == source.Salt
}

// Fetch returns the path of a local copy, or "" if there is no such file. A cached copy with the digest sum
// spares a download.
func (s Source) Fetch(ctx context.Context, env *module.Env, sum Sum) (string, error) {
	opts := source.Options{Hash: sum.Hex, SkipVerify: s.Insecure, UseETag: s.UseEtag}
	path, err := source.CacheWith(ctx, env, s.URL, s.Saltenv, opts)
	if !s.IsRemote() && (errors.Is(err, fs.ErrNotExist) || (err == nil && !pypath.Exists(path))) {
		return "", nil
	}
	return path, err
}

// Cached returns the path of the copy that the minion already has, or "".
func (s Source) Cached(env *module.Env) string {
	if path, err := source.CachePath(env, s.URL, s.Saltenv); err == nil && !s.IsLocal() && pypath.Exists(path) {
		return path
	}
	return ""
}

// hangUp ends a download at its first byte.
type hangUp struct{ heard bool }

func (h *hangUp) Write([]byte) (int, error) {
	h.heard = true
	return 0, io.ErrClosedPipe
}

// answers reports whether a remote source can be had. It asks with GET, which some servers allow where they refuse HEAD.
func (s Source) answers(ctx context.Context, env *module.Env) bool {
	var listener hangUp
	err := source.Download(ctx, env, s.URL, &listener, source.Options{SkipVerify: s.Insecure})
	return err == nil || listener.heard
}
