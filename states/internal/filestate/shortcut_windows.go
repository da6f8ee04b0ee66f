package filestate

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"pinch/internal/fileops"
	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/pypath"
	"pinch/internal/value"
	"pinch/internal/winlink"
)

// WindowsFuncs lists the functions that only Windows has.
func WindowsFuncs() []module.Func { return []module.Func{module.DefState("shortcut", shortcut)} }

type shortcutArgs struct {
	Name        module.Path    `salt:"name"`
	Target      module.Path    `salt:"target"`
	Arguments   *string        `salt:"arguments,default=None"`
	WorkingDir  *string        `salt:"working_dir,default=None"`
	Description *string        `salt:"description,default=None"`
	Icon        *string        `salt:"icon_location,default=None"`
	Force       bool           `salt:"force,default=False"`
	BackupName  string         `salt:"backupname,default=None"`
	MakeDirs    bool           `salt:"makedirs,default=False"`
	User        value.Value    `salt:"user,default=None"`
	_           module.Ignored `salt:"**kwargs"`
	ownerAlias
}

// shortcut makes name, which ends in .lnk or .url, a shortcut to target. What is not given stays as it is.
// An icon_location may end in a comma and an index. A folder in the way needs force or backupname.
func shortcut(ctx context.Context, env *module.Env, a shortcutArgs) (module.Result, error) {
	perms := fileops.Perms{Owner: completed(ctx, env, ownerArgs{User: a.User}.owner(a.ownerAlias))}
	if err := a.check(ctx, env, perms.User); err != nil {
		return refused(err)
	}
	name := pypath.Real(string(a.Name))
	present, err := winlink.Read(name)
	if err != nil {
		return refused(err)
	}
	switch wanted := a.over(present); {
	case sameShortcut(present, wanted):
		return ownShortcut(ctx, env, name, perms)
	case env.Test:
		return a.preview(name, wanted.Target), nil
	default:
		return a.create(ctx, env, name, wanted, perms)
	}
}

func (a shortcutArgs) check(ctx context.Context, env *module.Env, user value.Value) error {
	name := string(a.Name)
	switch {
	case name == "":
		return needName(a.Name, "shortcut")
	case a.Target == "":
		return errors.New("Must provide target to file.shortcut")
	case !strings.HasSuffix(name, ".lnk") && !strings.HasSuffix(name, ".url"):
		return errors.New(`Name must end with either ".lnk" or ".url"`)
	}
	paths := []string{"file", name}
	if !winlink.IsURL(name) {
		paths = append(paths, "target", string(a.Target))
	}
	if a.BackupName != "" {
		paths = append(paths, "backupname", a.BackupName)
	}
	if env.Test { // an earlier state may be about to add the user
		user = fileops.OwnAccount()
	}
	return preflight(ctx, env, fileops.Owner{User: user}, paths...)
}

// over returns a shortcut with the given settings in place of its own.
func (a shortcutArgs) over(s winlink.Shortcut) winlink.Shortcut {
	if s.Target = string(a.Target); !winlink.IsURL(string(a.Name)) {
		s.Target = longName(s.Target)
	}
	if a.Arguments != nil {
		s.Arguments = *a.Arguments
	}
	if a.Description != nil {
		s.Description = *a.Description
	}
	if a.WorkingDir != nil {
		s.WorkingDir = longName(*a.WorkingDir)
	}
	if a.Icon != nil {
		parts := regexp.MustCompile(`(?s)^(.*?)(?:,\s*(-?\d{1,9}))?$`).FindStringSubmatch(*a.Icon)
		index, _ := strconv.ParseInt(parts[2], 10, 32) // none is 0
		s.Icon, s.IconIndex = longName(parts[1]), int32(index)
	}
	return s
}

// longName resolves links and short names, as the shell may do when it stores a path.
// It leaves one such as %USERPROFILE% for the shell to expand.
func longName(path string) string {
	if !filepath.IsAbs(path) {
		return path
	}
	if long, err := filepath.EvalSymlinks(path); err == nil {
		return long
	}
	return pypath.Real(path)
}

