//go:build windows

// Package winusermod is the user module on Windows.
package winusermod

import (
	"cmp"
	"context"
	"slices"

	"pinch/internal/module"
	"pinch/internal/value"
	"pinch/internal/winaccount"
	"pinch/internal/winacl"
	"pinch/internal/wininfo"
)

// Funcs lists the functions of the module.
func Funcs() []module.Func {
	return []module.Func{
		module.Def("add", add),
		module.Def("addgroup", addGroup),
		module.Def("chfullname", chFullName),
		module.Def("chgroups", chGroups),
		module.Def("chhome", chHome),
		module.Def("chprofile", chProfile),
		module.Def("current", current),
		module.Def("delete", deleteUser),
		module.Def("getUserSid", getUserSID),
		module.Def("get_user_sid", getUserSID),
		module.Def("getent", getent),
		module.Def("info", info),
		module.Def("list_groups", listGroups),
		module.Def("list_users", listUsers),
		module.Def("removegroup", removeGroup),
		module.Def("rename", rename),
		module.Def("setpassword", setPassword),
		module.Def("update", update),
	}
}

type nameArgs struct {
	Name string `salt:"name"`
}

// find tells a user who does not exist from a failure to look.
func find(name string) (user winaccount.User, found bool, err error) {
	if user, err = winaccount.System.User(name); winaccount.IsMissing(err) {
		return user, false, nil
	}
	return user, err == nil, failedTo("look up", name, err)
}

func failedTo(verb, name string, err error) error {
	if err == nil {
		return nil
	}
	return module.Errorf("Failed to %s user %s: %v", verb, name, err)
}

// info describes a local or domain user, or returns an empty dict.
func info(_ context.Context, _ *module.Env, a nameArgs) (value.Value, error) {
	user, found, err := find(a.Name)
	if !found {
		return value.NewDict(), err
	}
	return describe(user), nil
}

func describe(u winaccount.User) *value.Dict {
	profile := cmp.Or(u.Profile, winaccount.ProfileFolder(u.SID))
	return value.DictOf(
		"fullname", u.FullName, "name", u.Name, "uid", u.SID, "passwd", nil, "comment", u.Description, "description", u.Description,
		"active", !u.Disabled, "logonscript", u.LogonScript, "profile", value.StrOrNone(profile),
		"failed_logon_attempts", u.FailedLogons, "successful_logon_attempts", u.Logons,
		"password_changed", winaccount.FormatTime(u.PasswordChanged), "last_logon", winaccount.FormatTime(u.LastLogon),
		"expiration_date", winaccount.FormatTime(u.Expires), "expired", u.PasswordExpired,
		"home", value.StrOrNone(cmp.Or(u.Home, profile)), "homedrive", u.HomeDrive, "groups", u.Groups,
		"password_never_expires", u.PasswordNeverExpires, "account_disabled", u.Disabled, "account_locked", u.Locked,
		"disallow_change_password", u.PasswordFixed, "gid", "",
	)
}

// listGroups returns the sorted local groups of a user, or False if there is no such user.
func listGroups(_ context.Context, _ *module.Env, a nameArgs) (value.Value, error) {
	user, found, err := find(a.Name)
	if !found {
		return value.False, err
	}
	return value.Of(slices.Sorted(slices.Values(user.Groups))), nil
}

// listUsers returns the names of the local users.
func listUsers(context.Context, *module.Env, module.NoArgs) (value.Value, error) {
	names, err := winaccount.System.Users()
	return value.Of(names), err
}

type getentArgs struct {
	Refresh module.Ignored `salt:"refresh,default=False"`
}

// getent returns the name, SID, groups and home of every local user.
func getent(context.Context, *module.Env, getentArgs) (value.Value, error) {
	names, err := winaccount.System.Users()
	all := value.NewList()
	for _, name := range names {
		user, found, err := find(name)
		if err != nil {
			return nil, err
		} else if found {
			home := describe(user).Get("home")
			all.Append(value.DictOf("gid", "", "groups", user.Groups, "home", home, "name", user.Name, "passwd", nil, "shell", "", "uid", user.SID))
		}
	}
	return all, err
}

type sidArgs struct {
	Name string `salt:"username"`
}

// getUserSID returns the security identifier of a user.
func getUserSID(_ context.Context, _ *module.Env, a sidArgs) (value.Value, error) {
	sid, err := winacl.Lookup(a.Name)
	if err != nil {
		return nil, err
	}
	return value.Str(sid.String()), nil
}

type currentArgs struct {
	Qualified bool `salt:"sam,default=False"`
}

// current returns the user that the minion runs as, with its domain if sam is set.
func current(_ context.Context, _ *module.Env, a currentArgs) (value.Value, error) {
	name, qualified, err := wininfo.Account()
	if a.Qualified {
		name = qualified
	}
	return value.Str(name), err
}
