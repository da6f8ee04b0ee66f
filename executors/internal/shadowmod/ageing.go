package shadowmod

import (
	"context"

	"pinch/internal/module"
	"pinch/internal/shadowutils"
	"pinch/internal/value"
)

// setAge runs chage with the option, unless that key of shadow.info is already as wanted.
func setAge(ctx context.Context, env *module.Env, root, name, key, option, wanted string) (value.Value, error) {
	entry, err := find(root, name)
	if entry == nil || entry.GetStr(key) == wanted {
		return value.Bool(entry != nil), err
	}
	done, err := shadowutils.At(env, root).Run(ctx, "chage", name, option, wanted)
	return value.Bool(done), err
}

type setDateArgs struct {
	Name string `salt:"name"`
	Days string `salt:"date"`
	rootParam
}

// setDate sets the day of the last password change, as days since 1970 or as YYYY-MM-DD.
func setDate(ctx context.Context, env *module.Env, a setDateArgs) (value.Value, error) {
	return setAge(ctx, env, a.Root, a.Name, "lstchg", "-d", a.Days)
}

type setExpireArgs struct {
	Name string `salt:"name"`
	Days string `salt:"expire"`
	rootParam
}

// setExpire sets the day on which an account expires, as days since 1970 or as YYYY-MM-DD; -1 is never.
func setExpire(ctx context.Context, env *module.Env, a setExpireArgs) (value.Value, error) {
	return setAge(ctx, env, a.Root, a.Name, "expire", "-E", a.Days)
}

type setInactdaysArgs struct {
	Name string `salt:"name"`
	Days string `salt:"inactdays"`
	rootParam
}

// setInactdays sets for how many days an expired password may still be used to set a new one.
func setInactdays(ctx context.Context, env *module.Env, a setInactdaysArgs) (value.Value, error) {
	return setAge(ctx, env, a.Root, a.Name, "inact", "-I", a.Days)
}

type setMaxdaysArgs struct {
	Name string `salt:"name"`
	Days string `salt:"maxdays"`
	rootParam
}

// setMaxdays sets for how many days a password is valid.
func setMaxdays(ctx context.Context, env *module.Env, a setMaxdaysArgs) (value.Value, error) {
	return setAge(ctx, env, a.Root, a.Name, "max", "-M", a.Days)
}

type setMindaysArgs struct {
	Name string `salt:"name"`
	Days string `salt:"mindays"`
	rootParam
}

// setMindays sets how many days must pass between password changes.
func setMindays(ctx context.Context, env *module.Env, a setMindaysArgs) (value.Value, error) {
	return setAge(ctx, env, a.Root, a.Name, "min", "-m", a.Days)
}

type setWarndaysArgs struct {
	Name string `salt:"name"`
	Days string `salt:"warndays"`
	rootParam
}

// setWarndays sets how many days before a password expires its user is warned.
func setWarndays(ctx context.Context, env *module.Env, a setWarndaysArgs) (value.Value, error) {
	return setAge(ctx, env, a.Root, a.Name, "warn", "-W", a.Days)
}
