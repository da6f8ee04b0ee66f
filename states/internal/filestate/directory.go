package filestate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pinch/internal/fileops"
	"pinch/internal/module"
	"pinch/internal/pypath"
	"pinch/internal/value"
)

type directoryArgs struct {
	Name module.Path `salt:"name"`
	ownerArgs
	Recurse        value.Value   `salt:"recurse,default=None"`
	MaxDepth       *int          `salt:"max_depth,default=None"`
	DirMode        value.Value   `salt:"dir_mode,default=None"`
	FileMode       value.Value   `salt:"file_mode,default=None"`
	MakeDirs       bool          `salt:"makedirs,default=False"`
	Clean          bool          `salt:"clean,default=False"`
	Require        []value.Value `salt:"require,default=None"`
	ExcludePat     value.Value   `salt:"exclude_pat,default=None"`
	FollowSymlinks bool          `salt:"follow_symlinks,default=False"`
	Force          bool          `salt:"force,default=False"`
	BackupName     string        `salt:"backupname,default=None"`
	AllowSymlink   bool          `salt:"allow_symlink,default=True"`
	ChildrenOnly   bool          `salt:"children_only,default=False"`
	fileops.WindowsACL
	Inheritance *bool          `salt:"win_inheritance,default=True"`
	ResetPerms  bool           `salt:"win_perms_reset,default=False"`
	_           module.Ignored `salt:"**kwargs"`
	Mode        value.Value    `salt:"mode,optional"`
	ownerAlias
}

// directory makes a folder and gives it an owner and a mode, with recurse also to all that is in it.
// With clean it removes what no required state manages.
func directory(ctx context.Context, env *module.Env, a directoryArgs) (module.Result, error) {
	if last := len(a.Name) - 1; last > len(filepath.VolumeName(string(a.Name))) && os.IsPathSeparator(a.Name[last]) {
		a.Name = a.Name[:last]
	}
	if a.MaxDepth != nil && a.Clean {
		return failedf("Cannot specify both max_depth and clean")
	}
	f := &folder{directoryArgs: a, path: string(a.Name), changes: value.NewDict()}
	f.perms = fileops.Perms{
		Owner: a.owner(a.ownerAlias), Mode: cmp.Or(fileops.ModeOf(a.DirMode), fileops.ModeOf(a.Mode)), FollowSymlinks: a.FollowSymlinks,
		ACL: fileops.ACL{WindowsACL: a.WindowsACL, Inheritance: a.Inheritance, Reset: a.ResetPerms},
	}
	if fileops.OnWindows && a.WinOwner == "" && !fileops.Given(f.perms.User) {
		f.perms.ACL.WinOwner = value.String(fileops.OwnAccount())
	}
	var badRecurse error
	f.inherited, badRecurse = recursionOf(a.Recurse)
	if err := cmp.Or(needPerms(ctx, env, f.perms), needAbsolute(a.Name, "directory"), badRecurse); err != nil {
		return refused(err)
	}
	result, err := f.run(ctx, env)
	if err != nil {
		return module.Failed(fileops.ErrorText(err)).WithChanges(f.changes), nil
	}
	return result, nil
}

func recursionOf(recurse value.Value) ([]string, error) {
	if !value.Truth(recurse) {
		return nil, nil
	}
	if _, isList := value.Items(recurse); !isList {
		return nil, errors.New(`"recurse" must be formed as a list of strings`)
	}
	known, words := []string{"user", "group", "mode", "ignore_files", "ignore_dirs", "silent"}, value.Strings(recurse)
	if slices.ContainsFunc(words, func(word string) bool { return !slices.Contains(known, word) }) {
		return nil, fmt.Errorf(`Types for "recurse" limited to "%s".`, strings.Join(known, `", "`))
	}
	if slices.Contains(words, "ignore_files") && slices.Contains(words, "ignore_dirs") {
		return nil, errors.New(`Must not specify "recurse" options "ignore_files" and "ignore_dirs" at the same time.`)
	}
	return words, nil
}

