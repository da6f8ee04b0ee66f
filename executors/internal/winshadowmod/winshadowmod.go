//go:build windows

// Package winshadowmod is the shadow module on Windows.
package winshadowmod

import (
	"context"
	"errors"

	"golang.org/x/sys/windows"

	"pinch/internal/module"
	"pinch/internal/systool"
	"pinch/internal/value"
	"pinch/internal/winaccount"
)

// Funcs lists the functions of the module.
func Funcs() []module.Func {
	return []module.Func{
		module.Def("info", info),
		module.Def("require_password_change", requirePasswordChange),
		module.Def("set_expire", setExpire),
		module.Def("set_password", setPassword),
		module.Def("unlock_account", unlockAccount),
		module.Def("verify_password", verifyPassword),
	}
}

type nameArgs struct {
	Name string `salt:"name"`
}

// info returns when a user's password was changed and when the account expires. Windows has none of the other fields.
func info(ctx context.Context, env *module.Env, a nameArgs) (value.Value, error) {
	user, err := systool.CallDict(ctx, env, "user.info", a.Name)
	entry := value.DictOf("name", a.Name, "passwd", "", "lstchg", user.GetStr("password_changed"),
		"min", "", "max", "", "warn", "", "inact", "", "expire", user.GetStr("expiration_date"))
	if user.Len() > 0 {
		entry.Update(value.DictOf("name", user.Get("name"), "passwd", "Unavailable"))
	}
	return entry, err
}

type expireArgs struct {
	Name   string      `salt:"name"`
	Expire value.Value `salt:"expire"`
}

// setExpire sets the date on which an account expires, or "Never".
func setExpire(ctx context.Context, env *module.Env, a expireArgs) (value.Value, error) {
	return env.Call(ctx, "user.update", a.Name, module.Kw("expiration_date", a.Expire))
}

// requirePasswordChange makes a user choose a new password at the next logon.
func requirePasswordChange(ctx context.Context, env *module.Env, a nameArgs) (value.Value, error) {
	return env.Call(ctx, "user.update", a.Name, module.Kw("expired", true))
}

// unlockAccount unlocks an account that too many wrong passwords have locked.
func unlockAccount(ctx context.Context, env *module.Env, a nameArgs) (value.Value, error) {
	return env.Call(ctx, "user.update", a.Name, module.Kw("unlock_account", true))
}

type passwordArgs struct {
	Name     string `salt:"name"`
	Password string `salt:"password"`
}

// setPassword gives a user a new password, in plain text.
func setPassword(ctx context.Context, env *module.Env, a passwordArgs) (value.Value, error) {
	return env.Call(ctx, "user.update", a.Name, a.Password)
}

// verifyPassword reports whether a password is the user's, by trying to log on. If that locks the account, it unlocks it.
func verifyPassword(ctx context.Context, env *module.Env, a passwordArgs) (value.Value, error) {
	before, _ := winaccount.System.User(a.Name)
	err := winaccount.System.LogOn(a.Name, a.Password)
	reason, isSystems := errors.AsType[windows.Errno](err)
	if !isSystems {
		return value.True, err
	}
	switch reason {
	case windows.ERROR_LOGON_FAILURE, windows.ERROR_WRONG_PASSWORD:
		if after, _ := winaccount.System.User(a.Name); after.Locked && !before.Locked {
			_, err := unlockAccount(ctx, env, nameArgs{a.Name})
			return value.False, err
		}
		return value.False, nil
	case windows.ERROR_ACCOUNT_DISABLED, windows.ERROR_ACCOUNT_EXPIRED, windows.ERROR_PASSWORD_EXPIRED,
		windows.ERROR_PASSWORD_MUST_CHANGE, windows.ERROR_ACCOUNT_RESTRICTION, windows.ERROR_INVALID_LOGON_HOURS,
		windows.ERROR_INVALID_WORKSTATION, windows.ERROR_LOGON_NOT_GRANTED, windows.ERROR_LOGON_TYPE_NOT_GRANTED:
		return value.True, nil // reasons that only someone with the right password is told
	case windows.ERROR_ACCOUNT_LOCKED_OUT:
		return nil, module.Errorf("shadow.verify_password: account '%s' is locked, cannot verify password", a.Name)
	}
	return nil, module.Errorf("shadow.verify_password: unexpected error %d: %v", uint32(reason), reason)
}
