package filestate

import (
	"context"
	"os"
	"slices"
	"strings"

	"pinch/internal/fileops"
	"pinch/internal/module"
	"pinch/internal/pypath"
	"pinch/internal/value"
)

type nameArgs struct {
	Name module.Path    `salt:"name"`
	_    module.Ignored `salt:"**kwargs"`
}

// exists fails unless a path exists. It changes nothing.
func exists(_ context.Context, _ *module.Env, a nameArgs) (module.Result, error) {
	if err := needName(a.Name, "exists"); err != nil {
		return refused(err)
	}
	if !pypath.Exists(string(a.Name)) {
		return failedf("Specified path %s does not exist", a.Name)
	}
	return unchangedf("Path %s exists", a.Name)
}

// missing fails if a path exists. It changes nothing.
func missing(_ context.Context, _ *module.Env, a nameArgs) (module.Result, error) {
	if err := needName(a.Name, "missing"); err != nil {
		return refused(err)
	}
	if pypath.Exists(string(a.Name)) {
		return failedf("Specified path %s exists", a.Name)
	}
	return unchangedf("Path %s is missing", a.Name)
}

// absent removes a file, a link, or a folder with all that is in it.
func absent(_ context.Context, env *module.Env, a nameArgs) (module.Result, error) {
	if err := needAbsolute(a.Name, "absent"); err != nil {
		return refused(err)
	}
	name, kind := string(a.Name), "File"
	if pypath.IsDir(name) && !pypath.IsLink(name) {
		kind = "Directory"
	}
	changes := value.DictOf("removed", name)
	switch {
	case kind == "Directory" && pypath.IsRoot(name):
		return failedf(`Refusing to make "/" absent`)
	case !pypath.Lexists(name):
		return unchangedf("File %s is not present", name)
	case env.Test:
		return pendingf(changes, "%s %s is set for removal", kind, name)
	}
	if _, err := fileops.Remove(name); err != nil {
		return refused(err)
	}
	return changedf(changes, "Removed %s %s", strings.ToLower(kind), name)
}

type prunedArgs struct {
	Name         module.Path `salt:"name"`
	Recurse      bool        `salt:"recurse,default=False"`
	IgnoreErrors bool        `salt:"ignore_errors,default=False"`
	OlderThan    int         `salt:"older_than,default=None"`
}

// pruned removes a folder if it is empty, and with recurse the empty folders under it.
// With ignore_errors, those that hold files are no failure.
func pruned(_ context.Context, env *module.Env, a prunedArgs) (module.Result, error) {
	name, recurse := string(a.Name), a.Recurse || a.IgnoreErrors
	if !pypath.IsDir(name) {
		return unchangedf("Directory %s is not present", name)
	}
	if err := needAbsolute(a.Name, "pruned"); err != nil {
		return refused(err)
	}
	if env.Test {
		return pendingf(value.DictOf("deleted", name), "Directory %s is set for removal", name)
	}
	done := fileops.Prune(name, recurse, a.OlderThan)
	switch {
	case !a.IgnoreErrors && !done.Succeeded(name, recurse):
		return module.Failedf("Failed to remove directory %s", name).WithChanges(value.DictOf("deleted", done.Deleted, "errors", done.Errors)), nil
	case !recurse:
		return changedf(value.DictOf("deleted", name), "Removed directory %s", name)
	case len(done.Deleted) == 0:
		return module.Unchanged(""), nil
	}
	slices.Sort(done.Deleted)
	return changedf(value.DictOf("deleted", done.Deleted), "Recursively removed empty directories under %s", name)
}

type touchArgs struct {
	Name     module.Path `salt:"name"`
	Atime    value.Value `salt:"atime,default=None"`
	Mtime    value.Value `salt:"mtime,default=None"`
	MakeDirs bool        `salt:"makedirs,default=False"`
}

// touch makes an empty file if there is none, and sets its times on every run.
func touch(ctx context.Context, env *module.Env, a touchArgs) (module.Result, error) {
	if err := needAbsolute(a.Name, "touch"); err != nil {
		return refused(err)
	}
	name := string(a.Name)
	info, absence := os.Stat(name)
	created, touched := value.DictOf("new", name), value.DictOf("touched", name)
	switch {
	case env.Test && absence != nil:
		return pendingf(created, "File %s is set to be created", name)
	case env.Test && value.IsNone(a.Atime) && value.IsNone(a.Mtime):
		return changedf(created, "File %s exists and has the correct times", name)
	case env.Test:
		return pendingf(touched, "Times set to be updated on file %s", name)
	case !a.MakeDirs && !pypath.IsDir(pypath.Dir(name)):
		return failedf("Directory not present to touch file %s", name)
	}
	if err := fileops.MakeDirs(ctx, env, pypath.Dir(name), fileops.Owner{}, ""); err != nil {
		return refused(err)
	}
	if _, err := env.Call(ctx, "file.touch", name, a.Atime, a.Mtime); err != nil {
		return module.Result{}, err
	}
	switch {
	case absence != nil:
		return changedf(created, "Created empty file %s", name)
	case info.IsDir():
		return changedf(touched, "Updated times on directory %s", name)
	}
	return changedf(touched, "Updated times on file %s", name)
}

type mknodArgs struct {
	Name  module.Path `salt:"name"`
	Type  string      `salt:"ntype"`
	Major int         `salt:"major,default=0"`
	Minor int         `salt:"minor,default=0"`
	ownerArgs
	Mode value.Value `salt:"mode,default='0600'"`
}

// mknod makes a character device (c), a block device (b) or a named pipe (p), and gives it an owner and a mode.
func mknod(ctx context.Context, env *module.Env, a mknodArgs) (module.Result, error) {
	if err := needName(a.Name, "mknod"); err != nil {
		return refused(err)
	}
	name, kind := string(a.Name), fileops.NodeName(a.Type)
	info, err := os.Stat(name)
	switch {
	case kind == "":
		return failedf("Node type unavailable: '%s'. Available node types are character ('c'), block ('b'), and pipe ('p')", a.Type)
	case err == nil && info.Mode().IsRegular():
		return failedf("File %s exists and is not a %s. Refusing to continue", name, strings.ToLower(kind))
	case err == nil && fileops.TypeLetter(info.Mode()) == a.Type:
		return a.adjust(ctx, env, fileops.InodeOf(info))
	case env.Test:
		return pendingf(nil, "%s %s is set to be created", kind, name)
	}
	ret, err := env.Call(ctx, "file.mknod", name, a.Type, a.Major, a.Minor, a.User, a.Group, a.Mode)
	if err != nil {
		return module.Result{}, err
	}
	return module.ResultFrom(ret)
}

func (a mknodArgs) adjust(ctx context.Context, env *module.Env, node fileops.Inode) (module.Result, error) {
	kind := fileops.NodeName(a.Type)
	if a.Type != "p" && (int(node.Major) != a.Major || int(node.Minor) != a.Minor) {
		return failedf("%s %s exists and has a different major/minor %d/%d. Refusing to continue", kind, a.Name, node.Major, node.Minor)
	}
	changes, err := fileops.Perms{Owner: fileops.Owner(a.ownerArgs), Mode: fileops.ModeOf(a.Mode)}.Enforce(ctx, env, string(a.Name))
	switch {
	case err != nil:
		return module.Failed(err.Error()).WithChanges(changes), nil
	case changes.Len() == 0:
		return unchangedf("%s %s is in the correct state", kind, a.Name)
	case env.Test:
		return module.Pending("", changes), nil
	}
	return module.Changed("", changes), nil
}
