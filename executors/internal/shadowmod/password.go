package shadowmod

import (
	"cmp"
	"context"
	"os"
	"strings"

	"pinch/internal/module"
	"pinch/internal/pwhash"
	"pinch/internal/shadowutils"
	"pinch/internal/value"
)

// defaultHash returns what stands for the hash of a user who has never had a password.
func defaultHash(context.Context, *module.Env, module.NoArgs) (value.Value, error) {
	return value.Str("!"), nil
}

type genPasswordArgs struct {
	Password  string `salt:"password"`
	CryptSalt string `salt:"crypt_salt,default=None"`
	Algorithm string `salt:"algorithm,default=sha512"`
}

// genPassword hashes a password for shadow.set_password, by sha512, sha256, blowfish or md5.
func genPassword(_ context.Context, _ *module.Env, a genPasswordArgs) (value.Value, error) {
	hash, err := pwhash.Hash(cmp.Or(a.Algorithm, "sha512"), a.Password, a.CryptSalt)
	if err != nil {
		return nil, module.Invalidf("%w", err)
	}
	return value.Str(hash), nil
}

type setPasswordArgs struct {
	Name       string         `salt:"name"`
	Password   string         `salt:"password"`
	UseUsermod module.Ignored `salt:"use_usermod,default=False"`
	rootParam
}

// setPassword sets a user's password hash. The hash goes to chpasswd on its input, where other users cannot see it.
func setPassword(ctx context.Context, env *module.Env, a setPasswordArgs) (value.Value, error) {
	if strings.ContainsAny(a.Password, ":\n\x00") {
		return nil, module.Invalidf("A password hash cannot hold a colon or a line break")
	}
	system := shadowutils.At(env, a.Root)
	if _, ok := system.User(ctx, a.Name); !ok {
		env.Log.Warn("user " + a.Name + " does not exist, cannot set password")
		return value.False, nil
	}
	if _, err := os.Stat(shadowPath(a.Root)); err != nil {
		// chpasswd would put the hash in /etc/passwd, for all to read.
		return nil, module.PathError(module.Path(shadowPath(a.Root)), err)
	}
	out, err := system.Exec(ctx, strings.NewReader(a.Name+":"+a.Password+"\n"), "chpasswd", "--encrypted")
	return value.Bool(out.Code == 0), err
}

// delPassword empties a user's password, so that none is asked for.
func delPassword(ctx context.Context, env *module.Env, a userArgs) (value.Value, error) {
	done, err := shadowutils.At(env, a.Root).Run(ctx, "passwd", a.Name, "-d")
	return value.Bool(done), err
}

// lockPassword makes a user's password unusable, and keeps it for shadow.unlock_password.
func lockPassword(ctx context.Context, env *module.Env, a userArgs) (value.Value, error) {
	return setLocked(ctx, env, a, true, "-l")
}

// unlockPassword undoes shadow.lock_password. It fails if that would leave no password.
func unlockPassword(ctx context.Context, env *module.Env, a userArgs) (value.Value, error) {
	return setLocked(ctx, env, a, false, "-u")
}

func setLocked(ctx context.Context, env *module.Env, a userArgs, locked bool, option string) (value.Value, error) {
	entry, err := find(a.Root, a.Name)
	if entry == nil || strings.HasPrefix(entry.GetStr("passwd"), "!") == locked {
		return value.Bool(entry != nil), err
	}
	if _, err := shadowutils.At(env, a.Root).Run(ctx, "passwd", a.Name, option); err != nil {
		return nil, err
	}
	entry, err = find(a.Root, a.Name)
	return value.Bool(strings.HasPrefix(entry.GetStr("passwd"), "!") == locked), err
}
