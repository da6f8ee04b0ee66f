package filestate

import (
	"cmp"
	"context"
	"strings"

	"pinch/internal/fileops"
	"pinch/internal/module"
	"pinch/internal/pypath"
	"pinch/internal/value"
)

type recurseArgs struct {
	Name       module.Path   `salt:"name"`
	Source     value.Value   `salt:"source"`
	KeepSource bool          `salt:"keep_source,default=True"`
	Clean      bool          `salt:"clean,default=False"`
	Require    []value.Value `salt:"require,default=None"`
	ownerArgs
	DirMode       value.Value `salt:"dir_mode,default=None"`
	FileMode      value.Value `salt:"file_mode,default=None"`
	SymMode       value.Value `salt:"sym_mode,default=None"`
	Template      value.Value `salt:"template,default=None"`
	Context       value.Value `salt:"context,default=None"`
	Replace       bool        `salt:"replace,default=True"`
	Defaults      value.Value `salt:"defaults,default=None"`
	IncludeEmpty  bool        `salt:"include_empty,default=False"`
	Backup        string      `salt:"backup,default=''"`
	IncludePat    value.Value `salt:"include_pat,default=None"`
	ExcludePat    value.Value `salt:"exclude_pat,default=None"`
	MaxDepth      *int        `salt:"maxdepth,default=None"`
	KeepSymlinks  bool        `salt:"keep_symlinks,default=False"`
	ForceSymlinks bool        `salt:"force_symlinks,default=False"`
	fileops.WindowsACL
	Inheritance *bool       `salt:"win_inheritance,default=True"`
	Merge       bool        `salt:"merge,default=False"`
	Others      *value.Dict `salt:"**kwargs"`
	ownerAlias
}

// recurse copies a folder of the file server, each file as file.managed would. With clean it removes what the source
// does not have.
func recurse(ctx context.Context, env *module.Env, a recurseArgs) (module.Result, error) {
	if a.Others.Has("mode") {
		return failedf("'mode' is not allowed in 'file.recurse'. Please use 'file_mode' and 'dir_mode'.")
	}
	if fileops.OnWindows && (!value.IsNone(a.DirMode) || !value.IsNone(a.FileMode) || !value.IsNone(a.SymMode)) {
		return failedf("mode management is not supported on Windows")
	}
	root, owner := string(a.Name), a.owner(a.ownerAlias)
	a.ownerArgs = ownerArgs(owner)
	perms := fileops.Perms{Owner: owner, Mode: fileops.ModeOf(a.DirMode), ACL: fileops.ACL{WindowsACL: a.WindowsACL, Inheritance: a.Inheritance}}
	if err := cmp.Or(needPerms(ctx, env, perms), needAbsolute(a.Name, "recurse")); err != nil {
		return refused(err)
	}
	wanted, err := a.tree(ctx, env)
	if err != nil {
		return failedf("Recurse failed: %s", err)
	}
	if pypath.Exists(root) && !pypath.IsDir(root) {
		return failedf("The path %s exists and is not a directory", root)
	}
	if err := needTrustedRoot(root); err != nil {
		return refused(err)
	}
	if !env.Test {
		if err := perms.MakeDirs(ctx, env, root); err != nil {
			return refused(err)
		}
	}
	all := &tally{outcome: module.Success, changes: value.NewDict()}
	if err := a.copyTree(ctx, env, wanted, all); err != nil {
		return module.Result{}, err
	}
	if a.Clean {
		a.clean(ctx, env, wanted, all)
	}
	return all.result(root), nil
}

func (a *recurseArgs) copyTree(ctx context.Context, env *module.Env, wanted *tree, all *tally) error {
	file, err := module.Bind[managedArgs](ctx, env, "managed", module.ArgsOf(module.Kwargs{Dict: a.Others}, module.Kw(
		"name", "", "keep_source", a.KeepSource, "user", a.User, "group", a.Group, "mode", a.FileMode, "template", a.Template,
		"makedirs", true, "replace", a.Replace, "context", a.Context, "defaults", a.Defaults, "backup", a.Backup)))
	if err != nil {
		return err
	}
	for _, path := range sortedKeys(wanted.dirs) {
		if a.Clean && pypath.Exists(path) && !pypath.IsDir(path) && !all.makeRoom(env, path, "Replacing "+path+" with a directory") {
			continue
		}
		all.add(path)(directory(ctx, env, directoryArgs{
			Name: module.Path(path), ownerArgs: a.ownerArgs, DirMode: a.DirMode, MakeDirs: true, AllowSymlink: true,
			WindowsACL: fileops.WindowsACL{WinOwner: a.WinOwner},
		}))
	}
	for _, path := range sortedKeys(wanted.files) {
		if a.Clean && a.Replace && pypath.IsDir(path) && !all.makeRoom(env, path, "Replacing directory "+path+" with a file") {
			continue
		}
		file.Name, file.Source = module.Path(path), value.Str(wanted.files[path])
		all.add(path)(managed(ctx, env, file))
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	for _, path := range sortedKeys(wanted.links) {
		all.add(path)(symlink(ctx, env, symlinkArgs{
			Name: module.Path(path), Target: wanted.links[path], MakeDirs: true, Force: a.ForceSymlinks, ownerArgs: a.ownerArgs, Mode: a.SymMode,
		}))
	}
	return nil
}

func (a *recurseArgs) clean(ctx context.Context, env *module.Env, wanted *tree, all *tally) {
	strays, err := findStrays(ctx, env, string(a.Name), wanted.paths(), a.Require, a.ExcludePat)
	if len(strays) > 0 && env.Test {
		all.add("removed")(module.Pending(strings.Join(strays, "\n"), nil), nil)
		return
	}
	if err == nil {
		if strays, err = removeStrays(string(a.Name), strays); len(strays) > 0 {
			all.changes.Set("removed", strays)
		}
	}
	all.add("removed")(module.Unchanged(""), err)
}

// tally sums up the results for the paths of a tree.
type tally struct {
	outcome  module.Outcome
	comments []string
	changes  *value.Dict
}

// add returns a function that takes what a state function returns for path.
func (t *tally) add(path string) func(module.Result, error) {
	return func(result module.Result, err error) {
		if err != nil {
			result = module.Failed(fileops.ErrorText(err))
		}
		if result.Outcome == module.Failure || t.outcome == module.Success {
			t.outcome = result.Outcome
		}
		if result.Outcome != module.Success && result.Comment != "" {
			t.comments = append(t.comments, "#### "+path+" ####\n"+result.Comment)
		}
		if result.Changes.Len() > 0 {
			t.changes.Set(path, result.Changes)
		}
	}
}

// makeRoom removes a path of the wrong type, and reports whether it is gone.
func (t *tally) makeRoom(env *module.Env, path, forecast string) bool {
	if env.Test {
		t.add(path)(module.Pending(forecast, nil), nil)
		return false
	}
	removed, err := fileops.Remove(path)
	t.add(path)(module.Unchanged(""), err)
	return removed
}

func (t *tally) result(root string) module.Result {
	if t.changes.Len() == 0 && t.outcome == module.Success {
		return module.Unchanged("The directory " + root + " is in the correct state")
	}
	comment := cmp.Or(strings.TrimSpace(strings.Join(t.comments, "\n\n")), "Recursively updated "+root)
	return module.Result{Outcome: t.outcome, Comment: comment, Changes: t.changes}
}
