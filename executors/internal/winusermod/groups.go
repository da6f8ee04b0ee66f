//go:build windows

package winusermod

import (
	"context"
	"fmt"
	"strings"

	"pinch/internal/module"
	"pinch/internal/value"
	"pinch/internal/winaccount"
)

type groupArgs struct {
	Name  string `salt:"name"`
	Group string `salt:"group"`
}

// addGroup puts a user in a local group, and reports whether it is then a member.
func addGroup(_ context.Context, env *module.Env, a groupArgs) (value.Value, error) {
	user, found, err := find(a.Name)
	return value.Bool(found && (winaccount.Among(a.Group, user.Groups) || setMember(env, a.Group, user, true))), err
}

// removeGroup takes a user out of a local group, and reports whether it is then no member.
func removeGroup(_ context.Context, env *module.Env, a groupArgs) (value.Value, error) {
	user, found, err := find(a.Name)
	return value.Bool(found && (!winaccount.Among(a.Group, user.Groups) || setMember(env, a.Group, user, false))), err
}

type groupsArgs struct {
	Name   string      `salt:"name"`
	Groups value.Value `salt:"groups"`
	Append bool        `salt:"append,default=True"`
}

// chGroups puts a user in local groups and, unless append is set, then takes it out of all others.
func chGroups(_ context.Context, env *module.Env, a groupsArgs) (value.Value, error) {
	user, found, err := find(a.Name)
	if !found {
		return value.False, err
	}
	wanted := value.Strings(a.Groups)
	if text, ok := a.Groups.(value.Str); ok {
		wanted = strings.FieldsFunc(string(text), func(r rune) bool { return r == ',' })
	}
	for i, group := range wanted {
		wanted[i] = strings.Trim(group, " *")
		if !winaccount.Among(wanted[i], user.Groups) && !winaccount.Among(wanted[i], wanted[:i]) && !setMember(env, wanted[i], user, true) {
			return value.False, nil
		}
	}
	worked := true
	for _, group := range user.Groups {
		if !a.Append && !winaccount.Among(group, wanted) {
			worked = setMember(env, group, user, false) && worked
		}
	}
	return value.Bool(worked), nil
}

func setMember(env *module.Env, group string, user winaccount.User, isMember bool) bool {
	err := winaccount.System.SetMember(group, user.SID, isMember)
	if err != nil {
		env.Log.Error(fmt.Sprintf("Failed to change whether %s is in the group %s: %v", user.Name, group, err))
	}
	return err == nil
}
