package fileclient

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"path"
	"runtime"
	"slices"
	"strings"

	"pinch/internal/config"
	"pinch/internal/digest"
	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/safepath"
	"pinch/internal/value"
)

const (
	downloadTries = 3
	// ballastSize is the unused memory held during a long download. It makes the collector wait for as much garbage;
	// with a job's small heap it would otherwise run every other chunk, and return the pages to the kernel in between.
	ballastSize = 16 << 20
)

var errHashMismatch = errors.New("its content does not match the hash that the master gave")

// Remote reads the master's file server. It asks each question once until Forget, so it should live for one job.
type Remote struct {
	master   module.Master
	cachedir string
	answers  module.Memo
}

// question is the key of one remembered answer.
type question struct{ cmd, saltenv, path string }

// NewRemote returns a client that keeps its copies under the cachedir.
func NewRemote(master module.Master, cfg *config.Config) *Remote {
	return &Remote{master: master, cachedir: cfg.Str("cachedir")}
}

// Forget has each question asked again.
func (r *Remote) Forget() { r.answers.Clear() }

// Stat describes a file. A back end that knows no mode or size, such as gitfs, leaves them zero.
func (r *Remote) Stat(ctx context.Context, saltenv, name string) (module.FileInfo, error) {
	clean, ok := cleanName(name)
	if !ok {
		return module.FileInfo{}, &notFoundError{saltenv, name}
	}
	asked := statQuestion(saltenv, clean)
	info, err := module.Remember(&r.answers, asked, func() (module.FileInfo, error) {
		answer, err := r.master.Request(ctx, asked.cmd, fileFields(saltenv, clean))
		if err != nil {
			return module.FileInfo{}, fmt.Errorf("salt://%s: %w", clean, err)
		}
		parts, _ := value.Items(answer)
		if len(parts) != 2 {
			return module.FileInfo{}, fmt.Errorf("the master failed to describe salt://%s; see its log", clean)
		}
		return fileInfo(parts[0], parts[1]), nil
	})
	if err == nil && info.Hash == "" {
		err = &notFoundError{saltenv, name}
	}
	return info, err
}

func statQuestion(saltenv, clean string) question {
	return question{"_file_hash_and_stat", saltenv, clean}
}

func fileFields(saltenv, clean string) *value.Dict {
	if strings.Contains(clean, "?") {
		clean = "|" + clean // or the master reads the rest as a query
	}
	return value.DictOf("path", clean, "saltenv", saltenv)
}

func fileInfo(hash, stat value.Value) module.FileInfo {
	const modeField, sizeField = 0, 6 // in Python's stat_result
	hashFields, _ := hash.(*value.Dict)
	info := module.FileInfo{Hash: hashFields.GetStr("hsum"), HashType: hashFields.GetStr("hash_type")}
	fields, _ := value.Items(stat)
	if len(fields) > modeField {
		mode, _ := value.AsInt(fields[modeField])
		info.Mode = host.FileMode(uint32(mode) & 0o7777)
	}
	if len(fields) > sizeField {
		info.Size, _ = value.AsInt(fields[sizeField])
	}
	return info
}

// Cache returns the path of a copy whose hash is the master's, and downloads the file if there is none.
func (r *Remote) Cache(ctx context.Context, saltenv, name string) (string, error) {
	dest, err := CachePath(r.cachedir, saltenv, name)
	if err != nil {
		return "", err
	}
	clean, _ := cleanName(name)
	for try := 1; ; try++ {
		info, err := r.Stat(ctx, saltenv, name)
		if err != nil {
			return "", err
		}
		if cached, err := digest.File(info.HashType, dest); err == nil && cached == info.Hash {
			return dest, nil
		}
		err = Store(r.cachedir, dest, true, func(w io.Writer) error { return r.download(ctx, saltenv, clean, info, w) })
		if err == nil {
			return dest, nil
		}
		if !errors.Is(err, errHashMismatch) || try == downloadTries {
			// The cause is only quoted: a folder missing here must not pass for a file missing on the master.
			return "", fmt.Errorf("cannot fetch salt://%s: %s", clean, err.Error())
		}
		r.answers.Forget(statQuestion(saltenv, clean)) // the file has changed since we asked
	}
}