// folder is one run of file.directory.
type folder struct {
	directoryArgs
	path      string
	perms     fileops.Perms
	inherited []string // the words of recurse
	changes   *value.Dict
}

func (f *folder) recurses(word string) bool { return slices.Contains(f.inherited, word) }

func (f *folder) run(ctx context.Context, env *module.Env) (module.Result, error) {
	blocked := pypath.IsFile(f.path) || ((!f.AllowSymlink || f.Force) && pypath.IsLink(f.path))
	if blocked {
		if err := f.makeRoom(env); err != nil {
			return module.Result{}, err
		}
	}
	if blocked || !pypath.IsDir(f.path) {
		return f.create(ctx, env)
	}
	strays, err := f.survey(ctx, env)
	if err == nil && f.changes.Len() > 0 && (f.Clean || len(f.inherited) > 0) {
		err = needTrustedRoot(f.path)
	}
	switch {
	case err != nil:
		f.changes = nil
		return module.Result{}, err
	case f.changes.Len() == 0 && fileops.OnWindows && !env.Test:
		return unchangedf("Directory %s is in the correct state", f.path)
	case f.changes.Len() == 0:
		return unchangedf("The directory %s is in the correct state", f.path)
	case env.Test:
		return module.Pending(f.forecast(f.changes), f.changes), nil
	}
	return f.update(ctx, env, strays)
}

// makeRoom takes a file or link out of the way, if the arguments allow it.
func (f *folder) makeRoom(env *module.Env) error {
	kind := "Symlink"
	if pypath.IsFile(f.path) {
		kind = "File"
	}
	switch {
	case f.BackupName != "":
		return f.backUp(env)
	case !f.Force:
		return fmt.Errorf("Specified location %s exists and is a %s", f.path, strings.ToLower(kind))
	case env.Test:
		f.changes.Set("forced", kind+" would be forcibly replaced")
		return nil
	}
	if err := os.Remove(f.path); err != nil {
		return err
	}
	f.changes.Set("forced", kind+" was forcibly replaced")
	return nil
}

func (f *folder) backUp(env *module.Env) error {
	taken := pypath.Lexists(f.BackupName)
	if taken && !f.Force {
		return fmt.Errorf("File exists where the backup target %s should go", f.BackupName)
	}
	if !env.Test {
		return fileops.Move(f.path, f.BackupName)
	}
	if taken {
		f.changes.Set("forced", "Existing file at backup path "+f.BackupName+" would be removed")
	}
	f.changes.Set("backup", f.path+" would be renamed to "+f.BackupName)
	return nil
}

func (f *folder) create(ctx context.Context, env *module.Env) (module.Result, error) {
	created := value.DictOf(f.path, value.DictOf("directory", "new"))
	f.changes.Update(created)
	switch {
	case env.Test && f.changes.Has("backup"):
		return pendingf(f.changes, "%s would be backed up and replaced with a new directory", f.path)
	case env.Test:
		return module.Pending(f.forecast(created), f.changes), nil
	case !f.MakeDirs && !pypath.IsDir(pypath.Dir(f.path)):
		return module.Result{}, fmt.Errorf("No directory to create %s in", f.path)
	}
	above := f.perms
	above.ACL.Reset = false
	err := above.MakeDirs(ctx, env, f.path)
	if err == nil && f.ResetPerms {
		_, err = f.perms.Enforce(ctx, env, f.path)
	}
	if !pypath.IsDir(f.path) {
		f.changes.Delete(f.path)
	}
	return module.Changed("", f.changes), err
}

func (f *folder) forecast(changes *value.Dict) string {
	if fileops.OnWindows {
		return `The directory "` + f.path + `" will be changed`
	}
	var text strings.Builder
	text.WriteString("The following files will be changed:\n")
	for path, lacking := range changes.Fields() {
		for what, wanted := range lacking.(*value.Dict).Fields() {
			fmt.Fprintf(&text, "%s: %s - %s\n", path, what, value.String(wanted))
		}
	}
	return text.String()
}

