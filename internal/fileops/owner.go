package fileops

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"

	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/value"
)

// Owner is a user and a group as Salt's arguments give them: each a name, a number, or None for "as it is".
type Owner struct{ User, Group value.Value }

// Given reports whether a user or group argument is set. Zero is root, and counts.
func Given(account value.Value) bool { return value.Truth(account) || account == value.Int(0) }

// UID returns the uid of a name or number, and -1 for None. A number need not have a name.
func UID(ctx context.Context, env *module.Env, user value.Value) (uid int, known bool) {
	return accountID(ctx, user, env.Accounts.UID)
}

// GID is UID for a group.
func GID(ctx context.Context, env *module.Env, group value.Value) (gid int, known bool) {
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

// OwnerFrom returns the owner of a file, by name where there is one.
func OwnerFrom(ctx context.Context, env *module.Env, info fs.FileInfo) Owner {
	ids := host.OwnerOf(info)
	return Owner{UserValue(ctx, env, ids.UID), GroupValue(ctx, env, ids.GID)}
}

// String returns "user:group".
func (o Owner) String() string { return value.String(o.User) + ":" + value.String(o.Group) }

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

// ChownTree gives root and all under it an owner, without following links. Setuid and setgid bits are kept.
func ChownTree(root string, ids host.Ownership) error {
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		return chown(path, info, ids, false)
	})
}

// chown changes the file that info describes, unless it has that owner.
func chown(path string, info fs.FileInfo, ids host.Ownership, followSymlinks bool) error {
	current := host.OwnerOf(info)
	if (ids.UID < 0 || ids.UID == current.UID) && (ids.GID < 0 || ids.GID == current.GID) {
		return nil
	}
	change := os.Lchown
	if followSymlinks && !IsLink(info) {
		change = os.Chown
	}
	err := change(path, ids.UID, ids.GID)
	if err == nil && info.Mode()&(fs.ModeSetuid|fs.ModeSetgid) != 0 {
		return os.Chmod(path, info.Mode())
	}
	return err
}
