package statemod

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/msgpack"
	"pinch/internal/safepath"
	"pinch/internal/value"
)

// The files here have Salt's names and format, so that Salt and the tools around it can read them.
const highCacheSuffix = ".cache.p"

func cachePath(env *module.Env, name string) string {
	return filepath.Join(env.Config.Str("cachedir"), name)
}

// writePrivate stores data that may hold secrets.
func writePrivate(path string, v value.Value) error {
	data, err := msgpack.Marshal(v)
	if err != nil {
		return err
	}
	return host.WriteFile(path, data, host.WriteOptions{Mode: 0o600})
}

// readStored returns nil if there is no such file.
func readStored(path string) (*value.Dict, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return msgpack.UnmarshalDict(data)
}

// save writes a file to the cache. The run goes on without it.
func (s *session) save(name string, v value.Value) {
	if err := writePrivate(cachePath(s.env, name), v); err != nil {
		s.env.Log.Error("Cannot write to the state cache", "file", name, "error", err)
	}
}

func (s *session) highCacheName() string {
	return safepath.Name(cmp.Or(s.kwargs.GetStr("cache_name"), "highstate") + highCacheSuffix)
}

// cachedHigh returns the high data of the last run, if the argument cache asks for it.
func (s *session) cachedHigh() (*value.Dict, bool) {
	if !s.kwargs.GetBool("cache") {
		return nil, false
	}
	high, err := readStored(cachePath(s.env, s.highCacheName()))
	if err != nil {
		s.env.Log.Warn("Rendering anew, since the cached states cannot be read", "error", err)
	}
	return high, err == nil && high != nil
}

// clearCache removes the high data that cache=True would run, and returns the names of the files.
func clearCache(_ context.Context, env *module.Env, _ module.NoArgs) (value.Value, error) {
	entries, err := os.ReadDir(env.Config.Str("cachedir"))
	if err != nil {
		return nil, err
	}
	var removed []string
	for _, entry := range entries {
		if entry.IsDir() || !strings.HasSuffix(entry.Name(), highCacheSuffix) {
			continue
		}
		if err := os.Remove(cachePath(env, entry.Name())); err != nil {
			return nil, err
		}
		removed = append(removed, entry.Name())
	}
	return value.Of(removed), nil
}
