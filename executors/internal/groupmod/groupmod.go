// Package groupmod is Salt's group execution module for Linux.
package groupmod

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/shadowutils"
	"pinch/internal/value"
)

// Funcs lists the module's functions.
func Funcs() []module.Func {
	return []module.Func{
		module.Def("add", add),
		module.Def("adduser", adduser),
		module.Def("chgid", chgid),
		module.Def("delete", deleteGroup),
		module.Def("deluser", deluser),
		module.Def("getent", getent),
		module.Def("info", info),
		module.Def("members", members),
	}
}

type infoArgs struct {
	Name string `salt:"name"`
	Root string `salt:"root,default=None"`
}

// info returns a group's name, gid and members, or an empty dict if there is no such group.
func info(ctx context.Context, env *module.Env, a infoArgs) (value.Value, error) {
	group, ok := shadowutils.At(env, a.Root).Group(ctx, a.Name)
	if !ok {
		return value.NewDict(), nil
	}
	return describe(group), nil
}

func describe(group host.Group) *value.Dict {
	return value.DictOf("name", group.Name, "passwd", group.Password, "gid", group.GID, "members", group.Members)
}

type getentArgs struct {
	Refresh module.Ignored `salt:"refresh,default=False"`
	Root    string         `salt:"root,default=None"`
}

// getent returns what group.info does for every group. The answer is always fresh.
func getent(ctx context.Context, env *module.Env, a getentArgs) (value.Value, error) {
	groups := value.NewList()
	for _, group := range shadowutils.At(env, a.Root).Groups(ctx) {
		groups.Append(describe(group))
	}
	return groups, nil
}

type addArgs struct {
	Name      string `salt:"name"`
	GID       string `salt:"gid,default=None"`
	System    bool   `salt:"system,default=False"`
	Root      string `salt:"root,default=None"`
	NonUnique bool   `salt:"non_unique,default=False"`
	Local     bool   `salt:"local,default=False"`
}

// add creates a group with groupadd, or with libuser's lgroupadd if local is set, and reports whether that worked.
func add(ctx context.Context, env *module.Env, a addArgs) (value.Value, error) {
	var options []string
	if a.GID != "" {
		options = append(options, "-g", a.GID)
		if a.NonUnique && !a.Local {
			options = append(options, "-o")
		}
	}
	if a.System {
		options = append(options, "-r")
	}
	if a.Local {
		return run(ctx, env, "", "lgroupadd", a.Name, options...)
	}
	return run(ctx, env, a.Root, "groupadd", a.Name, options...)
}

type deleteArgs struct {
	infoArgs
	Local bool `salt:"local,default=False"`
}

// deleteGroup removes a group, and reports whether that worked.
func deleteGroup(ctx context.Context, env *module.Env, a deleteArgs) (value.Value, error) {
	if a.Local {
		return run(ctx, env, "", "lgroupdel", a.Name)
	}
	return run(ctx, env, a.Root, "groupdel", a.Name)
}

type chgidArgs struct {
	Name      string `salt:"name"`
	GID       string `salt:"gid"`
	Root      string `salt:"root,default=None"`
	NonUnique bool   `salt:"non_unique,default=False"`
}

// chgid gives a group another gid.
func chgid(ctx context.Context, env *module.Env, a chgidArgs) (value.Value, error) {
	group, ok := shadowutils.At(env, a.Root).Group(ctx, a.Name)
	switch {
	case !ok || strconv.Itoa(group.GID) == a.GID:
		return value.Bool(ok), nil
	case a.NonUnique:
		return run(ctx, env, a.Root, "groupmod", a.Name, "-o", "-g", a.GID)
	}
	return run(ctx, env, a.Root, "groupmod", a.Name, "-g", a.GID)
}

type memberArgs struct {
	Name     string `salt:"name"`
	Username string `salt:"username"`
	Root     string `salt:"root,default=None"`
}

// adduser makes a user a member of a group.
func adduser(ctx context.Context, env *module.Env, a memberArgs) (value.Value, error) {
	return run(ctx, env, a.Root, "gpasswd", a.Name, "--add", a.Username)
}

// deluser takes a user out of a group. One who is not in it is no failure.
func deluser(ctx context.Context, env *module.Env, a memberArgs) (value.Value, error) {
	if group, _ := shadowutils.At(env, a.Root).Group(ctx, a.Name); !slices.Contains(group.Members, a.Username) {
		return value.True, nil
	}
	return run(ctx, env, a.Root, "gpasswd", a.Name, "--delete", a.Username)
}

type membersArgs struct {
	Name    string   `salt:"name"`
	Members []string `salt:"members_list"`
	Root    string   `salt:"root,default=None"`
}

// members replaces a group's members with a list, or with names joined by commas.
func members(ctx context.Context, env *module.Env, a membersArgs) (value.Value, error) {
	return run(ctx, env, a.Root, "gpasswd", a.Name, "--members", strings.Join(a.Members, ","))
}

func run(ctx context.Context, env *module.Env, root, tool, name string, options ...string) (value.Value, error) {
	done, err := shadowutils.At(env, root).Run(ctx, tool, name, options...)
	return value.Bool(done), err
}
