package userstate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"pinch/internal/module"
	"pinch/internal/systool"
	"pinch/internal/value"
	"pinch/internal/winaccount"
)

// windowsText is the type of the parameters that only Windows has.
type windowsText = string

// WindowsFuncs lists the module's functions on Windows.
func WindowsFuncs() []module.Func {
	return []module.Func{
		module.DefState("absent", absentOnWindows),
		module.DefState("present", presentOnWindows),
	}
}

// absentOnWindows makes sure that a local user does not exist. With purge the profile goes too, and with force a user
// who is logged on.
func absentOnWindows(ctx context.Context, env *module.Env, a absentArgs) (module.Result, error) {
	info, err := lookUp(ctx, env, a.Name, false)
	switch {
	case err != nil || info.Len() == 0:
		return module.Unchanged(fmt.Sprintf("User %s is not present", a.Name)), err
	case env.Test:
		return module.Pending(fmt.Sprintf("User %s set for removal", a.Name), nil), nil
	}
	if removed, err := systool.CallTrue(ctx, env, "user.delete", a.Name, a.Purge, a.Force); err != nil {
		return module.Failed(err.Error()), nil
	} else if !removed {
		return module.Failedf("Failed to remove user %s", a.Name), nil
	}
	return module.Changed("Removed user "+a.Name, value.DictOf(a.Name, "removed")), nil
}

// windowsUser is the user that a state asks for.
type windowsUser struct {
	account
	password string // in plain text, or "" to leave it
	expires  string // as user.info writes it, or "" to leave it
}

// presentOnWindows makes sure that a local user exists with the given password, which is plain text, groups, full name,
// home, expiry and win_ settings. What is not given is left as it is, and what Windows lacks is passed over.
func presentOnWindows(ctx context.Context, env *module.Env, a presentArgs) (module.Result, error) {
	u := windowsUser{account: account{presentArgs: a, env: env}}
	if err := u.readArguments(); err != nil {
		return module.Failed(err.Error()), nil
	}
	if len(u.missingGroups) > 0 && !env.Test { // in a dry run, an earlier state may be about to add them
		return module.Failedf("The following group(s) are not present: %s", strings.Join(u.missingGroups, ",")), nil
	}
	before, err := lookUp(ctx, env, a.Name, false)
	var result module.Result
	if err == nil && before.Len() == 0 {
		result, err = u.add(ctx)
	} else if err == nil {
		result, err = u.adjust(ctx, before)
	}
	if err != nil {
		return module.Failed(err.Error()).WithChanges(result.Changes), nil
	}
	return result, nil
}

func (u *windowsUser) readArguments() error {
	if value.Truth(u.Password) && !u.EmptyPassword {
		if u.password = value.String(u.Password); u.HashPassword {
			return module.Invalidf("hash_password is not supported on Windows, which takes the password itself")
		}
	}
	if value.Truth(u.Expire) && u.Expire != value.Int(-1) {
		when, ok := winaccount.ParseExpiry(value.String(u.Expire))
		if u.expires = winaccount.FormatTime(when); !ok {
			return module.Invalidf("Invalid Date/Time Format: %s", value.String(u.Expire))
		}
	}
	var required []string
	if u.Groups != nil {
		required = *u.Groups
	}
	for i, name := range slices.Concat(required, u.OptionalGroups) {
		switch group, err := winaccount.System.Group(name); {
		case err == nil:
			u.groups = append(u.groups, group.Name)
		case !winaccount.IsMissing(err):
			return fmt.Errorf("Failed to look up group %s: %w", name, err)
		case i < len(required):
			u.missingGroups = append(u.missingGroups, name)
		}
	}
	return nil
}

func (u *windowsUser) add(ctx context.Context) (module.Result, error) {
	if u.env.Test {
		return module.Pending(u.forecastNew(), nil), nil
	}
	added, err := systool.CallTrue(ctx, u.env, "user.add", u.Name, u.password, u.Fullname, u.WinDescription, u.groups, u.Home,
		u.WinHomedrive, u.WinProfile, u.WinLogonscript)
	if err == nil && u.expires != "" {
		_, err = u.env.Call(ctx, "shadow.set_expire", u.Name, u.expires)
	}
	changes, _ := lookUp(ctx, u.env, u.Name, false)
	if changes.Len() > 0 {
		if changes.Set("home", ""); u.password != "" { // as in Salt, which makes no home
			changes.Set("passwd", redacted)
		}
	}
	if !added {
		return module.Failedf("Failed to create new user %s", u.Name).WithChanges(changes), err
	}
	return module.Changed(fmt.Sprintf("New user %s created", u.Name), changes), err
}

