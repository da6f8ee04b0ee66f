package filestate

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"pinch/internal/fileops"
	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/pypath"
	"pinch/internal/value"
)

// refused turns an expected failure into a state's result.
func refused(err error) (module.Result, error) { return module.Failed(fileops.ErrorText(err)), nil }

func failedf(format string, args ...any) (module.Result, error) {
	return module.Failedf(format, args...), nil
}

func unchangedf(format string, args ...any) (module.Result, error) {
	return module.Unchanged(fmt.Sprintf(format, args...)), nil
}

func pendingf(changes *value.Dict, format string, args ...any) (module.Result, error) {
	return module.Pending(fmt.Sprintf(format, args...), changes), nil
}

func changedf(changes *value.Dict, format string, args ...any) (module.Result, error) {
	return module.Changed(fmt.Sprintf(format, args...), changes), nil
}

func needName(name module.Path, function string) error {
	if name == "" {
		return fmt.Errorf("Must provide name to file.%s", function)
	}
	return nil
}

func needAbsolute(name module.Path, function string) error {
	if name != "" && !filepath.IsAbs(string(name)) {
		return fmt.Errorf("Specified file %s is not an absolute path", name)
	}
	return needName(name, function)
}

func needExisting(name module.Path, function string) error {
	if err := needAbsolute(name, function); err != nil || pypath.Exists(string(name)) {
		return err
	}
	return fmt.Errorf("%s: file not found", name)
}

// needTrustedRoot refuses to work through a whole folder that a user's link has put in the place of the state's own.
func needTrustedRoot(root string) error {
	_, err := host.FollowLinks(filepath.Clean(root))
	return err
}

type ownerArgs struct {
	User  value.Value `salt:"user,default=None"`
	Group value.Value `salt:"group,default=None"`
}

// ownerAlias follows **kwargs, where Salt looks for "owner" as another name for "user".
type ownerAlias struct {
	Owner value.Value `salt:"owner,optional"`
}

func (a ownerArgs) owner(alias ownerAlias) fileops.Owner {
	if !fileops.Given(a.User) && alias.Owner != nil {
		a.User = alias.Owner
	}
	if fileops.OnWindows {
		a.Group = a.User
	}
	return fileops.Owner(a)
}

// needOwner refuses unknown names, except in a dry run, where an earlier state may be about to make them.
func needOwner(ctx context.Context, env *module.Env, owner fileops.Owner) error {
	_, err := owner.IDs(ctx, env)
	if err != nil && env.Test {
		env.Log.Warn(err.Error())
		return nil
	}
	return err
}

// needPerms is needOwner that also checks the ACL before anything is made.
func needPerms(ctx context.Context, env *module.Env, perms fileops.Perms) error {
	if err := needOwner(ctx, env, perms.Owner); err != nil || env.Test {
		return err
	}
	return perms.CheckACL()
}

func unixOnly(option string, given bool) error {
	if given && fileops.OnWindows {
		return fmt.Errorf("The '%s' option is not supported on Windows", option)
	}
	return nil
}

// completed fills in the minion's user, and the user's own group.
func completed(ctx context.Context, env *module.Env, owner fileops.Owner) fileops.Owner {
	if fileops.OnWindows {
		if value.IsNone(owner.User) {
			owner.User = fileops.OwnAccount()
		}
		return owner
	}
	if value.IsNone(owner.User) {
		owner.User = env.Config.Get("user")
	}
	if value.IsNone(owner.Group) {
		uid, _ := fileops.UID(ctx, env, owner.User)
		user, _ := env.Accounts.UserByID(ctx, uid)
		owner.Group = fileops.GroupValue(ctx, env, user.GID)
	}
	return owner
}

func isKeep(mode value.Value) bool { return strings.EqualFold(value.String(mode), "keep") }

// warned returns result with a warning, if there is cause for it.
func warned(result module.Result, cause bool, warning string) module.Result {
	if !cause {
		return result
	}
	return result.With("warnings", append(value.Strings(result.Extra.Get("warnings")), warning))
}
