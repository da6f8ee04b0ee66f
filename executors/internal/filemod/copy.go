package filemod

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"pinch/internal/fileops"
	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/pypath"
	"pinch/internal/value"
)

type renameArgs struct {
	Src module.Path `salt:"src"`
	Dst module.Path `salt:"dst"`
}

// rename gives a file or folder another name on the same file system.
func rename(_ context.Context, _ *module.Env, a renameArgs) (value.Value, error) {
	if err := needAbsolute(a.Src, "File path"); err != nil {
		return nil, err
	}
	// Unlike os.Rename, the system call replaces an empty folder.
	if os.Rename(string(a.Src), string(a.Dst)) != nil && syscall.Rename(string(a.Src), string(a.Dst)) != nil {
		return nil, module.Errorf("Could not rename '%s' to '%s'", a.Src, a.Dst)
	}
	return value.True, nil
}

type moveArgs struct {
	renameArgs
	OnlyRename bool `salt:"disallow_copy_and_unlink,default=False"`
}

// move moves a file or folder to dst, or into it if that is a folder. Between file systems it copies,
// and removes the original last.
func move(ctx context.Context, env *module.Env, a moveArgs) (value.Value, error) {
	if a.OnlyRename {
		return rename(ctx, env, a.renameArgs)
	}
	if err := needAbsolute(a.Src, "Source path"); err != nil {
		return nil, err
	}
	if err := needAbsolute(a.Dst, "Destination path"); err != nil {
		return nil, err
	}
	if err := moveTo(string(a.Src), string(a.Dst)); err != nil {
		return nil, module.Errorf("Unable to move '%s' to '%s': %s", a.Src, a.Dst, fileops.ErrorText(err))
	}
	return value.DictOf("result", true, "comment", fmt.Sprintf("'%s' moved to '%s'", a.Src, a.Dst)), nil
}

func moveTo(src, dst string) error {
	if pypath.IsDir(dst) {
		if dst = pypath.Join(dst, filepath.Base(src)); pypath.Exists(dst) {
			return fmt.Errorf("Destination path '%s' already exists", dst)
		}
	} else if pypath.IsDir(src) && !pypath.IsLink(src) && pypath.Lexists(dst) {
		return &fs.PathError{Path: dst, Err: syscall.EEXIST}
	}
	return fileops.Move(src, dst)
}

type copyArgs struct {
	renameArgs
	Recurse        bool `salt:"recurse,default=False"`
	RemoveExisting bool `salt:"remove_existing,default=False"`
}

// copyPath copies a file, or with recurse a folder, and gives dst the owner and mode of src.
// What dst already holds stays, unless remove_existing is set.
func copyPath(ctx context.Context, env *module.Env, a copyArgs) (value.Value, error) {
	src, dst := string(a.Src), string(a.Dst)
	if err := needAbsolute(a.Src, "File path"); err != nil {
		return nil, err
	}
	info, err := os.Stat(src)
	if err != nil {
		return nil, module.Errorf("No such file or directory '%s'", src)
	}
	if (info.IsDir() || pypath.IsDir(dst)) && !a.Recurse {
		return nil, module.Invalidf("Cannot copy overwriting a directory without recurse flag set to true!")
	}
	switch {
	case pypath.Within(pypath.Real(src), pypath.Real(dst)):
		err = fs.ErrInvalid
	case !info.IsDir():
		err = copyWithPerms(src, dst, info)
	case a.RemoveExisting:
		err = fileops.Install(dst, func(temp string) error { return fileops.Cloning{}.Clone(src, temp) })
	default:
		err = mergeTree(src, dst)
	}
	if err != nil {
		env.Log.Error("Could not copy", "src", src, "dst", dst, "error", err)
		return nil, module.Errorf("Could not copy '%s' to '%s'", src, dst)
	}
	if info.IsDir() {
		_, err = fileops.Perms{Owner: fileops.OwnerFrom(ctx, env, info), Mode: fileops.ModeFrom(info.Mode())}.Enforce(ctx, env, dst)
	}
	return value.True, err
}

func copyWithPerms(src, dst string, info fs.FileInfo) error {
	if pypath.IsDir(dst) {
		dst = pypath.Join(dst, filepath.Base(src))
	}
	if pypath.IsLink(dst) { // what a link leads to keeps its own owner and mode
		return fileops.CopyFile(src, dst, host.WriteOptions{FollowSymlinks: true, NewMode: info.Mode()})
	}
	opts := host.WriteOptions{Mode: info.Mode(), ExactMode: true}
	if os.Geteuid() == 0 {
		opts.Owner = new(host.OwnerOf(info))
	}
	return fileops.CopyFile(src, dst, opts)
}

func mergeTree(src, dst string) error {
	for folder := range pypath.Walk(src) {
		relative, _ := filepath.Rel(src, folder.Path)
		dir := filepath.Join(dst, relative)
		if err := os.MkdirAll(dir, fs.ModePerm); err != nil {
			return err
		}
		for _, file := range folder.Files {
			err := fileops.CopyFile(file, filepath.Join(dir, filepath.Base(file)), host.WriteOptions{FollowSymlinks: true})
			if err != nil {
				return err
			}
		}
	}
	return nil
}
