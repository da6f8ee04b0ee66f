package filemod

import (
	"context"
	"os"

	"pinch/internal/fileops"
	"pinch/internal/module"
	"pinch/internal/pypath"
	"pinch/internal/value"
)

type (
	uidArgs struct {
		UID value.Value `salt:"uid"`
	}
	gidArgs struct {
		GID value.Value `salt:"gid"`
	}
	userArgs struct {
		User value.Value `salt:"user"`
	}
	groupArgs struct {
		Group value.Value `salt:"group"`
	}
)

// idValue is Salt's form of a lookup: the number, or "" for an unknown name.
func idValue(id int, known bool) value.Value {
	if !known || id < 0 {
		return value.Str("")
	}
	return value.Int(id)
}

// uidToUser returns the name of a uid, or the uid if it has none.
func uidToUser(ctx context.Context, env *module.Env, a uidArgs) (value.Value, error) {
	if uid, _ := fileops.UID(ctx, env, a.UID); uid >= 0 {
		return fileops.UserValue(ctx, env, uid), nil
	}
	return a.UID, nil
}

// gidToGroup returns the name of a gid, or the gid if it has none.
func gidToGroup(ctx context.Context, env *module.Env, a gidArgs) (value.Value, error) {
	if gid, _ := fileops.GID(ctx, env, a.GID); gid >= 0 {
		return fileops.GroupValue(ctx, env, gid), nil
	}
	return value.Str(""), nil
}

// userToUID returns the uid of a user, or "" for an unknown one. None is the minion's own user.
func userToUID(ctx context.Context, env *module.Env, a userArgs) (value.Value, error) {
	return idValue(fileops.UID(ctx, env, orSelf(a.User))), nil
}

func orSelf(user value.Value) value.Value {
	if value.IsNone(user) {
		return value.Int(os.Getuid())
	}
	return user
}

// groupToGID returns the gid of a group, or "" for an unknown one.
func groupToGID(ctx context.Context, env *module.Env, a groupArgs) (value.Value, error) {
	return idValue(fileops.GID(ctx, env, a.Group)), nil
}

type followArgs struct {
	Path           module.Path `salt:"path"`
	FollowSymlinks bool        `salt:"follow_symlinks,default=True"`
}

func statField(ctx context.Context, env *module.Env, a followArgs, field string) (value.Value, error) {
	found, err := stats(ctx, env, statsArgs{Path: a.Path, FollowSymlinks: a.FollowSymlinks})
	if err != nil {
		return nil, err
	}
	return found.(*value.Dict).Get(field), nil
}

// getUID returns the uid of a file's owner.
func getUID(ctx context.Context, env *module.Env, a followArgs) (value.Value, error) {
	return statField(ctx, env, a, "uid")
}

// getGID returns the gid of a file's group.
func getGID(ctx context.Context, env *module.Env, a followArgs) (value.Value, error) {
	return statField(ctx, env, a, "gid")
}

// getUser returns the name of a file's owner, or the uid if it has no name.
func getUser(ctx context.Context, env *module.Env, a followArgs) (value.Value, error) {
	return statField(ctx, env, a, "user")
}

// getGroup returns the name of a file's group, or the gid if it has no name.
func getGroup(ctx context.Context, env *module.Env, a followArgs) (value.Value, error) {
	return statField(ctx, env, a, "group")
}

// getMode returns a file's mode as four octal digits.
func getMode(ctx context.Context, env *module.Env, a followArgs) (value.Value, error) {
	return statField(ctx, env, a, "mode")
}

type setModeArgs struct {
	Path module.Path `salt:"path"`
	Mode value.Value `salt:"mode"`
}

// setMode changes a file's mode, and returns the new one.
func setMode(ctx context.Context, env *module.Env, a setModeArgs) (value.Value, error) {
	if !pypath.Exists(string(a.Path)) {
		return nil, module.Errorf("%s: File not found", a.Path)
	}
	mode := fileops.ModeOf(a.Mode)
	bits, err := mode.Bits()
	if err != nil || mode == "" {
		return value.Str("Invalid Mode " + value.String(a.Mode)), nil
	}
	if err := os.Chmod(string(a.Path), bits); err != nil {
		return nil, fileops.Worded(err)
	}
	return getMode(ctx, env, followArgs{a.Path, true})
}

type chownArgs struct {
	Path  module.Path `salt:"path"`
	User  value.Value `salt:"user"`
	Group value.Value `salt:"group"`
}

// ids returns the numbers to set, and Salt's text for the names that are unknown.
func (a chownArgs) ids(ctx context.Context, env *module.Env) (uid, gid int, problem string) {
	uid, known := fileops.UID(ctx, env, orSelf(a.User))
	if !known {
		problem = "User does not exist\n"
	}
	if gid, known = fileops.GID(ctx, env, a.Group); !known {
		problem += "Group does not exist\n"
	}
	return uid, gid, problem
}

// chown gives a file a user and a group, each a name or a number. It returns a text if one of the three is unknown.
func chown(ctx context.Context, env *module.Env, a chownArgs) (value.Value, error) {
	path := string(a.Path)
	uid, gid, problem := a.ids(ctx, env)
	if !pypath.Lexists(path) {
		problem += "File not found"
	}
	switch {
	case problem != "":
		return value.Str(problem), nil
	case !pypath.Exists(path):
		return nil, fileops.Worded(os.Lchown(path, uid, gid))
	}
	return nil, fileops.Worded(os.Chown(path, uid, gid))
}

// lchown is file.chown for a link itself.
func lchown(ctx context.Context, env *module.Env, a chownArgs) (value.Value, error) {
	uid, gid, problem := a.ids(ctx, env)
	if problem != "" {
		return nil, module.Errorf("%s", problem)
	}
	return nil, fileops.Worded(os.Lchown(string(a.Path), uid, gid))
}

type chgrpArgs struct {
	Path  module.Path `salt:"path"`
	Group value.Value `salt:"group"`
}

// chgrp gives a file a group.
func chgrp(ctx context.Context, env *module.Env, a chgrpArgs) (value.Value, error) {
	uid, err := getUID(ctx, env, followArgs{a.Path, true})
	if err != nil {
		return nil, err
	}
	return chown(ctx, env, chownArgs{a.Path, uid, a.Group})
}