func sameShortcut(a, b winlink.Shortcut) bool {
	for _, s := range []*winlink.Shortcut{&a, &b} {
		s.Target, s.WorkingDir, s.Icon = strings.ToLower(s.Target), strings.ToLower(s.WorkingDir), strings.ToLower(s.Icon)
	}
	return a == b
}

func ownShortcut(ctx context.Context, env *module.Env, name string, perms fileops.Perms) (module.Result, error) {
	user := value.String(perms.User)
	current, _ := env.Call(ctx, "file.get_user", name) // Enforce meets the same failure
	switch changes, err := perms.Enforce(ctx, env, name); {
	case env.Test && err == nil && changes.Len() == 0:
		return unchangedf(`The shortcut "%s" is present`, name)
	case env.Test:
		return pendingf(value.DictOf("ownership", value.OrNone(current)),
			`The shortcut "%s" is present, but the ownership of the shortcut would be changed from %s to %s`, name, value.String(value.OrNone(current)), user)
	case err != nil:
		return failedf("Failed to set ownership of shortcut %s to %s: %v", name, user, err)
	case changes.Len() == 0:
		return unchangedf("Shortcut %s is present and owned by %s", name, user)
	}
	return changedf(value.DictOf("ownership", user), "Set ownership of shortcut %s to %s", name, user)
}

func (a shortcutArgs) preview(name, target string) module.Result {
	switch {
	case !pypath.Exists(name):
		return module.Pending(fmt.Sprintf(`Shortcut "%s" to "%s" is set for creation`, name, target), value.DictOf("new", name))
	case !pypath.IsDir(name):
		return module.Pending(fmt.Sprintf(`Shortcut "%s" target is set to be changed to "%s"`, name, target), value.DictOf("change", name))
	case a.Force || a.BackupName != "":
		return module.Pending(fmt.Sprintf(`The link or directory "%s" is set for removal to make way for a new shortcut targeting "%s"`, name, target), nil)
	}
	return module.Failedf(`Link or directory exists where the shortcut "%s" should be. Did you mean to use force?`, name)
}

func (a shortcutArgs) create(ctx context.Context, env *module.Env, name string, s winlink.Shortcut, perms fileops.Perms) (module.Result, error) {
	if dir := pypath.Dir(name); !a.MakeDirs && !pypath.IsDir(dir) {
		return failedf(`Directory "%s" for shortcut is not present`, dir)
	} else if err := perms.MakeDirs(ctx, env, dir); err != nil {
		return refused(err)
	}
	content, err := s.Content(name)
	if err != nil {
		return failedf("Unable to create new shortcut %s -> %s: %s", name, s.Target, fileops.ErrorText(err))
	}
	changes, err := a.makeRoom(ctx, env, name)
	if err != nil {
		return refused(err)
	}
	opts, err := perms.WriteOptions(ctx, env)
	if err == nil {
		err = host.WriteFile(name, content, opts)
	}
	if err != nil {
		return module.Failedf("Unable to create new shortcut %s -> %s: %s", name, s.Target, fileops.ErrorText(err)).WithChanges(changes), nil
	}
	changes.Set("new", name)
	return changedf(changes, "Created new shortcut %s -> %s", name, s.Target)
}

// makeRoom moves or removes a folder that is in the way, and returns that as Salt's changes.
func (a shortcutArgs) makeRoom(ctx context.Context, env *module.Env, name string) (*value.Dict, error) {
	backupDir := pypath.Dir(a.BackupName)
	switch {
	case !pypath.IsDir(name):
		return value.NewDict(), nil
	case a.BackupName == "" && !a.Force:
		return nil, fmt.Errorf(`Directory or symlink exists where the shortcut "%s" should be`, name)
	case a.BackupName == "":
		_, err := fileops.Remove(name)
		return value.DictOf("forced", "Shortcut was forcibly replaced"), err
	case pypath.Lexists(a.BackupName) && !a.Force:
		return nil, fmt.Errorf("File exists where the backup target %s should go", a.BackupName)
	case !pypath.IsDir(backupDir) && !a.MakeDirs:
		return nil, fmt.Errorf(`Directory does not exist for backup at "%s"`, backupDir)
	}
	if err := (fileops.Perms{}).MakeDirs(ctx, env, backupDir); err != nil {
		return nil, err
	}
	return value.NewDict(), fileops.Rename(name, a.BackupName)
}
