//go:build windows

// Package wingroupmod is the group module on Windows.
package wingroupmod

import (
	"context"
	"fmt"
	"strings"

	"pinch/internal/module"
	"pinch/internal/value"
	"pinch/internal/winaccount"
)

// Funcs lists the functions of the module.
func Funcs() []module.Func {
	return []module.Func{
		module.Def("add", add),
		module.Def("adduser", addUser),
		module.Def("delete", deleteGroup),
		module.Def("deluser", delUser),
		module.Def("getent", getent),
		module.Def("info", info),
		module.Def("list_groups", listGroups),
		module.Def("members", members),
	}
}

// worked answers a failure with False, and leaves its cause to the log.
func worked(env *module.Env, doing, group string, err error) value.Bool {
	if err != nil {
		env.Log.Error(fmt.Sprintf("Failed to %s group %s. %v", doing, group, err))
	}
	return err == nil
}

type changeArgs struct {
	Name string         `salt:"name"`
	_    module.Ignored `salt:"**kwargs"`
}

// add creates a local group, and returns False if it cannot or there is one.
func add(_ context.Context, env *module.Env, a changeArgs) (value.Value, error) {
	return worked(env, "create", a.Name, winaccount.System.AddGroup(a.Name)), nil
}

// deleteGroup removes a local group, and returns False if it cannot or there is none.
func deleteGroup(_ context.Context, env *module.Env, a changeArgs) (value.Value, error) {
	return worked(env, "remove", a.Name, winaccount.System.DeleteGroup(a.Name)), nil
}

type nameArgs struct {
	Name string `salt:"name"`
}

// info returns the name and members of a local group, or False.
func info(_ context.Context, _ *module.Env, a nameArgs) (value.Value, error) {
	group, err := winaccount.System.Group(a.Name)
	if winaccount.IsMissing(err) {
		return value.False, nil
	}
	return value.DictOf("name", group.Name, "passwd", nil, "gid", nil, "members", group.Members), err
}

type listArgs struct {
	Refresh module.Ignored `salt:"refresh,default=False"`
}

// listGroups returns the names of the local groups.
func listGroups(context.Context, *module.Env, listArgs) (value.Value, error) {
	names, err := winaccount.System.Groups()
	return value.Of(names), err
}

// getent returns the SID, members and name of every local group.
func getent(context.Context, *module.Env, listArgs) (value.Value, error) {
	names, err := winaccount.System.Groups()
	all := value.NewList()
	for _, name := range names {
		group, err := winaccount.System.Group(name)
		if err != nil {
			return nil, err
		}
		all.Append(value.DictOf("gid", group.SID, "members", group.Members, "name", group.Name, "passwd", "x"))
	}
	return all, err
}

type memberArgs struct {
	Name     string         `salt:"name"`
	Username string         `salt:"username"`
	_        module.Ignored `salt:"**kwargs"`
}

// addUser makes a user or a domain's group a member, and returns False if it cannot or it is one.
func addUser(_ context.Context, env *module.Env, a memberArgs) (value.Value, error) {
	return setMember(env, a.Name, winaccount.System.Qualify(a.Username), true), nil
}

// delUser removes a member, and returns False if it cannot or it is none.
func delUser(_ context.Context, env *module.Env, a memberArgs) (value.Value, error) {
	return setMember(env, a.Name, winaccount.System.Qualify(a.Username), false), nil
}

func setMember(env *module.Env, group, account string, isMember bool) value.Bool {
	doing := "remove " + account + " from"
	if isMember {
		doing = "add " + account + " to"
	}
	return worked(env, doing, group, winaccount.System.SetMember(group, account, isMember))
}

type membersArgs struct {
	Name    string         `salt:"name"`
	Members string         `salt:"members_list"`
	_       module.Ignored `salt:"**kwargs"`
}

// members makes a list with commas the group's only members. If one cannot be added, none is removed.
func members(_ context.Context, env *module.Env, a membersArgs) (value.Value, error) {
	group, err := winaccount.System.Group(a.Name)
	ok := worked(env, "access", a.Name, err)
	var wanted []string
	for name := range strings.FieldsFuncSeq(a.Members, func(r rune) bool { return r == ',' }) {
		account := winaccount.System.Qualify(strings.TrimSpace(name))
		if err == nil && !winaccount.Among(account, group.Members) && !winaccount.Among(account, wanted) {
			ok = setMember(env, a.Name, account, true) && ok
		}
		wanted = append(wanted, account)
	}
	if !ok {
		return ok, nil // else a mistyped name could leave Administrators empty
	}
	for _, account := range group.Members {
		if !winaccount.Among(account, wanted) {
			ok = setMember(env, a.Name, account, false) && ok
		}
	}
	return ok, nil
}
