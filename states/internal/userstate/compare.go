package userstate

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"pinch/internal/pypath"
	"pinch/internal/value"
)

// differences returns what must change, under the names that Salt's messages use.
func (u *account) differences(ctx context.Context, now snapshot) *value.Dict {
	needed := value.NewDict()
	differs := func(key string, wanted value.Value) {
		if value.Truth(wanted) && now.user.GetStr(key) != value.String(wanted) {
			needed.Set(key, wanted)
		}
	}
	differs("uid", u.UID)
	primary := u.primaryGroup(ctx)
	if !value.IsNone(primary) && u.gidOf(ctx, value.String(primary)) != now.user.GetStr("gid") {
		needed.Set("gid", primary)
	}
	if groups, differ := u.compareGroups(ctx, now.user, primary); differ {
		needed.Set("groups", groups)
	}
	differs("home", u.Home)
	home := now.user.GetStr("home")
	if needed.Has("home") {
		home = needed.GetStr("home")
	}
	if u.Createhome && !pypath.IsDir(home) {
		needed.Set("homeDoesNotExist", home)
	}
	differs("shell", u.Shell)
	needed.Update(u.shadowDifferences(now.shadow))
	for key, wanted := range u.details().Fields() {
		if !value.IsNone(wanted) && now.user.GetStr(key) != value.String(wanted) {
			needed.Set(key, wanted)
		}
	}
	return needed
}

// details returns the wanted GECOS fields, with None for those that are not given.
func (u *account) details() *value.Dict {
	return value.DictOf("fullname", u.Fullname, "roomnumber", u.Roomnumber, "workphone", u.Workphone, "homephone", u.Homephone, "other", u.Other)
}

func (u *account) shadowDifferences(shadow *value.Dict) *value.Dict {
	needed := value.NewDict()
	current := shadow.GetStr("passwd")
	locked := strings.HasPrefix(current, "!")
	wantLocked := u.PasswordLock != nil && *u.PasswordLock
	is := func(hash string) bool { return current == hash || wantLocked && current == "!"+hash }

	if u.hash != "" && !is(u.hash) && (u.EnforcePassword || current == "!") {
		needed.Set("passwd", redacted)
	}
	if u.EmptyPassword && !is("") {
		needed.Set("empty_password", true)
	}
	for _, rule := range u.ageingRules() {
		if rule.wanted != nil && !value.Equal(shadow.Get(rule.key), rule.days()) {
			needed.Set(rule.param, rule.days())
		}
	}
	if u.PasswordLock != nil && wantLocked != locked {
		needed.Set("password_lock", wantLocked)
	}
	return needed
}

// primaryGroup returns the wanted group's name or number, or None.
func (u *account) primaryGroup(ctx context.Context) value.Value {
	if u.Usergroup != nil && *u.Usergroup {
		if _, ok := u.env.Accounts.Group(ctx, u.Name); ok {
			return value.Str(u.Name)
		}
	}
	if u.GID == value.Str("") {
		return value.None
	}
	return u.GID
}

// gidOf returns a group's number as text. A group that does not exist yet is known by its name.
func (u *account) gidOf(ctx context.Context, group string) string {
	if gid, ok := u.env.Accounts.GID(ctx, group); ok {
		return strconv.Itoa(gid)
	}
	return group
}

// compareGroups returns the supplementary groups to set. It goes by gid, since a group may have several names.
// The primary group does not count, nor one named after the user unless it is asked for.
func (u *account) compareGroups(ctx context.Context, user *value.Dict, primary value.Value) (wanted []string, differ bool) {
	current := value.Strings(user.Get("groups"))
	wanted = slices.Clone(u.groups)
	if !u.RemoveGroups || u.Groups == nil && len(u.groups) == 0 {
		wanted = append(wanted, current...)
	}
	oldGID := user.GetStr("gid")
	newGID := oldGID
	if !value.IsNone(primary) {
		newGID = u.gidOf(ctx, value.String(primary))
	}
	wanted = slices.DeleteFunc(wanted, func(group string) bool { return u.gidOf(ctx, group) == newGID })
	current = slices.DeleteFunc(current, func(group string) bool {
		gid := u.gidOf(ctx, group)
		return gid == newGID || gid == oldGID || group == u.Name && !slices.Contains(wanted, group)
	})
	wanted = slices.Compact(slices.Sorted(slices.Values(wanted)))
	return wanted, !slices.Equal(u.gidSet(ctx, wanted), u.gidSet(ctx, current))
}

func (u *account) gidSet(ctx context.Context, groups []string) []string {
	gids := make([]string, len(groups))
	for i, group := range groups {
		gids[i] = u.gidOf(ctx, group)
	}
	slices.Sort(gids)
	return slices.Compact(gids)
}

func numberOrText(text string) value.Value {
	if number, err := strconv.Atoi(text); err == nil {
		return value.Int(number)
	}
	return value.Str(text)
}
