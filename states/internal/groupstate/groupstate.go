// Package groupstate is Salt's group state module.
package groupstate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"pinch/internal/module"
	"pinch/internal/systool"
	"pinch/internal/value"
)

// Funcs lists the module's functions.
func Funcs() []module.Func {
	return []module.Func{
		module.DefState("absent", absent),
		module.DefState("present", present),
	}
}

// lookUp returns group.info, from the local file alone if local is set.
func lookUp(ctx context.Context, env *module.Env, name string, local bool) (*value.Dict, error) {
	kwargs := module.Kw()
	if local && hasLocalFile {
		kwargs = module.Kw("root", "/")
	}
	return systool.CallDict(ctx, env, "group.info", name, kwargs)
}

type presentArgs struct {
	Name      string    `salt:"name"`
	GID       *int      `salt:"gid,default=None"`
	System    bool      `salt:"system,default=False"`
	Addusers  *[]string `salt:"addusers,default=None"`
	Delusers  *[]string `salt:"delusers,default=None"`
	Members   *[]string `salt:"members,default=None"`
	NonUnique bool      `salt:"non_unique,default=False"`
	Local     bool      `salt:"local,default=False"`
}

func names(list *[]string) []string {
	if list == nil {
		return nil
	}
	return canonical(*list)
}

// present makes sure that a group exists. Its members are either exactly those of members, or include addusers and
// exclude delusers.
func present(ctx context.Context, env *module.Env, a presentArgs) (module.Result, error) {
	// Salt gives these two mistakes the result None.
	if a.Members != nil && (a.Addusers != nil || a.Delusers != nil) {
		return module.Pending(`Error: Conflicting options "members" with "addusers" and/or "delusers" can not be used together. `, nil), nil
	}
	if len(among(names(a.Addusers), names(a.Delusers), true)) > 0 {
		return module.Pending("Error. Same user(s) can not be added and deleted simultaneously", nil), nil
	}
	info, err := lookUp(ctx, env, a.Name, a.Local)
	if err != nil {
		return module.Result{}, err
	}
	if info.Len() == 0 {
		return a.create(ctx, env)
	}
	return a.update(ctx, env, a.differences(info))
}

// among returns the users who are in a group, or who are not.
func among(users, group []string, in bool) []string {
	return slices.DeleteFunc(slices.Clone(users), func(user string) bool { return slices.Contains(group, user) != in })
}

func (a presentArgs) differences(info *value.Dict) *value.Dict {
	needed := value.NewDict()
	if a.GID != nil && *a.GID != 0 && info.Get("gid") != value.Int(*a.GID) {
		needed.Set("gid", *a.GID)
	}
	current, wanted := canonical(value.Strings(info.Get("members"))), names(a.Members)
	switch {
	case a.Members == nil || len(among(current, wanted, false))+len(among(wanted, current, false)) == 0:
	case len(wanted) > 0:
		needed.Set("members", wanted)
	default:
		needed.Set("delusers", current)
	}
	if missing := among(names(a.Addusers), current, false); len(missing) > 0 {
		needed.Set("addusers", missing)
	}
	if unwanted := among(names(a.Delusers), current, true); len(unwanted) > 0 {
		needed.Set("delusers", unwanted)
	}
	return needed
}

func (a presentArgs) update(ctx context.Context, env *module.Env, needed *value.Dict) (module.Result, error) {
	if needed.Len() == 0 {
		return module.Unchanged(fmt.Sprintf("Group %s is present and up to date", a.Name)), nil
	}
	comment := "The following group attributes are set to be changed:\n"
	for key, wanted := range needed.Fields() {
		shown := value.String(wanted)
		if key == "delusers" && a.Members != nil {
			shown = "{" + shown[1:len(shown)-1] + "}" // in Salt this one is a set
		}
		comment += key + ": " + shown + "\n"
	}
	if env.Test {
		return module.Pending(comment, nil), nil
	}

	info, err := a.apply(ctx, env, needed)
	if err != nil {
		return module.Result{}, err
	}
	if left := a.differences(info); left.Len() > 0 {
		return module.Failed(comment + "Some changes could not be applied").WithChanges(value.DictOf("Failed", left)), nil
	}
	return module.Changed(comment, value.DictOf("Final", "All changes applied successfully")), nil
}

// apply tries every change, and returns what the group then is.
func (a presentArgs) apply(ctx context.Context, env *module.Env, needed *value.Dict) (*value.Dict, error) {
	var err error
	call := func(function string, args ...any) {
		if err == nil {
			_, err = env.Call(ctx, function, append([]any{a.Name}, args...)...)
		}
	}
	if needed.Has("gid") {
		call("group.chgid", a.GID, module.Kw("non_unique", a.NonUnique))
	}
	if needed.Has("members") {
		call("group.members", strings.Join(value.Strings(needed.Get("members")), ","))
	}
	for _, user := range value.Strings(needed.Get("addusers")) {
		call("group.adduser", user)
	}
	for _, user := range value.Strings(needed.Get("delusers")) {
		call("group.deluser", user)
	}
	if err != nil {
		return nil, err
	}
	return lookUp(ctx, env, a.Name, a.Local)
}

func (a presentArgs) create(ctx context.Context, env *module.Env) (module.Result, error) {
	if env.Test {
		return module.Pending(fmt.Sprintf("Group %s set to be added", a.Name), nil), nil
	}
	if a.GID != nil && !a.NonUnique {
		if holder, taken := env.Accounts.GroupName(ctx, *a.GID); taken && holder != a.Name {
			return module.Failedf("Group %s is not present but gid %d is already taken by group %s", a.Name, *a.GID, holder), nil
		}
	}
	added, err := env.Call(ctx, "group.add", a.Name, module.Kw("gid", a.GID, "system", a.System, "non_unique", a.NonUnique, "local", a.Local))
	if err != nil || !value.Truth(added) {
		return module.Failedf("Failed to create new group %s", a.Name), err
	}

	needed := value.NewDict()
	if users := slices.Concat(names(a.Members), names(a.Addusers)); len(users) > 0 {
		needed.Set("members", users)
	}
	info, err := a.apply(ctx, env, needed)
	if err != nil {
		return module.Result{}, err
	}
	if left := a.differences(info); left.Len() > 0 {
		return module.Failedf("Group %s has been created but, some changes could not be applied", a.Name).
			WithChanges(value.DictOf("Failed", left)), nil
	}
	return module.Changed(fmt.Sprintf("New group %s created", a.Name), info), nil
}

type absentArgs struct {
	Name  string `salt:"name"`
	Local bool   `salt:"local,default=False"`
}

// absent makes sure that a group does not exist.
func absent(ctx context.Context, env *module.Env, a absentArgs) (module.Result, error) {
	info, err := lookUp(ctx, env, a.Name, a.Local)
	if err != nil || info.Len() == 0 {
		return module.Unchanged("Group not present"), err
	}
	if env.Test {
		return module.Pending(fmt.Sprintf("Group %s is set for removal", a.Name), nil), nil
	}
	removed, err := env.Call(ctx, "group.delete", a.Name, module.Kw("local", a.Local))
	if err != nil || !value.Truth(removed) {
		return module.Failedf("Failed to remove group %s", a.Name), err
	}
	return module.Changed("Removed group "+a.Name, value.DictOf(a.Name, "")), nil
}
