// Package source fetches what Salt's source arguments name: salt:// files, local files and http(s) URLs.
package source

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"pinch/internal/digest"
	"pinch/internal/fileclient"
	"pinch/internal/module"
	"pinch/internal/safepath"
)

// The schemes that can be fetched.
const (
	Salt  = "salt"
	File  = "file"
	HTTP  = "http"
	HTTPS = "https"
)

// URL is a parsed source.
type URL struct {
	// Scheme is in lower case. A plain path has File.
	Scheme string
	// Path is the name on the file server, or the local path. It is empty for other schemes.
	Path string
	// Saltenv is what a salt:// URL names after "?saltenv=", or "".
	Saltenv string

	text string
}

// Parse splits a source. Nothing in a salt:// or file:// URL is percent-decoded.
func Parse(text string) URL {
	scheme, rest, found := strings.Cut(text, "://")
	if !found || len(scheme) < 2 || strings.ContainsAny(scheme, `/\ `) {
		return URL{Scheme: File, Path: text, text: text}
	}
	u := URL{Scheme: strings.ToLower(scheme), text: text}
	switch u.Scheme {
	case Salt:
		if name, _, retired := strings.Cut(rest, "?env="); retired {
			rest = name
		}
		u.Path, u.Saltenv, _ = strings.Cut(rest, "?saltenv=")
		u.Path = strings.TrimLeft(u.Path, "/")
	case File:
		u.Path = rest
		if bare := strings.TrimPrefix(rest, "/"); filepath.VolumeName(bare) != "" {
			u.Path = bare
		}
	}
	return u
}

// String returns the source without its user and password, so it is safe in logs and errors.
func (u URL) String() string { return Redact(u.text) }

// Env returns the environment that the URL names, or else saltenv, or else the job's.
func (u URL) Env(env *module.Env, saltenv string) string {
	switch {
	case u.Saltenv != "":
		return u.Saltenv
	case saltenv != "":
		return saltenv
	}
	return env.DefaultSaltenv()
}

// Redact hides the user and password of a URL as Salt does. A password may hold any character,
// so everything up to the last @ goes.
func Redact(text string) string {
	scheme, rest, _ := strings.Cut(text, "://")
	at := strings.LastIndex(rest, "@")
	if at < 0 || scheme == Salt || scheme == File {
		return text
	}
	return scheme + "://<redacted>" + rest[at:]
}

// Options tune the fetching of an http(s) source.
type Options struct {
	// Hash is the digest, bare or as "sha256=...", that makes a cached copy good enough.
	// Checking a download against it is left to the caller.
	Hash string
	// SkipVerify accepts any TLS certificate: verify_ssl=False.
	SkipVerify bool
	// UseETag asks the server whether the cached copy is still current.
	UseETag bool
}

// Cache returns the local path of a source: a copy in the cachedir, or a local file itself, which need not exist.
// A salt:// file that is not there gives an error that matches fs.ErrNotExist. An empty saltenv is the job's.
func Cache(ctx context.Context, env *module.Env, url, saltenv string) (string, error) {
	return CacheWith(ctx, env, url, saltenv, Options{})
}

// CacheWith is Cache with options.
func CacheWith(ctx context.Context, env *module.Env, url, saltenv string, opts Options) (string, error) {
	u := Parse(url)
	switch u.Scheme {
	case File:
		if !filepath.IsAbs(u.Path) {
			return "", module.Errorf("Path '%s' is not absolute", u.Path)
		}
		return u.Path, nil
	case Salt:
		return CacheNamed(ctx, env, u.Env(env, saltenv), u.Path)
	case HTTP, HTTPS:
		return cacheHTTP(ctx, env, u, saltenv, opts)
	}
	return "", module.Errorf("Pinch cannot fetch %s: it supports salt://, file://, http:// and https:// sources", u)
}

// CacheNamed is Cache for a name on the file server. It copies even a file from file_roots,
// since callers may remove what they are given.
func CacheNamed(ctx context.Context, env *module.Env, saltenv, name string) (string, error) {
	served, err := env.Files.Cache(ctx, saltenv, name)
	if err != nil {
		return "", err
	}
	cachedir := env.Config.Str("cachedir")
	dest, err := fileclient.CachePath(cachedir, saltenv, name)
	if err != nil {
		return "", err
	}
	if err := fileclient.Mirror(cachedir, served, dest); err != nil {
		return "", fmt.Errorf("cannot cache salt://%s: %s", name, err.Error())
	}
	return dest, nil
}

// CachePath returns where Cache would put a source, without fetching it.
func CachePath(env *module.Env, url, saltenv string) (string, error) {
	switch u := Parse(url); u.Scheme {
	case File:
		return u.Path, nil
	case Salt:
		return fileclient.CachePath(env.Config.Str("cachedir"), u.Env(env, saltenv), u.Path)
	}
	return ExternalPath(env, url, saltenv)
}

// ExternalPath returns a source's place under extrn_files, where Salt keeps downloads and rendered templates.
func ExternalPath(env *module.Env, url, saltenv string) (string, error) {
	const maxNameLength = 255
	u := Parse(url)
	server, name := "", u.Path
	if u.Scheme != File {
		_, rest, _ := strings.Cut(url, "://")
		rest, _, _ = strings.Cut(rest, "#")
		rest, query, _ := strings.Cut(rest, "?")
		server, name, _ = strings.Cut(rest, "/")
		server = strings.ReplaceAll(server[strings.LastIndex(server, "@")+1:], ":", "")
		if name = "/" + name; query != "" {
			name += "-" + query
		}
	}
	if len(name) > maxNameLength {
		name, _ = digest.Bytes("sha256", []byte(name))
	}
	if name = strings.TrimLeft(name, "/"); name == "" && u.Scheme != Salt {
		name = "index.html" // the server's own name must stay free for a folder
	}
	path := filepath.Join(env.Config.Str("cachedir"), "extrn_files")
	for _, part := range []string{u.Env(env, saltenv), server, name} {
		if part = portableName(part); part != "" && !safepath.IsBelow(part) {
			return "", module.Errorf("Invalid path: %s leads out of the cache", u)
		}
		path = filepath.Join(path, part)
	}
	return path, nil
}

// portableName replaces the characters that Windows refuses in a name, on Windows.
func portableName(name string) string {
	return strings.Map(func(r rune) rune {
		if filepath.Separator == '\\' && strings.ContainsRune(`<>:|?*"`, r) {
			return '_'
		}
		return r
	}, name)
}
