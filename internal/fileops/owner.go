package fileops

import (
	"context"
	"io/fs"
	"path/filepath"

	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/pypath"
	"pinch/internal/value"
)

// Owner is a user and a group as Salt's arguments give them: each a name, a number, or None for "as it is".
type Owner struct{ User, Group value.Value }

// Given reports whether a user or group argument is set. Zero is root, and counts.
func Given(account value.Value) bool { return value.Truth(account) || account == value.Int(0) }

// UID returns the uid of a name or number, and -1 for None and on Windows. A number need not have a name.
func UID(ctx context.Context, env *module.Env, user value.Value) (uid int, known bool) {
	if OnWindows {
		return -1, !Given(user) || accountExists(user)
	}
	return accountID(ctx, user, env.Accounts.UID)
}

// GID is UID for a group, which Windows ignores.
func GID(ctx context.Context, env *module.Env, group value.Value) (gid int, known bool) {
	if OnWindows {
		return -1, true
	}
	return accountID(ctx, group, env.Accounts.GID)
}

func accountID(ctx context.Context, account value.Value, lookUp func(context.Context, string) (int, bool)) (int, bool) {
	if !Given(account) {
		return -1, true
	}
	if id, ok := account.(value.Int); ok {
		return int(id), true
	}
	if id, ok := lookUp(ctx, value.String(account)); ok {
		return id, true
	}
	return -1, false
}

// UserValue returns the name of a uid, or the number if it has none.
func UserValue(ctx context.Context, env *module.Env, uid int) value.Value {
	if name, named := env.Accounts.UserName(ctx, uid); named {
		return value.Str(name)
	}
	return value.Int(uid)
}

// GroupValue is UserValue for a gid.
func GroupValue(ctx context.Context, env *module.Env, gid int) value.Value {
	if name, named := env.Accounts.GroupName(ctx, gid); named {
		return value.Str(name)
	}
	return value.Int(gid)
}

// OwnerFrom returns the owner of a file, by name where there is one. On Windows info does not tell.
func OwnerFrom(ctx context.Context, env *module.Env, info fs.FileInfo) Owner {
	if OnWindows {
		return Owner{value.None, value.None}
	}
	ids := host.OwnerOf(info)
	return Owner{UserValue(ctx, env, ids.UID), GroupValue(ctx, env, ids.GID)}
}

// String returns "user:group", or on Windows the user.
func (o Owner) String() string {
	if OnWindows {
		return value.String(o.User)
	}
	return value.String(o.User) + ":" + value.String(o.Group)
}

// IDs returns the numbers, with -1 for what is not given. An unknown name is an error in the words of Salt's states.
func (o Owner) IDs(ctx context.Context, env *module.Env) (host.Ownership, error) {
	uid, userKnown := UID(ctx, env, o.User)
	gid, groupKnown := GID(ctx, env, o.Group)
	ids, problem := host.Ownership{UID: uid, GID: gid}, ""
	if !userKnown {
		problem = "User " + value.String(o.User) + " is not available "
	}
	if !groupKnown {
		problem += "Group " + value.String(o.Group) + " is not available"
	}
	if problem != "" {
		return ids, module.Errorf("%s", problem)
	}
	return ids, nil
}

// Differences returns the "user" and "group" of o that a file with the owner current lacks.
// A name that is not known yet differs from every owner.
func (o Owner) Differences(ctx context.Context, env *module.Env, current host.Ownership) *value.Dict {
	changes := value.NewDict()
	if uid, _ := UID(ctx, env, o.User); Given(o.User) && uid != current.UID {
		changes.Set("user", o.User)
	}
	if gid, _ := GID(ctx, env, o.Group); Given(o.Group) && gid != current.GID {
		changes.Set("group", o.Group)
	}
	return changes
}

// ChownTree gives root and all under it an owner, without following links.
func ChownTree(root string, ids host.Ownership) (err error) {
	var tree *Tree
	if pypath.IsDir(root) && !pypath.IsLink(root) {
		if tree, err = OpenTree(root); err != nil {
			return err
		}
		defer tree.Close()
	}
	return filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := tree.stat(path, false)
		if err != nil {
			return err
		}
		return tree.chown(path, info, ids, ModeUnder(info, ids))
	})
}

// ModeUnder returns the mode that a file or its copy keeps under a new owner. Setuid and setgid bits go if a user
// could have set them, since that user's program must not come to run as someone else.
func ModeUnder(info fs.FileInfo, ids host.Ownership) fs.FileMode {
	mode, current := info.Mode(), host.OwnerOf(info)
	if current.UID == 0 || !mode.IsRegular() {
		return mode
	}
	if ids.UID >= 0 && ids.UID != current.UID {
		mode &^= fs.ModeSetuid
	}
	if ids.GID >= 0 && ids.GID != current.GID {
		mode &^= fs.ModeSetgid
	}
	return mode
}

// chown gives the file that info describes an owner and a mode. The new owner never has the wider of the two modes.
func (t *Tree) chown(path string, info fs.FileInfo, ids host.Ownership, mode fs.FileMode) error {
	have, want := host.ModeBits(info.Mode()), host.ModeBits(mode)
	chmod := func(bits uint32) (err error) {
		if bits != have && !IsLink(info) {
			have, err = bits, t.chmod(path, host.FileMode(bits))
		}
		return err
	}
	current := host.OwnerOf(info)
	if (ids.UID < 0 || ids.UID == current.UID) && (ids.GID < 0 || ids.GID == current.GID) {
		return chmod(want)
	}
	// A file system may allow only one of the two changes, so this failure is left to the last chmod to report.
	if before := have; chmod(have&want) != nil {
		have = before
	}
	if err := t.lchown(path, ids.UID, ids.GID); err != nil {
		return err
	}
	have &^= 0o6000 // chown may have cleared these
	return chmod(want)
}
