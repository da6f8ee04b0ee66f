package filemod

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"syscall"

	"pinch/internal/fileops"
	"pinch/internal/module"
	"pinch/internal/pypath"
	"pinch/internal/value"
)

type ownerArgs struct {
	User  value.Value `salt:"user,default=None"`
	Group value.Value `salt:"group,default=None"`
}

func (a ownerArgs) owner() fileops.Owner { return fileops.Owner(a) }

type mkdirArgs struct {
	Path module.Path `salt:"dir_path"`
	ownerArgs
	Mode value.Value `salt:"mode,default=None"`
}

// mkdir makes a folder and those above it, unless it exists.
func mkdir(ctx context.Context, env *module.Env, a mkdirArgs) (value.Value, error) {
	return value.True, fileops.MakeDirs(ctx, env, pypath.Norm(string(a.Path)), a.owner(), fileops.ModeOf(a.Mode))
}

type makedirsArgs struct {
	Path module.Path `salt:"path"`
	ownerArgs
	Mode value.Value `salt:"mode,default=None"`
}

// makedirs makes the folder that would hold path. To make path itself, end it with a slash.
func makedirs(ctx context.Context, env *module.Env, a makedirsArgs) (value.Value, error) {
	dir := pypath.Norm(pypath.Dir(string(a.Path)))
	switch {
	case pypath.IsDir(dir):
		return value.Str("Directory '" + dir + "' already exists"), nil
	case pypath.Exists(dir):
		return value.Str("The path '" + dir + "' already exists and is not a directory"), nil
	}
	return nil, fileops.MakeDirs(ctx, env, dir, a.owner(), fileops.ModeOf(a.Mode))
}

type makedirsPermsArgs struct {
	Name module.Path `salt:"name"`
	ownerArgs
	Mode value.Value `salt:"mode,default='0755'"`
}

// makedirsPerms makes a new folder and the missing ones above it, each with the given owner and mode.
func makedirsPerms(ctx context.Context, env *module.Env, a makedirsPermsArgs) (value.Value, error) {
	if pypath.Exists(string(a.Name)) {
		return nil, fileops.Worded(&fs.PathError{Path: string(a.Name), Err: syscall.EEXIST})
	}
	return nil, fileops.MakeDirs(ctx, env, string(a.Name), a.owner(), fileops.ModeOf(a.Mode))
}

type rmdirArgs struct {
	Path      module.Path `salt:"path"`
	Recurse   bool        `salt:"recurse,default=False"`
	Verbose   bool        `salt:"verbose,default=False"`
	OlderThan int         `salt:"older_than,default=None"`
}

// rmdir removes an empty folder, and with recurse the empty folders under it. older_than, in days, spares newer ones.
func rmdir(_ context.Context, _ *module.Env, a rmdirArgs) (value.Value, error) {
	if err := needAbsoluteDir(a.Path, "File"); err != nil {
		return nil, err
	}
	done := fileops.Prune(string(a.Path), a.Recurse, a.OlderThan)
	succeeded := done.Succeeded(string(a.Path), a.Recurse)
	if a.Verbose {
		return value.DictOf("deleted", done.Deleted, "errors", done.Errors, "result", succeeded), nil
	}
	return value.Bool(succeeded), nil
}

type removeArgs struct {
	Path module.Path    `salt:"path"`
	_    module.Ignored `salt:"**kwargs"`
}

// remove deletes a file, a link or a whole folder, and reports whether there was one.
func remove(_ context.Context, _ *module.Env, a removeArgs) (value.Value, error) {
	if !filepath.IsAbs(string(a.Path)) {
		return nil, module.Invalidf("File path must be absolute: %s", a.Path)
	}
	removed, err := fileops.Remove(string(a.Path))
	return value.Bool(removed), err
}

type fifoArgs struct {
	Name module.Path `salt:"name"`
	ownerArgs
	Mode value.Value `salt:"mode,default='0660'"`
}

type deviceArgs struct {
	Name  module.Path `salt:"name"`
	Major int         `salt:"major"`
	Minor int         `salt:"minor"`
	ownerArgs
	Mode value.Value `salt:"mode,default='0660'"`
}

type mknodArgs struct {
	Name  module.Path `salt:"name"`
	Type  string      `salt:"ntype"`
	Major int         `salt:"major,default=0"`
	Minor int         `salt:"minor,default=0"`
	ownerArgs
	Mode value.Value `salt:"mode,default='0600'"`
}

// mknod makes a character device (c), a block device (b) or a named pipe (p), and the folders above it.
func mknod(ctx context.Context, env *module.Env, a mknodArgs) (value.Value, error) {
	if fileops.NodeName(a.Type) == "" {
		return nil, module.Invalidf(
			"Node type unavailable: '%s'. Available node types are character ('c'), block ('b'), and pipe ('p').", a.Type)
	}
	if _, err := makedirs(ctx, env, makedirsArgs{Path: a.Name, ownerArgs: a.ownerArgs}); err != nil {
		return nil, err
	}
	return makeNode(ctx, env, a.Type, deviceArgs{a.Name, a.Major, a.Minor, a.ownerArgs, a.Mode})
}

// mknodChrdev makes a character device.
func mknodChrdev(ctx context.Context, env *module.Env, a deviceArgs) (value.Value, error) {
	return makeNode(ctx, env, "c", a)
}

// mknodBlkdev makes a block device.
func mknodBlkdev(ctx context.Context, env *module.Env, a deviceArgs) (value.Value, error) {
	return makeNode(ctx, env, "b", a)
}

// mknodFifo makes a named pipe.
func mknodFifo(ctx context.Context, env *module.Env, a fifoArgs) (value.Value, error) {
	return makeNode(ctx, env, "p", deviceArgs{Name: a.Name, ownerArgs: a.ownerArgs, Mode: a.Mode})
}

func makeNode(ctx context.Context, env *module.Env, kind string, a deviceArgs) (value.Value, error) {
	name := string(a.Name)
	changes := value.DictOf("new", fileops.NodeName(kind)+" "+name+" created.")
	if env.Test {
		return module.Pending("", changes).With("name", name).Dict(), nil
	}
	err := fileops.MakeNode(name, kind, a.Major, a.Minor)
	if errors.Is(err, fs.ErrExist) {
		return module.Failedf("File %s exists and cannot be overwritten", name).With("name", name).Dict(), nil
	}
	if err == nil {
		_, err = fileops.Perms{Owner: a.owner(), Mode: fileops.ModeOf(a.Mode)}.Enforce(ctx, env, name)
	}
	return module.Changed("", changes).With("name", name).Dict(), fileops.Worded(err)
}
