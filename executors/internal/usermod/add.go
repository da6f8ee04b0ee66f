package usermod

import (
	"context"
	"slices"
	"strings"

	"pinch/internal/module"
	"pinch/internal/shadowutils"
	"pinch/internal/value"
)

type addArgs struct {
	nameParam
	UID        string         `salt:"uid,default=None"`
	GID        string         `salt:"gid,default=None"`
	Groups     []string       `salt:"groups,default=None"`
	Home       *string        `salt:"home,default=None"`
	Shell      string         `salt:"shell,default=None"`
	Unique     bool           `salt:"unique,default=True"`
	System     bool           `salt:"system,default=False"`
	Fullname   string         `salt:"fullname,default=''"`
	Roomnumber string         `salt:"roomnumber,default=''"`
	Workphone  string         `salt:"workphone,default=''"`
	Homephone  string         `salt:"homephone,default=''"`
	Other      string         `salt:"other,default=''"`
	Createhome bool           `salt:"createhome,default=True"`
	Loginclass module.Ignored `salt:"loginclass,default=None"`
	Nologinit  bool           `salt:"nologinit,default=False"`
	rootParam
	Usergroup *bool `salt:"usergroup,default=None"`
	Local     bool  `salt:"local,default=False"`
}

// add creates a user with useradd, or with libuser's luseradd if local is set, and reports whether that worked.
func add(ctx context.Context, env *module.Env, a addArgs) (value.Value, error) {
	tool, system := "useradd", shadowutils.At(env, a.Root)
	if a.Local {
		tool, system = "luseradd", shadowutils.At(env, "")
	}
	groups := splitGroups(a.Groups)
	if _, exists := system.Group(ctx, a.Name); exists && a.GID == "" && a.Usergroup == nil && slices.Contains(groups, a.Name) {
		a.GID = a.Name // useradd would refuse to make this group a second time
	}
	done, err := system.Run(ctx, tool, a.Name, a.options()...)
	if done && len(groups) > 0 {
		// The user exists whatever comes of this. A failure shows in the log and in the job's return code.
		_, err = chgroups(ctx, env, chgroupsArgs{nameParam: a.nameParam, Groups: groups, rootParam: a.rootParam})
	}
	return value.Bool(done), err
}

func (a addArgs) options() []string {
	var options []string
	when := func(condition bool, option ...string) {
		if condition {
			options = append(options, option...)
		}
	}
	comment := gecos{a.Fullname, a.Roomnumber, a.Workphone, a.Homephone, a.Other}.String()
	ownGroup, noOwnGroup := a.Usergroup != nil && *a.Usergroup, a.Usergroup != nil && !*a.Usergroup

	when(a.Shell != "", "-s", a.Shell)
	when(a.UID != "", "-u", a.UID)
	when(a.GID != "", "-g", a.GID)
	when(comment != "", "-c", comment)
	when(ownGroup && a.GID == "" && !a.Local, "-U")
	when(noOwnGroup && !a.Local, "-N")
	when(noOwnGroup && a.Local, "-n")
	when(a.Createhome && !a.Local, "-m")
	when(!a.Createhome, "-M")
	when(a.Nologinit, "-l")
	when(!a.Unique, "-o")
	when(a.System, "-r")
	if a.Home != nil {
		options = append(options, "-d", *a.Home)
	}
	return options
}

type deleteArgs struct {
	nameParam
	Remove bool `salt:"remove,default=False"`
	Force  bool `salt:"force,default=False"`
	rootParam
	Local bool `salt:"local,default=False"`
}

// deleteUser removes a user, with the home and mail if remove is set, and reports whether that worked.
func deleteUser(ctx context.Context, env *module.Env, a deleteArgs) (value.Value, error) {
	tool, system := "userdel", shadowutils.At(env, a.Root)
	if a.Local {
		tool, system = "luserdel", shadowutils.At(env, "")
	}
	var options []string
	if a.Remove {
		options = append(options, "-r")
	}
	if a.Force && !a.Local {
		options = append(options, "-f")
	}
	out, err := system.Exec(ctx, nil, tool, append(options, "--", a.Name)...)
	// Some of Debian's releases of userdel fail when there is no mailbox to remove.
	const cannotRemove = 12
	noMailbox := out.Code == cannotRemove && env.Grains.GetStr("os_family") == "Debian" &&
		(strings.Contains(out.Stderr, "var/mail") || strings.Contains(out.Stderr, "var/spool/mail"))
	return value.Bool(out.Code == 0 || noMailbox), err
}
