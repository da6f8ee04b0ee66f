package filemod

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"pinch/internal/fileops"
	"pinch/internal/module"
	"pinch/internal/pypath"
	"pinch/internal/value"
	"pinch/internal/winacl"
)

type aclParams struct {
	Grant       *value.Dict `salt:"grant_perms,default=None"`
	Deny        *value.Dict `salt:"deny_perms,default=None"`
	Inheritance *bool       `salt:"inheritance,default=True"`
}

func (p aclParams) wanted(owner string, reset bool) winacl.Wanted {
	return winacl.Wanted{Owner: owner, Grant: p.Grant, Deny: p.Deny, Inheritance: p.Inheritance, Reset: reset}
}

type checkACLArgs struct {
	Path  module.Path `salt:"path"`
	Ret   *value.Dict `salt:"ret,default=None"`
	Owner string      `salt:"owner,default=None"`
	aclParams
	Reset bool `salt:"reset,default=False"`
}

// checkACL gives a file its owner and permissions where they differ, and adds the changes to the state result ret.
func checkACL(_ context.Context, env *module.Env, a checkACLArgs) (value.Value, error) {
	path, err := securedArgs{Path: a.Path}.resolved()
	if err != nil {
		return nil, err
	}
	wanted, test := a.wanted(a.Owner, a.Reset), env.Test || env.Config.Bool("test")
	if err := wanted.Validate(); err != nil {
		return nil, err
	}
	changes, err := winacl.File(path).Converge(wanted, test)
	ret := extend(a.Ret, a.Path, changes)
	if err != nil {
		ret.Update(value.DictOf("result", false, "comment", strings.TrimPrefix(ret.GetStr("comment")+"\n"+err.Error(), "\n")))
	} else if test && ret.GetBool("changes") {
		ret.Set("result", nil)
	}
	return ret, nil
}

type setACLArgs struct {
	Path module.Path `salt:"path"`
	aclParams
	Reset bool `salt:"reset,default=False"`
}

// setACL grants and denies rights on a file, and returns those that it set. With reset they replace all of the file's own.
func setACL(_ context.Context, _ *module.Env, a setACLArgs) (value.Value, error) {
	set := value.NewDict()
	if a.Deny != nil {
		set.Set("deny", a.Deny)
	}
	if a.Grant != nil {
		set.Set("grant", a.Grant)
	}
	return set, winacl.File(string(a.Path)).Set(a.wanted("", a.Reset))
}

type folderParams struct {
	Path  module.Path `salt:"path"`
	Owner string      `salt:"owner,default=None"`
	aclParams
}

type folderArgs struct {
	folderParams
	Reset bool `salt:"reset,default=False"`
}

// makeFolder makes the folders above dir too, if it is told what they are to get.
func makeFolder(dir string, wanted winacl.Wanted, above *winacl.Wanted) error {
	if drive := filepath.VolumeName(dir); !pypath.IsDir(drive + `\`) {
		return module.Errorf("Drive %s is not mapped", drive)
	}
	if err := wanted.Validate(); err != nil || pypath.IsDir(dir) {
		return err
	}
	if above != nil {
		if err := makeFolder(filepath.Dir(filepath.Clean(dir)), *above, above); err != nil {
			return err
		}
	}
	if err := os.Mkdir(dir, fs.ModePerm); err != nil {
		return fileops.Worded(err)
	}
	_, err := winacl.File(dir).Converge(wanted, false)
	return err
}

// makeFolderWithACL makes one folder with an owner and permissions, unless it exists.
func makeFolderWithACL(_ context.Context, _ *module.Env, a folderArgs) (value.Value, error) {
	return value.True, makeFolder(pypath.ExpandVars(string(a.Path)), a.wanted(a.Owner, a.Reset), nil)
}

// makeParentsWithACL makes the folders that would hold path, each with the owner and permissions.
// To make path itself, end it with a backslash.
func makeParentsWithACL(_ context.Context, _ *module.Env, a folderArgs) (value.Value, error) {
	dir, wanted := pypath.Norm(pypath.Dir(pypath.ExpandVars(string(a.Path)))), a.wanted(a.Owner, a.Reset)
	switch {
	case pypath.IsDir(dir):
		return value.Str("Directory '" + dir + "' already exists"), nil
	case pypath.Exists(dir):
		return value.Str("The path '" + dir + "' already exists and is not a directory"), nil
	}
	return value.True, makeFolder(dir, wanted, &wanted)
}

type foldersArgs struct {
	folderParams
	Reset bool `salt:"reset,default=True"`
}

// makeFoldersWithACL makes a folder and the missing ones above it. Only the last is subject to inheritance and reset.
func makeFoldersWithACL(_ context.Context, _ *module.Env, a foldersArgs) (value.Value, error) {
	above := winacl.Wanted{Owner: a.Owner, Grant: a.Grant, Deny: a.Deny}
	return value.True, makeFolder(pypath.ExpandVars(string(a.Path)), a.wanted(a.Owner, a.Reset), &above)
}

type forcedRemoveArgs struct {
	Path  module.Path `salt:"path"`
	Force bool        `salt:"force,default=False"`
}

// removeUnlessReadOnly deletes a file, a link or a whole folder. If a file is marked read-only, it deletes nothing without force.
func removeUnlessReadOnly(ctx context.Context, env *module.Env, a forcedRemoveArgs) (value.Value, error) {
	path := string(a.Path)
	if !filepath.IsAbs(path) {
		return nil, module.Invalidf("File path must be absolute: %s", path)
	}
	if !pypath.Lexists(path) {
		return nil, module.Errorf("Path not found: %s", path)
	}
	if !a.Force {
		err := filepath.Walk(path, func(name string, info fs.FileInfo, err error) error {
			if err == nil && info.Mode().IsRegular() && info.Mode()&0o200 == 0 {
				return module.Errorf("Could not remove '%s': it is read-only, and force is not set", name)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return remove(ctx, env, removeArgs{Path: a.Path})
}

type windowsSymlinkArgs struct {
	Src    string         `salt:"src"`
	Link   module.Path    `salt:"link"`
	Force  bool           `salt:"force,default=False"`
	Atomic bool           `salt:"atomic,default=False"`
	_      module.Ignored `salt:"follow_symlinks,default=True"`
}

// windowsSymlink makes link a symbolic link to src. With force or atomic it replaces a file or link, but never a folder.
func windowsSymlink(ctx context.Context, env *module.Env, a windowsSymlinkArgs) (value.Value, error) {
	return symlink(ctx, env, symlinkArgs{Src: pypath.Norm(a.Src), Path: a.Link, Force: a.Force, Atomic: a.Atomic})
}