// descendants yields each path that recurse reaches, with what it should have.
func (f *folder) descendants() iter.Seq2[string, fileops.Perms] {
	dirs := fileops.Perms{FollowSymlinks: f.FollowSymlinks, ACL: f.perms.ACL}
	if f.recurses("user") {
		dirs.User = f.perms.User
	}
	if f.recurses("group") {
		dirs.Group = f.perms.Group
	}
	files := dirs
	if f.recurses("mode") {
		dirs.Mode, files.Mode = f.perms.Mode, cmp.Or(fileops.ModeOf(f.FileMode), f.perms.Mode)
	}
	return func(yield func(string, fileops.Perms) bool) {
		if len(f.inherited) == 0 {
			return
		}
		all := func(paths []string, perms fileops.Perms, unless string) bool {
			return f.recurses(unless) || !slices.ContainsFunc(paths, func(path string) bool { return !yield(path, perms) })
		}
		for level := range pypath.Walk(f.path) {
			if f.MaxDepth != nil && level.Depth >= *f.MaxDepth {
				level.Dirs = nil
			} else if !all(level.Files, files, "ignore_files") || !all(level.Dirs, dirs, "ignore_dirs") {
				return
			}
		}
	}
}

// survey records by path what differs, and returns the paths that clean is to remove.
func (f *folder) survey(ctx context.Context, env *module.Env) (strays []string, err error) {
	compare := func(path string, perms fileops.Perms) {
		info, missing := fileops.Stat(path, f.FollowSymlinks)
		if missing != nil {
			return
		}
		lacking, failure := perms.Differences(ctx, env, path, info)
		if err = cmp.Or(err, failure); fileops.OnWindows {
			f.changes.Update(lacking) // Salt does not say there which path changes
		} else if lacking.Len() > 0 {
			f.changes.Set(path, lacking)
		}
	}
	for path, perms := range f.descendants() {
		compare(path, perms)
	}
	if !f.ChildrenOnly {
		compare(f.path, f.perms)
	}
	if f.Clean && err == nil {
		strays, err = findStrays(ctx, env, f.path, nil, f.Require, f.ExcludePat)
	}
	for _, path := range strays {
		f.changes.Set(path, value.DictOf("removed", "Removed due to clean"))
	}
	return strays, err
}

func (f *folder) update(ctx context.Context, env *module.Env, strays []string) (module.Result, error) {
	var problems []string
	enforce := func(tree *fileops.Tree, path string, perms fileops.Perms) {
		made, err := tree.Enforce(ctx, env, perms, path)
		if f.changes.Update(made); err != nil && pypath.Lexists(path) {
			problems = append(problems, path+": "+err.Error())
		}
	}
	if !f.ChildrenOnly {
		enforce(nil, f.path, f.perms)
	}
	if f.recurses("silent") {
		f.changes = value.DictOf("recursion", "Changes silenced")
	}
	tree, err := fileops.OpenTree(f.path)
	if err != nil && len(f.inherited) > 0 {
		return module.Result{}, err
	}
	defer tree.Close()
	for path, perms := range f.descendants() {
		enforce(tree, path, perms)
	}
	result := f.verdict()
	removed, err := removeStrays(f.path, strays)
	if len(removed) > 0 {
		f.changes.Set("removed", removed)
		result.Comment = "Files cleaned from directory " + f.path
	}
	if len(problems) > 0 {
		result.Outcome = module.Failure
		result.Comment += "\n\nThe following errors were encountered:\n\n- " + strings.Join(problems, "\n- ")
	}
	return result, err
}

func (f *folder) verdict() module.Result {
	const unnamed = " not specified, but configured as a target for recursive ownership management"
	switch {
	case f.recurses("group") && !fileops.Given(f.perms.Group):
		return module.Failed("group" + unnamed).WithChanges(f.changes)
	case f.recurses("user") && !fileops.Given(f.perms.User):
		return module.Failed("user" + unnamed).WithChanges(f.changes)
	case f.ChildrenOnly:
		return module.Changed("Directory "+f.path+"/* updated", f.changes)
	}
	return module.Changed("Directory "+f.path+" updated", f.changes)
}
