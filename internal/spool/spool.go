// Package spool keeps returns on disk until the master takes them.
package spool

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"pinch/internal/stored"
	"pinch/internal/value"
)

const (
	version = 1
	suffix  = ".ret"
)

// Spool is a folder with one file per return. Any process may put returns in; only the daemon takes them out.
type Spool struct {
	Dir string
	// Past either limit the oldest returns are dropped, each with an error in the log. Zero means no limit.
	MaxBytes int64
	MaxAge   time.Duration
	Log      *slog.Logger
}

// ending tells whose return a file holds, so that draining for one master reads none of the others'.
func ending(master string) string {
	sum := sha256.Sum256([]byte(master))
	return fmt.Sprintf("@%x%s", sum[:6], suffix)
}

// Put stores a return for a master durably, where only this user can read it.
func (s Spool) Put(master string, load *value.Dict) error {
	name := fmt.Sprintf("%020d-%s%s", time.Now().UnixNano(), url.QueryEscape(load.GetStr("jid")), ending(master))
	if err := stored.Write(filepath.Join(s.Dir, name), value.DictOf("version", version, "load", load), true); err != nil {
		return err
	}
	if _, err := s.withinLimits(); err != nil {
		s.Log.Warn("Could not hold the spool to its limits", "error", err)
	}
	return nil
}

// Drain hands each return for masters[which] to send, oldest first, and removes those that it accepts. It stops at
// send's first error. The first master also gets the returns of any that is not listed, which may be its old name.
func (s Spool) Drain(masters []string, which int, send func(load *value.Dict) error) error {
	files, err := s.withinLimits()
	if err != nil {
		return err
	}
	for _, file := range files {
		owner := slices.IndexFunc(masters, func(master string) bool { return strings.HasSuffix(file.Name(), ending(master)) })
		if max(owner, 0) != which {
			continue
		}
		path := filepath.Join(s.Dir, file.Name())
		fields, err := stored.Read(path, version)
		if err != nil {
			// It stays until it expires: a later release may have written it, and may be back.
			s.Log.Warn("Skipping a spooled return", "error", err)
			continue
		}
		if err := send(fields.GetDict("load")); err != nil {
			return err
		}
		if err := stored.Remove(path); err != nil {
			return err
		}
	}
	return nil
}

// withinLimits drops what is too old or too much, and lists the rest, oldest first.
func (s Spool) withinLimits() ([]fs.FileInfo, error) {
	entries, err := os.ReadDir(s.Dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var kept []fs.FileInfo
	var size int64
	for _, entry := range slices.Backward(entries) {
		file, err := entry.Info()
		if err != nil || !strings.HasSuffix(entry.Name(), suffix) {
			continue
		}
		size += file.Size()
		limit := ""
		if s.MaxAge > 0 && time.Since(file.ModTime()) > s.MaxAge {
			limit = "return_spool_max_age"
		} else if s.MaxBytes > 0 && size > s.MaxBytes && len(kept) > 0 {
			limit = "return_spool_max_bytes"
		}
		if limit == "" {
			kept = append(kept, file)
			continue
		}
		s.Log.Error("Dropping a return that the master never took", "file", file.Name(), "limit", limit)
		if err := stored.Remove(filepath.Join(s.Dir, file.Name())); err != nil {
			return nil, err
		}
	}
	slices.Reverse(kept)
	return kept, nil
}
