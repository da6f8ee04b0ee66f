package usermod

import (
	"context"
	"slices"
	"strings"

	"pinch/internal/module"
	"pinch/internal/shadowutils"
	"pinch/internal/value"
)

// change runs usermod with the options and the wanted text, unless that key of user.info already has it.
func change(ctx context.Context, env *module.Env, root, name, key, wanted string, options ...string) (value.Value, error) {
	system := shadowutils.At(env, root)
	user, ok := system.User(ctx, name)
	if !ok {
		return nil, noSuchUser(name)
	}
	if describe(ctx, env, root, user).GetStr(key) == wanted {
		return value.True, nil
	}
	done, err := system.Run(ctx, "usermod", name, append(options, wanted)...)
	return value.Bool(done), err
}

type chuidArgs struct {
	nameParam
	UID string `salt:"uid"`
	rootParam
}

// chuid gives a user another uid.
func chuid(ctx context.Context, env *module.Env, a chuidArgs) (value.Value, error) {
	return change(ctx, env, a.Root, a.Name, "uid", a.UID, "-u")
}

type chgidArgs struct {
	nameParam
	GID string `salt:"gid"`
	rootParam
}

// chgid gives a user another primary group, by number or name.
func chgid(ctx context.Context, env *module.Env, a chgidArgs) (value.Value, error) {
	return change(ctx, env, a.Root, a.Name, "gid", a.GID, "-g")
}

type chshellArgs struct {
	nameParam
	Shell string `salt:"shell"`
	rootParam
}

// chshell sets a user's login shell.
func chshell(ctx context.Context, env *module.Env, a chshellArgs) (value.Value, error) {
	return change(ctx, env, a.Root, a.Name, "shell", a.Shell, "-s")
}

type chhomeArgs struct {
	nameParam
	Home    string `salt:"home"`
	Persist bool   `salt:"persist,default=False"`
	rootParam
}

// chhome sets a user's home, and moves the files there if persist is set.
func chhome(ctx context.Context, env *module.Env, a chhomeArgs) (value.Value, error) {
	if a.Persist {
		return change(ctx, env, a.Root, a.Name, "home", a.Home, "-m", "-d")
	}
	return change(ctx, env, a.Root, a.Name, "home", a.Home, "-d")
}

type renameArgs struct {
	nameParam
	NewName string `salt:"new_name"`
	rootParam
}

// rename gives a user another name.
func rename(ctx context.Context, env *module.Env, a renameArgs) (value.Value, error) {
	if _, taken := shadowutils.At(env, a.Root).User(ctx, a.NewName); taken {
		return nil, module.Errorf("User '%s' already exists", a.NewName)
	}
	return change(ctx, env, a.Root, a.Name, "name", a.NewName, "-l")
}

type chloginclassArgs struct {
	nameParam
	Loginclass module.Ignored `salt:"loginclass"`
	rootParam
}

// chloginclass returns False, since Linux has no login classes.
func chloginclass(context.Context, *module.Env, chloginclassArgs) (value.Value, error) {
	return value.False, nil
}

type chgroupsArgs struct {
	nameParam
	Groups []string `salt:"groups"`
	Append bool     `salt:"append,default=False"`
	rootParam
}

// chgroups sets a user's supplementary groups, or adds to them if append is set.
func chgroups(ctx context.Context, env *module.Env, a chgroupsArgs) (value.Value, error) {
	system, groups := shadowutils.At(env, a.Root), splitGroups(a.Groups)
	if user, ok := system.User(ctx, a.Name); ok &&
		slices.Equal(groupNames(ctx, env, a.Root, user), slices.Compact(slices.Sorted(slices.Values(groups)))) {
		return value.True, nil
	}
	options := []string{"-G", strings.Join(groups, ",")}
	if a.Append {
		options = append(options, "-a")
	}
	out, err := system.Exec(ctx, nil, "usermod", append(options, "--", a.Name)...)
	if err != nil || out.Code == 0 || !strings.Contains(out.Stderr, "not found in") {
		return value.Bool(out.Code == 0), err
	}

	// usermod may refuse a user from a directory service, whom gpasswd can still add to local groups.
	all := true
	for _, group := range groups {
		done, err := system.Run(ctx, "gpasswd", group, "--add", a.Name)
		if err != nil {
			return nil, err
		}
		all = all && done
	}
	return value.Bool(all), nil
}

// splitGroups also takes the names as one text with commas.
func splitGroups(groups []string) []string {
	return strings.FieldsFunc(strings.Join(groups, ","), func(c rune) bool { return c == ',' })
}
