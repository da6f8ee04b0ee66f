package cpmod

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pinch/internal/glob"
	"pinch/internal/module"
	"pinch/internal/pypath"
	"pinch/internal/value"
)

type pushArgs struct {
	Path         string `salt:"path"`
	KeepSymlinks bool   `salt:"keep_symlinks,default=False"`
	UploadPath   string `salt:"upload_path,default=None"`
	RemoveSource bool   `salt:"remove_source,default=False"`
}

// push sends a file to the master's cache, under minions/ID/files, and says whether that worked.
// The path must be absolute, and the master must have file_recv on.
func push(ctx context.Context, env *module.Env, a pushArgs) (value.Value, error) {
	if !isPushable(a.Path) || strings.Contains(a.UploadPath, "../") || !pypath.IsFile(a.Path) {
		return value.False, nil
	}
	if env.Master == nil {
		return nil, module.Errorf("cp.push needs a master, and this minion runs without one")
	}
	if real, err := filepath.EvalSymlinks(a.Path); err == nil && !a.KeepSymlinks {
		a.Path = real
	}
	if a.UploadPath == "" {
		a.UploadPath = a.Path
	}
	if sent, err := upload(ctx, env, a.Path, a.UploadPath); !sent {
		return value.False, err
	}
	if a.RemoveSource {
		if err := os.Remove(a.Path); err != nil {
			env.Log.Error("cp.push sent the file, but cannot remove it", "error", err)
			return value.False, nil
		}
	}
	return value.True, nil
}

func isPushable(path string) bool { return filepath.IsAbs(path) && !strings.Contains(path, "../") }

func upload(ctx context.Context, env *module.Env, path, as string) (sent bool, err error) {
	file, err := os.Open(path)
	if err != nil {
		return false, osError(err)
	}
	defer file.Close()
	as = filepath.ToSlash(filepath.Clean(as[len(filepath.VolumeName(as)):]))
	components := strings.Split(strings.TrimLeft(as, "/"), "/")

	chunk := make([]byte, max(env.Config.Int("file_buffer_size"), 4096))
	for offset := int64(0); ; {
		n, err := io.ReadFull(file, chunk)
		if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
			return false, osError(err)
		}
		if n == 0 && offset > 0 {
			return true, nil
		}
		answer, err := env.Master.Request(ctx, "_file_recv", value.DictOf("path", components, "loc", offset, "data", chunk[:n]))
		if err != nil {
			return false, err
		}
		if !value.Truth(answer) {
			env.Log.Error("The master refused a file; it needs file_recv on, and a file_recv_max_size that is large enough", "path", path)
			return false, nil
		}
		if offset += int64(n); n < len(chunk) {
			return true, nil
		}
	}
}

type pushDirArgs struct {
	Path       string  `salt:"path"`
	Glob       *string `salt:"glob,default=None"`
	UploadPath string  `salt:"upload_path,default=None"`
}

// pushDir sends the files under a folder as push does, or only those whose names match glob.
// It returns False if there are none or one fails.
func pushDir(ctx context.Context, env *module.Env, a pushDirArgs) (value.Value, error) {
	dir, err := filepath.EvalSymlinks(a.Path)
	if err != nil || !isPushable(a.Path) {
		return value.False, nil
	}
	if pypath.IsFile(dir) {
		return push(ctx, env, pushArgs{Path: dir, UploadPath: a.UploadPath})
	}
	files := slices.DeleteFunc(filesUnder(dir), func(path string) bool {
		return a.Glob != nil && !glob.Match(*a.Glob, filepath.Base(path))
	})
	for _, path := range files {
		one := pushArgs{Path: path}
		if a.UploadPath != "" {
			one.UploadPath = a.UploadPath + "/" + strings.TrimPrefix(path, dir)
		}
		if sent, err := push(ctx, env, one); !value.Truth(sent) {
			return sent, err
		}
	}
	return value.Bool(len(files) > 0), nil
}
