package cpmod

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/base64"
	"io"
	"os"
	"path/filepath"

	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/pypath"
	"pinch/internal/value"
)

type recvArgs struct {
	Files *value.Dict `salt:"files"`
	Dest  string      `salt:"dest"`
}

// recv writes the files that salt-cp sends, a map of names to contents, to dest or into it.
// It maps each path to whether it was written.
func recv(_ context.Context, env *module.Env, a recvArgs) (value.Value, error) {
	written := value.NewDict()
	for name, data := range a.Files.Fields() {
		dest := a.Dest
		if pypath.IsDir(dest) {
			dest = intoFolder(dest, filepath.Base(name))
		} else if filepath.Base(name) != filepath.Base(dest) && !pypath.IsDir(filepath.Dir(dest)) {
			return value.Str("Destination unavailable"), nil
		}
		content, ok := value.AsText(data)
		if !ok {
			return nil, module.Invalidf("The content of '%s' must be a string, not %s", name, data.TypeName())
		}
		err := host.WriteFile(dest, []byte(content), host.WriteOptions{FollowSymlinks: true})
		if err != nil {
			env.Log.Error("Cannot write a file from salt-cp", "error", err)
		}
		written.Set(dest, err == nil)
	}
	return written, nil
}

type recvChunkedArgs struct {
	Dest       string  `salt:"dest"`
	Chunk      *string `salt:"chunk"`
	Append     bool    `salt:"append,default=False"`
	Compressed bool    `salt:"compressed,default=True"`
	Mode       *int    `salt:"mode,default=None"`
}

// recvChunked writes or appends one base64 chunk from salt-cp --chunked, or makes a folder if the chunk is None.
// It returns True, or the reason for a failure.
func recvChunked(_ context.Context, env *module.Env, a recvChunkedArgs) (value.Value, error) {
	var err error
	switch {
	case a.Chunk != nil:
		err = writeChunk(a)
	case pypath.IsFile(a.Dest):
		return value.Str("Path exists and is a file"), nil
	default:
		err = os.MkdirAll(a.Dest, 0o777)
	}
	if err != nil {
		env.SetRetcode(1)
		return value.Str(module.OSErrorText(err)), nil
	}
	return value.True, nil
}

func writeChunk(a recvChunkedArgs) error {
	data, err := decodeChunk(*a.Chunk, a.Compressed)
	if err != nil {
		return module.Errorf("Malformed chunk: %w", err)
	}
	if err := os.MkdirAll(filepath.Dir(a.Dest), 0o777); err != nil {
		return err
	}
	if a.Append && pypath.Exists(a.Dest) {
		return host.AppendFile(a.Dest, data) // writing the whole file anew for each chunk would take quadratic time
	}
	opts := host.WriteOptions{FollowSymlinks: true}
	if a.Mode != nil {
		opts.Mode, opts.ExactMode = host.FileMode(uint32(*a.Mode)&0o7777), true
	}
	return host.WriteFile(a.Dest, data, opts)
}

func decodeChunk(chunk string, compressed bool) ([]byte, error) {
	data, err := base64.StdEncoding.DecodeString(chunk)
	if err != nil || !compressed || len(data) == 0 {
		return data, err
	}
	unpacked, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(unpacked)
}
