package filestate

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"pinch/internal/fileops"
	"pinch/internal/module"
	"pinch/internal/pypath"
	"pinch/internal/value"
)

type symlinkArgs struct {
	Name       module.Path `salt:"name"`
	Target     string      `salt:"target"`
	Force      bool        `salt:"force,default=False"`
	BackupName string      `salt:"backupname,default=None"`
	MakeDirs   bool        `salt:"makedirs,default=False"`
	ownerArgs
	Mode value.Value `salt:"mode,default=None"`
	fileops.WindowsACL
	Inheritance  *bool `salt:"win_inheritance,default=None"`
	Atomic       bool  `salt:"atomic,default=False"`
	OnlyRename   bool  `salt:"disallow_copy_and_unlink,default=False"`
	InheritOwner bool  `salt:"inherit_user_and_group,default=False"`
	// Only a broken link would make a difference, and links are dealt with first.
	_ module.Ignored `salt:"follow_symlinks,default=True"`
	_ module.Ignored `salt:"**kwargs"`
	ownerAlias
}

// symlink makes name a symbolic link to target. A link that leads elsewhere is changed in one step.
// A file in the way needs force or backupname, and a folder needs backupname.
func symlink(ctx context.Context, env *module.Env, a symlinkArgs) (module.Result, error) {
	if err := needName(a.Name, "symlink"); err != nil {
		return refused(err)
	}
	name, owner := string(a.Name), a.linkOwner(ctx, env)
	if err := preflight(ctx, env, owner, "file", name); err != nil {
		return refused(err)
	}
	dir := pypath.Dir(name)
	switch {
	case env.Test:
		return a.preview(ctx, env, owner), nil
	case !a.MakeDirs && !pypath.IsDir(dir):
		return failedf("Directory %s for symlink is not present", dir)
	case a.inPlace():
		return ownLink(ctx, env, name, owner)
	}
	above := fileops.Perms{Owner: owner, Mode: fileops.ModeOf(a.Mode), ACL: fileops.ACL{WindowsACL: a.WindowsACL, Inheritance: a.Inheritance}}
	if err := above.MakeDirs(ctx, env, dir); err != nil {
		return refused(err)
	}
	if err := a.makeRoom(); err != nil {
		return refused(err)
	}
	if _, err := env.Call(ctx, "file.symlink", a.Target, name, module.Kw("force", true, "atomic", a.Atomic)); err != nil {
		return failedf("Unable to create new symlink %s -> %s: %s", name, a.Target, err)
	}
	result := module.Changed("Created new symlink "+name+" -> "+a.Target, value.DictOf("new", name))
	if _, err := (fileops.Perms{Owner: owner}).Enforce(ctx, env, name); err != nil {
		result.Outcome, result.Comment = module.Failure, result.Comment+", but was unable to set ownership to "+owner.String()
	}
	return result, nil
}

func (a symlinkArgs) inPlace() bool {
	current, err := os.Readlink(string(a.Name))
	return err == nil && pypath.Norm(current) == pypath.Norm(a.Target)
}

func (a symlinkArgs) linkOwner(ctx context.Context, env *module.Env) fileops.Owner {
	owner := a.owner(a.ownerAlias)
	if fileops.OnWindows && a.WinOwner != "" {
		owner.User = value.Str(a.WinOwner)
	}
	if info, err := os.Lstat(string(a.Name)); a.InheritOwner && err == nil && fileops.IsLink(info) {
		current := fileops.OwnerFrom(ctx, env, info)
		if value.IsNone(owner.User) {
			owner.User = current.User
		}
		if value.IsNone(owner.Group) {
			owner.Group = current.Group
		}
	}
	return completed(ctx, env, owner)
}

// preflight reports all that is wrong with the arguments of a link. Paths alternates a word for a path and the path.
func preflight(ctx context.Context, env *module.Env, owner fileops.Owner, paths ...string) error {
	var problems []string
	if _, known := fileops.UID(ctx, env, owner.User); !known {
		problems = append(problems, "User "+value.String(owner.User)+" does not exist")
	}
	if _, known := fileops.GID(ctx, env, owner.Group); !known {
		problems = append(problems, "Group "+value.String(owner.Group)+" does not exist")
	}
	for i := 0; i < len(paths); i += 2 {
		if !filepath.IsAbs(paths[i+1]) {
			problems = append(problems, fmt.Sprintf("Specified %s %s is not an absolute path", paths[i], paths[i+1]))
		}
	}
	switch len(problems) {
	case 0:
		return nil
	case 1:
		return errors.New(problems[0])
	}
	return errors.New(strings.Join(problems, ". ") + ".")
}

