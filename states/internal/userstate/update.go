package userstate

import (
	"context"
	"fmt"
	"os"
	"strings"

	"pinch/internal/module"
	"pinch/internal/pypath"
	"pinch/internal/value"
)

func (u *account) update(ctx context.Context, before snapshot) (module.Result, error) {
	upToDate := module.Unchanged(fmt.Sprintf("User %s is present and up to date", u.Name))
	needed := u.differences(ctx, before)
	if needed.Len() == 0 {
		return upToDate, nil
	}
	if refusal := u.refuseNewIDs(before.user, needed); refusal != "" {
		return module.Failed("Encountered error checking for needed changes. Additional info follows:\n" + refusal), nil
	}
	if u.env.Test {
		return module.Pending(u.forecast(needed), nil), nil
	}

	applyErr := u.apply(ctx, needed)
	after, err := u.look(ctx)
	if err != nil {
		return module.Result{}, err
	}
	changes := changesBetween(before, after)
	switch left := u.differences(ctx, after); {
	case applyErr != nil:
		return module.Failed(module.OSErrorText(applyErr)).WithChanges(changes), nil
	case left.Len() > 0:
		return module.Failed("These values could not be changed: " + value.Repr(left)).WithChanges(changes), nil
	case changes.Len() == 0:
		return upToDate, nil
	}
	return module.Changed("Updated user "+u.Name, changes), nil
}

// refuseNewIDs guards against a change that would orphan the user's files.
func (u *account) refuseNewIDs(user, needed *value.Dict) (refusal string) {
	guard := func(key string, allowed bool) {
		if needed.Has(key) && !allowed {
			refusal += fmt.Sprintf("\n- Changing %[1]s (%[2]s -> %[3]s) not permitted, set allow_%[1]s_change to True to force this change. "+
				"Note that this will not change file ownership.", key, user.GetStr(key), needed.GetStr(key))
		}
	}
	guard("uid", u.AllowUIDChange)
	guard("gid", u.AllowGIDChange)
	return refusal
}

func (u *account) forecast(needed *value.Dict) string {
	comment := "The following user attributes are set to be changed:\n"
	for key, wanted := range needed.Fields() {
		comment += key + ": " + value.String(wanted) + "\n"
	}
	if len(u.missingGroups) > 0 {
		comment += "groups (pending creation): " + strings.Join(u.missingGroups, ",") + "\n"
	}
	return comment
}

// apply tries every change. One that a tool refuses is no error here: it shows when the user is looked at again.
func (u *account) apply(ctx context.Context, needed *value.Dict) (err error) {
	call := func(when bool, function string, args ...any) {
		if when && err == nil {
			_, err = u.env.Call(ctx, function, append([]any{u.Name}, args...)...)
		}
	}
	call(needed.Has("passwd"), "shadow.set_password", u.hash)
	call(needed.Has("empty_password"), "shadow.del_password")
	// A new password comes without the lock, so these two do not go by what was needed at first.
	call(u.PasswordLock != nil && *u.PasswordLock, "shadow.lock_password")
	call(u.PasswordLock != nil && !*u.PasswordLock, "shadow.unlock_password")
	for _, rule := range u.ageingRules() {
		if rule.wanted != nil { // a new password also moves the date
			call(true, "shadow.set_"+rule.param, rule.days())
		}
	}
	call(needed.Has("home"), "user.chhome", u.Home, module.Kw("persist", u.PersistHome))
	for _, key := range []string{"uid", "gid", "shell", "fullname", "roomnumber", "workphone", "homephone", "other"} {
		call(needed.Has(key), "user.ch"+key, needed.Get(key))
	}
	call(needed.Has("groups"), "user.chgroups", needed.Get("groups"), !u.RemoveGroups)

	if home := needed.GetStr("homeDoesNotExist"); err == nil && home != "" && !pypath.IsDir(home) {
		return u.makeHome(ctx, home)
	}
	return err
}

func (u *account) makeHome(ctx context.Context, home string) error {
	user, ok := u.env.Accounts.User(ctx, u.Name)
	if !ok {
		return module.Errorf("User '%s' does not exist", u.Name)
	}
	if err := os.MkdirAll(home, 0o755); err != nil {
		return err
	}
	return os.Lchown(home, user.UID, user.GID)
}

func changesBetween(before, after snapshot) *value.Dict {
	changes := value.NewDict()
	compare := func(before, after *value.Dict) {
		for key, now := range after.Fields() {
			if !value.Equal(before.Get(key), now) {
				changes.Set(key, now)
			}
		}
	}
	compare(before.user, after.user)
	compare(before.shadow, after.shadow)
	if changes.Has("passwd") {
		changes.Set("passwd", redacted)
	}
	return changes
}
