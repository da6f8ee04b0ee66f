package sshmod

import (
	"context"
	"os"

	"pinch/internal/module"
	"pinch/internal/sshkeys"
	"pinch/internal/value"
)

type sourceArgs struct {
	User   string `salt:"user"`
	Source string `salt:"source"`
	configParam
	Saltenv string `salt:"saltenv,default=base"`
	hashParam
}

// fetch returns the keys of the source, and whether there is such a file.
func (a sourceArgs) fetch(ctx context.Context, env *module.Env) (keys []sshkeys.Key, found bool, err error) {
	local, err := env.Call(ctx, "cp.cache_file", a.Source, a.Saltenv)
	if err != nil || !value.Truth(local) {
		return nil, false, err
	}
	content, err := os.ReadFile(value.String(local))
	if err != nil {
		return nil, false, module.Errorf("Problem reading ssh key file %s: %s", value.String(local), module.Strerror(err))
	}
	if keys = sshkeys.ParseKeys(string(content)); len(keys) == 0 {
		env.Log.Error("No keys detected in " + a.Source + ". Is file properly formatted?")
	}
	return keys, true, nil
}

// withKeys is for the functions that cannot do without keys.
func (a sourceArgs) withKeys(ctx context.Context, env *module.Env, use func([]sshkeys.Key) (value.Value, error)) (value.Value, error) {
	switch keys, found, err := a.fetch(ctx, env); {
	case err != nil:
		return nil, err
	case !found:
		return nil, module.Errorf("Failed to pull key file from salt file server")
	case len(keys) == 0:
		return value.Str("fail"), nil
	default:
		return use(keys)
	}
}

// checkKeyFile returns what ssh.check_key says of each key in a file.
func checkKeyFile(ctx context.Context, env *module.Env, a sourceArgs) (value.Value, error) {
	keys, _, err := a.fetch(ctx, env)
	if err != nil {
		return nil, err
	}
	file, err := a.open(ctx, env, a.User)
	statuses := value.NewDict()
	for _, key := range keys {
		statuses.Set(key.Data, file.status(key))
	}
	return statuses, err
}

type setFromFileArgs struct {
	sourceArgs
	Kwargs  module.Ignored `salt:"**kwargs"`
	Options []string       `salt:"options,default=None"`
}

// setAuthKeyFromFile is ssh.set_auth_key for all the keys in a file. Given options replace those of each key.
func setAuthKeyFromFile(ctx context.Context, env *module.Env, a setFromFileArgs) (value.Value, error) {
	return a.withKeys(ctx, env, func(keys []sshkeys.Key) (_ value.Value, err error) {
		for i, key := range keys {
			if len(a.Options) > 0 {
				key.Options = a.Options
			}
			if keys[i], err = newKey(key.Data, key.Type, key.Comment, key.Options); err != nil {
				return nil, err
			}
		}
		return a.authorize(ctx, env, a.User, keys)
	})
}

// rmAuthKeyFromFile is ssh.rm_auth_key for all the keys in a file.
func rmAuthKeyFromFile(ctx context.Context, env *module.Env, a sourceArgs) (value.Value, error) {
	return a.withKeys(ctx, env, func(keys []sshkeys.Key) (value.Value, error) { return a.revoke(ctx, env, a.User, keys) })
}