// download copies chunks until they add up to the hash, which spares asking for the empty one at the end.
func (r *Remote) download(ctx context.Context, saltenv, clean string, info module.FileInfo, w io.Writer) error {
	hash, err := digest.New(info.HashType)
	if err != nil {
		return err
	}
	w = io.MultiWriter(w, hash)
	if info.Size > ballastSize {
		defer runtime.KeepAlive(make([]byte, ballastSize))
	}
	for offset := 0; hex.EncodeToString(hash.Sum(nil)) != info.Hash; {
		fields := fileFields(saltenv, clean)
		fields.Set("loc", offset)
		answer, err := r.master.Request(ctx, "_serve_file", fields)
		if err != nil {
			return err
		}
		chunk, ok := answer.(*value.Dict)
		if !ok {
			return errors.New("the master failed to serve it; see its log")
		}
		data, _ := value.AsText(chunk.Get("data"))
		if data == "" {
			return errHashMismatch
		}
		if _, err := io.WriteString(w, data); err != nil {
			return err
		}
		offset += len(data)
	}
	return nil
}

// List returns the files whose names start with prefix.
func (r *Remote) List(ctx context.Context, saltenv, prefix string) ([]string, error) {
	return r.names(ctx, "_file_list", saltenv, prefix)
}

// Dirs returns the folders whose names start with prefix.
func (r *Remote) Dirs(ctx context.Context, saltenv, prefix string) ([]string, error) {
	return r.names(ctx, "_dir_list", saltenv, prefix)
}

// EmptyDirs returns those of Dirs that hold nothing.
func (r *Remote) EmptyDirs(ctx context.Context, saltenv, prefix string) ([]string, error) {
	return r.names(ctx, "_file_list_emptydirs", saltenv, prefix)
}

// names leaves out any name that would lead out of the folder that a caller joins it to. Each has one spelling,
// so that a link sorts before what is reached through it.
func (r *Remote) names(ctx context.Context, cmd, saltenv, prefix string) ([]string, error) {
	prefix = cleanPrefix(prefix)
	if whole, ok := r.answers.Load(question{cmd, saltenv, ""}); ok {
		return withPrefix(whole.([]string), prefix), nil
	}
	names, err := module.Remember(&r.answers, question{cmd, saltenv, prefix}, func() ([]string, error) {
		answer, err := r.master.Request(ctx, cmd, value.DictOf("saltenv", saltenv, "prefix", prefix))
		if err != nil {
			return nil, err
		}
		items, ok := value.Items(answer)
		if !ok {
			return nil, fmt.Errorf("the master failed to list saltenv '%s'; see its log", saltenv)
		}
		var names []string
		for _, item := range items {
			if name, _ := value.AsText(item); isListable(name) {
				names = append(names, path.Clean(name))
			}
		}
		return sortedSet(names), nil
	})
	return withPrefix(names, prefix), err
}

func isListable(name string) bool {
	isSeparator := func(r rune) bool { return r == '/' || r == '\\' }
	return name == "." || safepath.IsBelow(name) && !slices.Contains(strings.FieldsFunc(name, isSeparator), "..")
}

// Symlinks maps the links whose names start with prefix to their targets.
func (r *Remote) Symlinks(ctx context.Context, saltenv, prefix string) (map[string]string, error) {
	prefix = cleanPrefix(prefix)
	asked := question{"_symlink_list", saltenv, prefix}
	answer, err := module.Remember(&r.answers, asked, func() (value.Value, error) {
		return r.master.Request(ctx, asked.cmd, value.DictOf("saltenv", saltenv, "prefix", prefix))
	})
	if err != nil {
		return nil, err
	}
	listed, ok := answer.(*value.Dict)
	if !ok {
		return nil, fmt.Errorf("the master failed to list saltenv '%s'; see its log", saltenv)
	}
	links := map[string]string{}
	for name, target := range listed.Fields() {
		if isListable(name) && strings.HasPrefix(name, prefix) {
			links[path.Clean(name)], _ = value.AsText(target)
		}
	}
	return links, nil
}

// Envs returns the environments, in the master's order.
func (r *Remote) Envs(ctx context.Context) ([]string, error) {
	asked := question{cmd: "_file_envs"}
	answer, err := module.Remember(&r.answers, asked, func() (value.Value, error) {
		return r.master.Request(ctx, asked.cmd, value.NewDict())
	})
	if err != nil {
		return nil, err
	}
	if _, ok := value.Items(answer); !ok {
		return nil, errors.New("the master failed to list its environments; see its log")
	}
	return value.Strings(answer), nil
}
