package filemod

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"time"

	"pinch/internal/fileops"
	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/pypath"
	"pinch/internal/textedit"
	"pinch/internal/textenc"
	"pinch/internal/value"
)

type readArgs struct {
	Path   string `salt:"path"`
	Binary bool   `salt:"binary,default=False"`
}

// read returns the content of a file: text, which must be UTF-8, or with binary its bytes.
func read(_ context.Context, _ *module.Env, a readArgs) (value.Value, error) {
	data, err := os.ReadFile(a.Path)
	if err != nil || a.Binary {
		return value.Bytes(data), fileops.Worded(err)
	}
	return value.Str(data), textenc.Check(a.Path, string(data))
}

type linesArgs struct {
	Path    module.Path    `salt:"path"`
	Lines   []value.Value  `salt:"*args"`
	_       module.Ignored `salt:"**kwargs"`
	Instead value.Value    `salt:"args,optional"`
}

func (a linesArgs) lines() []string {
	if a.Instead != nil {
		return value.Strings(a.Instead)
	}
	return value.Strings(value.Tuple(a.Lines))
}

// write replaces the content of a file with lines.
func write(_ context.Context, _ *module.Env, a linesArgs) (value.Value, error) {
	lines := a.lines()
	err := host.WriteFile(string(a.Path), []byte(textedit.Terminated(lines, "\n")), host.WriteOptions{FollowSymlinks: true})
	return value.Str(fmt.Sprintf(`Wrote %d lines to "%s"`, len(lines), a.Path)), fileops.Worded(err)
}

// appendLines adds lines to the end of an existing file, in place.
func appendLines(_ context.Context, _ *module.Env, a linesArgs) (value.Value, error) {
	lines := a.lines()
	file, err := textedit.Open(string(a.Path), "")
	if err == nil {
		err = file.Append(lines...)
	}
	return value.Str(fmt.Sprintf(`Wrote %d lines to "%s"`, len(lines), a.Path)), fileops.Worded(err)
}

// prependLines adds lines to the start of a file, which it makes if need be.
func prependLines(_ context.Context, _ *module.Env, a linesArgs) (value.Value, error) {
	lines := a.lines()
	file, err := textedit.OpenOrNew(string(a.Path))
	if err == nil {
		err = file.Save(textedit.Prepend(file.Text, lines...))
	}
	return value.Str(fmt.Sprintf(`Prepended %d lines to "%s"`, len(lines), a.Path)), fileops.Worded(err)
}

type touchArgs struct {
	Name  module.Path `salt:"name"`
	Atime value.Value `salt:"atime,default=None"`
	Mtime value.Value `salt:"mtime,default=None"`
}

// touch makes an empty file if there is none, and sets its times: seconds since 1970, or else now.
func touch(_ context.Context, _ *module.Env, a touchArgs) (value.Value, error) {
	name, now := string(a.Name), time.Now()
	times := [2]time.Time{now, now}
	for i, given := range []value.Value{a.Atime, a.Mtime} {
		if value.IsNone(given) {
			continue
		}
		since, err := strconv.ParseFloat(value.String(given), 64)
		if err != nil {
			return nil, module.Invalidf("atime and mtime must be integers")
		}
		times[i] = time.Unix(int64(since), int64((since-float64(int64(since)))*1e9))
	}
	var err error
	if !pypath.Exists(name) {
		err = host.WriteFile(name, nil, host.WriteOptions{FollowSymlinks: true, Exclusive: true})
	}
	if err == nil || errors.Is(err, os.ErrExist) {
		err = os.Chtimes(name, times[0], times[1])
	}
	if err != nil {
		return nil, module.Errorf("%s", module.Strerror(err))
	}
	return value.True, nil
}

type seekReadArgs struct {
	Path   module.Path `salt:"path"`
	Size   int         `salt:"size"`
	Offset int         `salt:"offset"`
}

// seekRead returns up to size bytes from an offset of a file.
func seekRead(_ context.Context, _ *module.Env, a seekReadArgs) (value.Value, error) {
	if a.Size < 0 {
		return nil, module.Invalidf("size must not be negative")
	}
	file, err := os.Open(string(a.Path))
	if err != nil {
		return nil, fileops.Worded(err)
	}
	defer file.Close()
	data, err := io.ReadAll(io.NewSectionReader(file, int64(a.Offset), int64(a.Size)))
	return value.Bytes(data), fileops.Worded(err)
}

type seekWriteArgs struct {
	Path   module.Path `salt:"path"`
	Data   string      `salt:"data"`
	Offset int         `salt:"offset"`
}

// seekWrite overwrites bytes at an offset of a file, in place, and returns how many.
func seekWrite(_ context.Context, _ *module.Env, a seekWriteArgs) (value.Value, error) {
	file, err := os.OpenFile(string(a.Path), os.O_WRONLY, 0)
	if err != nil {
		return nil, fileops.Worded(err)
	}
	defer file.Close()
	written, err := file.WriteAt([]byte(a.Data), int64(a.Offset))
	if err == nil {
		err = file.Sync()
	}
	return value.Int(written), fileops.Worded(err)
}

type truncateArgs struct {
	Path   module.Path `salt:"path"`
	Length int         `salt:"length"`
}

// truncate cuts or extends a file to a length, in place.
func truncate(_ context.Context, _ *module.Env, a truncateArgs) (value.Value, error) {
	return nil, fileops.Worded(os.Truncate(string(a.Path), int64(a.Length)))
}
