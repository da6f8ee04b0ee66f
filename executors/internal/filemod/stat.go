package filemod

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"strings"
	"time"

	"pinch/internal/digest"
	"pinch/internal/fileops"
	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/pypath"
	"pinch/internal/value"
)

type statsArgs struct {
	Path           module.Path `salt:"path"`
	HashType       string      `salt:"hash_type,default=None"`
	FollowSymlinks bool        `salt:"follow_symlinks,default=True"`
}

// stats describes a file: its owner, mode, times, size and type, and its digest if hash_type is given.
// An owner without a name is given as a number.
func stats(ctx context.Context, env *module.Env, a statsArgs) (value.Value, error) {
	path := string(a.Path)
	info, err := fileops.Stat(path, a.FollowSymlinks)
	if err != nil {
		return nil, module.Errorf("Path not found: %s", path)
	}
	inode, ids, owner := fileops.InodeOf(info), host.OwnerOf(info), fileops.OwnerFrom(ctx, env, info)
	found := value.DictOf("inode", inode.Number, "uid", ids.UID, "gid", ids.GID, "group", owner.Group, "user", owner.User,
		"atime", seconds(inode.Accessed), "mtime", seconds(info.ModTime()), "ctime", seconds(inode.Changed),
		"size", info.Size(), "mode", fileops.ModeFrom(info.Mode()).Value())
	if a.HashType != "" {
		sum, err := digest.File(a.HashType, path)
		if err != nil {
			return nil, fileops.Worded(err)
		}
		found.Set("sum", sum)
	}
	found.Set("type", typeName(info.Mode()))
	if a.FollowSymlinks {
		found.Set("target", pypath.Real(path))
	} else {
		found.Set("target", pypath.Abs(path))
	}
	return found, nil
}

func seconds(t time.Time) float64 { return float64(t.Unix()) + float64(float64(t.Nanosecond())*1e-9) }

func typeName(mode fs.FileMode) string {
	names := []string{"file", "dir", "link", "pipe", "socket", "block", "char"}
	return names[strings.Index("fdlpsbc", fileops.TypeLetter(mode))]
}

// lstat returns the fields of lstat(2), or an empty dict for a path that is not there.
func lstat(_ context.Context, _ *module.Env, a pathArgs) (value.Value, error) {
	if err := needAbsolute(a.Path, "Path to file"); err != nil {
		return nil, err
	}
	info, err := os.Lstat(string(a.Path))
	if err != nil {
		return value.NewDict(), nil
	}
	inode, ids := fileops.InodeOf(info), host.OwnerOf(info)
	return value.DictOf("st_atime", seconds(inode.Accessed), "st_ctime", seconds(inode.Changed), "st_gid", ids.GID,
		"st_mode", inode.Mode, "st_mtime", seconds(info.ModTime()), "st_nlink", inode.Links, "st_size", info.Size(),
		"st_uid", ids.UID), nil
}

// statvfs returns the size and free space of the file system that holds a path.
func statvfs(_ context.Context, _ *module.Env, a pathArgs) (value.Value, error) {
	if err := needAbsolute(a.Path, "File path"); err != nil {
		return nil, err
	}
	return fileSystemStats(string(a.Path))
}

type accessArgs struct {
	Path module.Path `salt:"path"`
	Mode string      `salt:"mode"`
}

// access reports whether a path exists (f), or whether the minion may read (r), write (w) or run (x) it.
func access(_ context.Context, _ *module.Env, a accessArgs) (value.Value, error) {
	if err := needAbsolute(a.Path, "Path to link"); err != nil {
		return nil, err
	}
	bits, known := map[string]uint32{"f": 0, "0": 0, "x": 1, "1": 1, "w": 2, "2": 2, "r": 4, "4": 4}[a.Mode]
	if !known {
		return nil, module.Invalidf("Invalid mode specified.")
	}
	return value.Bool(mayAccess(string(a.Path), bits)), nil
}

type nameArgs struct {
	Name module.Path `salt:"name"`
}

func hasType(path module.Path, letter string) (value.Value, error) {
	info, err := os.Stat(string(path))
	if errors.Is(err, fs.ErrNotExist) {
		return value.False, nil
	}
	return value.Bool(err == nil && fileops.TypeLetter(info.Mode()) == letter), fileops.Worded(err)
}

// isChrdev reports whether a path leads to a character device.
func isChrdev(_ context.Context, _ *module.Env, a nameArgs) (value.Value, error) {
	return hasType(a.Name, "c")
}

// isBlkdev reports whether a path leads to a block device.
func isBlkdev(_ context.Context, _ *module.Env, a nameArgs) (value.Value, error) {
	return hasType(a.Name, "b")
}

// isFifo reports whether a path leads to a named pipe.
func isFifo(_ context.Context, _ *module.Env, a nameArgs) (value.Value, error) {
	return hasType(a.Name, "p")
}

// getDevmm returns the major and minor number of a device, and zeros for anything else.
func getDevmm(_ context.Context, _ *module.Env, a nameArgs) (value.Value, error) {
	var inode fileops.Inode
	if info, err := os.Stat(string(a.Name)); err == nil && info.Mode()&fs.ModeDevice != 0 {
		inode = fileops.InodeOf(info)
	}
	return value.Tuple{value.Int(inode.Major), value.Int(inode.Minor)}, nil
}