// differences returns what is to be changed, by the names of Salt's messages.
func (u *windowsUser) differences(ctx context.Context, info *value.Dict) (*value.Dict, error) {
	needed := value.NewDict()
	current := slices.Sorted(slices.Values(value.Strings(info.Get("groups"))))
	wanted := slices.Clone(u.groups)
	if !u.RemoveGroups || u.Groups == nil && len(u.OptionalGroups) == 0 {
		wanted = append(wanted, current...)
	}
	if wanted = slices.Compact(slices.Sorted(slices.Values(wanted))); !slices.Equal(wanted, current) {
		needed.Set("groups", wanted)
	}
	compare := func(name, field, wanted string) {
		if wanted != "" && wanted != info.GetStr(field) {
			needed.Set(name, wanted)
		}
	}
	if value.Truth(u.Home) {
		compare("home", "home", value.String(u.Home))
	}
	unlock := u.PasswordLock != nil && !*u.PasswordLock && info.GetBool("account_locked")
	if u.password != "" && u.EnforcePassword {
		if same, err := systool.CallTrue(ctx, u.env, "shadow.verify_password", u.Name, u.password); err != nil && !unlock {
			return nil, err
		} else if !same {
			needed.Set("passwd", redacted)
		}
	}
	compare("expire", "expiration_date", u.expires)
	if unlock {
		needed.Set("password_lock", false)
	}
	if u.Fullname != nil && *u.Fullname != info.GetStr("fullname") {
		needed.Set("fullname", *u.Fullname)
	}
	compare("win_homedrive", "homedrive", u.WinHomedrive)
	compare("win_profile", "profile", u.WinProfile)
	compare("win_logonscript", "logonscript", u.WinLogonscript)
	compare("win_description", "description", u.WinDescription)
	return needed, nil
}

func (u *windowsUser) adjust(ctx context.Context, before *value.Dict) (module.Result, error) {
	needed, err := u.differences(ctx, before)
	switch {
	case needed.Len() == 0:
		return module.Unchanged(fmt.Sprintf("User %s is present and up to date", u.Name)), err
	case u.env.Test:
		return module.Pending(u.forecast(needed), nil), nil
	}

	result := module.Changed("Updated user "+u.Name, value.NewDict())
	if err := u.updateSettings(ctx, needed); err != nil {
		return result, err
	} else if needed.Has("passwd") {
		result.Changes.Set("passwd", redacted)
	}
	after, err := u.updateRest(ctx, needed)
	for key, now := range after.Fields() {
		// The time of the password's change is worked out from its age, and trying a password counts as a logon.
		moves := slices.Contains([]string{"password_changed", "last_logon", "failed_logon_attempts", "successful_logon_attempts"}, key)
		if !moves && !value.Equal(now, before.Get(key)) {
			result.Changes.Set(key, now)
		}
	}
	if err == nil {
		needed, err = u.differences(ctx, after)
	}
	if needed.Len() > 0 {
		return module.Failedf("These values could not be changed: %s", value.Repr(needed)).WithChanges(result.Changes), err
	}
	return result, err
}

func (u *windowsUser) updateSettings(ctx context.Context, needed *value.Dict) error {
	settings := value.DictOf("home", needed.GetStr("home"), "expiration_date", needed.GetStr("expire"), "unlock_account", needed.Has("password_lock"))
	for _, name := range []string{"homedrive", "profile", "logonscript", "description"} {
		settings.Set(name, needed.GetStr("win_"+name))
	}
	if needed.Has("passwd") {
		settings.Set("password", u.password)
	}
	_, err := u.env.Call(ctx, "user.update", u.Name, module.Kwargs{Dict: settings})
	return err
}

// updateRest makes the changes that user.update cannot, and returns what the user then is.
func (u *windowsUser) updateRest(ctx context.Context, needed *value.Dict) (_ *value.Dict, err error) {
	if needed.Has("fullname") {
		_, err = u.env.Call(ctx, "user.chfullname", u.Name, needed.Get("fullname"))
	}
	if err == nil && needed.Has("groups") {
		_, err = u.env.Call(ctx, "user.chgroups", u.Name, needed.Get("groups"), false)
	}
	after, lookErr := lookUp(ctx, u.env, u.Name, false)
	return after, cmp.Or(err, lookErr)
}
