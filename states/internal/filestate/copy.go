package filestate

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"

	"pinch/internal/fileops"
	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/pypath"
	"pinch/internal/value"
)

type transferArgs struct {
	Name     module.Path `salt:"name"`
	Source   module.Path `salt:"source"`
	Force    bool        `salt:"force,default=False"`
	MakeDirs bool        `salt:"makedirs,default=False"`
}

// prepareDir makes the folder of name, if that is allowed.
func (a transferArgs) prepareDir(ctx context.Context, env *module.Env, name string, owner fileops.Owner, mode fileops.Mode) error {
	dir := pypath.Dir(name)
	if !a.MakeDirs && !pypath.IsDir(dir) {
		return fmt.Errorf("The target directory %s is not present", dir)
	}
	return fileops.MakeDirs(ctx, env, dir, owner, mode)
}

type copyArgs struct {
	transferArgs
	Preserve bool `salt:"preserve,default=False"`
	ownerArgs
	Mode    value.Value    `salt:"mode,default=None"`
	DirMode value.Value    `salt:"dir_mode,default=None"`
	Subdir  bool           `salt:"subdir,default=False"`
	_       module.Ignored `salt:"**kwargs"`
	ownerAlias
}

// copyPath copies a local file or folder to name, unless something is there. With force it replaces that on every run,
// once the copy is complete.
func copyPath(ctx context.Context, env *module.Env, a copyArgs) (module.Result, error) {
	if err := needAbsolute(a.Name, "copy"); err != nil {
		return refused(err)
	}
	name, source := string(a.Name), string(a.Source)
	info, err := os.Stat(source)
	if err != nil {
		return failedf(`Source file "%s" is not present`, source)
	}
	perms := fileops.Perms{Owner: fileops.OwnerFrom(ctx, env, info), Mode: fileops.ModeFrom(info.Mode())}
	if !a.Preserve {
		perms.Owner = completed(ctx, env, a.owner(a.ownerAlias))
		ids, _ := perms.IDs(ctx, env) // needOwner reports an unknown name
		perms.Mode = cmp.Or(fileops.ModeOf(a.Mode), fileops.ModeFrom(fileops.ModeUnder(info, ids)))
	}
	if err := needOwner(ctx, env, perms.Owner); err != nil {
		return refused(err)
	}
	if a.Subdir && pypath.IsDir(name) {
		name = pypath.Join(name, pypath.Base(pypath.Norm(source)))
	}
	switch {
	case pypath.Lexists(name) && !a.Force:
		return unchangedf(`The target file "%s" exists and will not be overwritten`, name)
	case env.Test:
		return pendingf(nil, `File "%s" is set to be copied to "%s"`, source, name)
	}
	if err := a.prepareDir(ctx, env, name, perms.Owner, cmp.Or(fileops.ModeOf(a.DirMode), perms.Mode.ForFolders())); err != nil {
		return refused(err)
	}
	return a.copyTo(ctx, env, name, info, perms)
}

func (a copyArgs) copyTo(ctx context.Context, env *module.Env, name string, info fs.FileInfo, perms fileops.Perms) (module.Result, error) {
	source := string(a.Source)
	comment := fmt.Sprintf(`Copied "%s" to "%s"`, source, a.Name)
	if pypath.IsFile(name) && info.Mode().IsRegular() {
		if same, _ := fileops.FileContent("", source).HeldBy(name); same {
			comment += " - files are identical but force flag is set"
		}
	}
	if pypath.IsDir(name) && !pypath.IsLink(name) && pypath.Within(pypath.Real(name), pypath.Real(source)) {
		return failedf(`Failed to copy "%s" to "%s": it would replace its own source`, source, name)
	}
	err := fileops.Install(name, func(temp string) error {
		err := duplicate(ctx, env, source, temp, perms)
		if err == nil && fileops.OnWindows {
			_, err = perms.Enforce(ctx, env, temp)
		}
		return err
	})
	if err != nil {
		env.Log.Error("Failed to copy", "source", source, "name", name, "error", err)
		return failedf(`Failed to copy "%s" to "%s"`, source, name)
	}
	// Salt reports how the result differs from a plain copy.
	changes := value.DictOf(name, source)
	if !a.Preserve && !fileops.OnWindows {
		changes.Update(perms.Owner.Differences(ctx, env, fileops.OwnerOfNewFiles(pypath.Dir(name))))
		if perms.Mode != fileops.ModeFrom(info.Mode()) {
			changes.Set("mode", perms.Mode.Value())
		}
	}
	return module.Changed(comment, changes), nil
}

func duplicate(ctx context.Context, env *module.Env, source, dest string, perms fileops.Perms) error {
	opts, err := perms.WriteOptions(ctx, env)
	if err != nil {
		return err
	}
	if !pypath.IsDir(source) {
		return fileops.CopyFile(source, dest, opts)
	}
	if err := (fileops.Cloning{KeepLinks: true}).Clone(pypath.Real(source), dest); err != nil || fileops.OnWindows {
		return err
	}
	if err := fileops.ChownTree(dest, *cmp.Or(opts.Owner, &host.Ownership{UID: -1, GID: -1})); err != nil {
		return err
	}
	return os.Chmod(dest, opts.Mode)
}

type renameArgs struct {
	transferArgs
	_ module.Ignored `salt:"**kwargs"`
}

// rename moves source to name, unless source is gone or name is taken. With force it replaces what is there.
func rename(ctx context.Context, env *module.Env, a renameArgs) (module.Result, error) {
	name, source := pypath.ExpandVars(string(a.Name)), pypath.ExpandVars(string(a.Source))
	if err := needAbsolute(module.Path(name), "rename"); err != nil {
		return refused(err)
	}
	switch {
	case !pypath.Lexists(source):
		return unchangedf(`Source file "%s" has already been moved out of place`, source)
	case pypath.Lexists(name) && !a.Force:
		return unchangedf(`The target file "%s" exists and will not be overwritten`, name)
	case env.Test:
		return pendingf(nil, `File "%s" is set to be moved to "%s"`, source, name)
	}
	if err := a.prepareDir(ctx, env, name, fileops.Owner{}, ""); err != nil {
		return refused(err)
	}
	if err := fileops.Move(source, name); err != nil {
		return failedf(`Failed to move "%s" to "%s": %s`, source, name, fileops.ErrorText(err))
	}
	return changedf(value.DictOf(name, source), `Moved "%s" to "%s"`, source, name)
}
