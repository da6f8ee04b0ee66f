package usermod

import (
	"context"
	"slices"

	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/shadowutils"
	"pinch/internal/value"
)

type infoArgs struct {
	nameParam
	rootParam
}

// info returns a user's ids, groups, home, shell and GECOS fields, or an empty dict if there is no such user.
func info(ctx context.Context, env *module.Env, a infoArgs) (value.Value, error) {
	user, ok := shadowutils.At(env, a.Root).User(ctx, a.Name)
	if !ok {
		return value.NewDict(), nil
	}
	return describe(ctx, env, a.Root, user), nil
}

func describe(ctx context.Context, env *module.Env, root string, user host.User) *value.Dict {
	details := parseGecos(user.Gecos)
	return value.DictOf(
		"gid", user.GID, "groups", groupNames(ctx, env, root, user), "home", user.Home, "name", user.Name,
		"passwd", user.Password, "shell", user.Shell, "uid", user.UID,
		"fullname", details[fullName], "roomnumber", details[roomNumber], "workphone", details[workPhone],
		"homephone", details[homePhone], "other", details[otherDetails])
}

// groupNames returns every name of every group that a user is in. A gid may have several, or none.
func groupNames(ctx context.Context, env *module.Env, root string, user host.User) []string {
	accounts, files := env.Accounts, &host.Accounts{Root: "/"}
	if root != "" && root != "/" {
		files.Root = root
		accounts = files
	}
	gids := accounts.GroupIDs(ctx, user)
	var names []string
	for _, gid := range gids {
		if name, named := accounts.GroupName(ctx, gid); named {
			names = append(names, name)
		}
	}
	for _, group := range files.Groups(ctx) {
		if slices.Contains(gids, group.GID) {
			names = append(names, group.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

type getentArgs struct {
	Refresh module.Ignored `salt:"refresh,default=False"`
	rootParam
}

// getent returns what user.info does for every user. The answer is always fresh.
func getent(ctx context.Context, env *module.Env, a getentArgs) (value.Value, error) {
	users := value.NewList()
	for _, user := range shadowutils.At(env, a.Root).Users(ctx) {
		users.Append(describe(ctx, env, a.Root, user))
	}
	return users, nil
}

// listUsers returns the sorted names of all users.
func listUsers(ctx context.Context, env *module.Env, a rootParam) (value.Value, error) {
	var names []string
	for _, user := range shadowutils.At(env, a.Root).Users(ctx) {
		names = append(names, user.Name)
	}
	slices.Sort(names)
	return value.Of(names), nil
}

// listGroups returns the sorted names of a user's groups, the primary one too.
func listGroups(ctx context.Context, env *module.Env, a nameParam) (value.Value, error) {
	user, ok := env.Accounts.User(ctx, a.Name)
	if !ok {
		return value.NewList(), nil
	}
	return value.Of(groupNames(ctx, env, "", user)), nil
}

// primaryGroup returns the name of a user's primary group, or its number if it has no name.
func primaryGroup(ctx context.Context, env *module.Env, a nameParam) (value.Value, error) {
	user, ok := env.Accounts.User(ctx, a.Name)
	if !ok {
		return nil, noSuchUser(a.Name)
	}
	name, _ := env.Accounts.GroupName(ctx, user.GID)
	return value.Str(name), nil
}

func noSuchUser(name string) error { return module.Errorf("User '%s' does not exist", name) }

// getLoginclass returns False, since Linux has no login classes.
func getLoginclass(context.Context, *module.Env, nameParam) (value.Value, error) {
	return value.False, nil
}