func (a symlinkArgs) preview(ctx context.Context, env *module.Env, owner fileops.Owner) module.Result {
	name := string(a.Name)
	info, err := os.Lstat(name)
	switch {
	case err != nil:
		comment := "Symlink " + name + " to " + a.Target + " is set for creation"
		if dir := pypath.Dir(name); !pypath.IsDir(dir) && a.MakeDirs {
			comment += "\n" + dir + " will be created"
		} else if !pypath.IsDir(dir) {
			comment += "\nDirectory " + dir + " for symlink is not present"
		}
		return module.Pending(comment, value.DictOf("new", name))
	case !fileops.IsLink(info) && (a.Force || a.Atomic || a.BackupName != ""):
		return module.Pending("The file or directory "+name+" is set for removal to make way for a new symlink targeting "+a.Target, nil)
	case !fileops.IsLink(info):
		return module.Failedf("File or directory exists where the symlink %s should be. Did you mean to use force?", name)
	case !a.inPlace():
		return module.Pending("Link "+name+" target is set to be changed to "+a.Target, value.DictOf("change", name))
	}
	if lacking, err := (fileops.Perms{Owner: owner}).Differences(ctx, env, name, info); err != nil {
		return module.Failed(err.Error())
	} else if lacking.Len() == 0 {
		return module.Unchanged("The symlink " + name + " is present")
	}
	current := fileops.OwnerFrom(ctx, env, info).String()
	if fileops.OnWindows {
		account, _ := env.Call(ctx, "file.get_user", name, false) // a broken link has None
		current = value.String(value.OrNone(account))
	}
	return module.Pending("The symlink "+name+" is present, but the ownership of the symlink would be changed from "+
		current+" to "+owner.String(), value.DictOf("ownership", current))
}

func ownLink(ctx context.Context, env *module.Env, name string, owner fileops.Owner) (module.Result, error) {
	changes, err := fileops.Perms{Owner: owner}.Enforce(ctx, env, name)
	switch {
	case err != nil:
		return failedf("Failed to set ownership of symlink %s to %s", name, owner)
	case changes.Len() == 0:
		return unchangedf("Symlink %s is present and owned by %s", name, owner)
	}
	return changedf(value.DictOf("ownership", owner.String()), "Set ownership of symlink %s to %s", name, owner)
}

// makeRoom backs up what is in the way, or refuses to replace it.
func (a symlinkArgs) makeRoom() error {
	name, kind := string(a.Name), "File system entry"
	switch {
	case pypath.IsLink(name) || !pypath.Exists(name):
		return nil
	case a.BackupName != "":
		return a.backUp()
	case a.Force || a.Atomic:
		return nil
	case pypath.IsFile(name):
		kind = "File"
	case pypath.IsDir(name):
		kind = "Directory"
	}
	return fmt.Errorf("%s exists where the symlink %s should be", kind, name)
}

func (a symlinkArgs) backUp() error {
	name, backup := string(a.Name), a.BackupName
	if !filepath.IsAbs(backup) {
		if backup != pypath.Base(backup) || backup == "." || backup == ".." {
			return fmt.Errorf("Backupname must be an absolute path or a file name: %s", backup)
		}
		backup = filepath.Join(pypath.Dir(pypath.Norm(name)), backup)
	}
	if pypath.Lexists(backup) && !a.Force {
		return fmt.Errorf("Symlink & backup dest exists and Force not set. %s -> %s - backup: %s", name, a.Target, backup)
	}
	move := fileops.Move
	if a.OnlyRename {
		move = fileops.Rename
	}
	if err := move(name, backup); err != nil {
		return fmt.Errorf("Unable to rename %s to backup %s -> : %s", name, backup, fileops.ErrorText(err))
	}
	return nil
}
