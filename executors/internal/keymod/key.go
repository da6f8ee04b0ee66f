// Package keymod is the key execution module.
package keymod

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path/filepath"

	"pinch/crypto"
	"pinch/internal/module"
	"pinch/internal/value"
)

// Funcs lists the module's functions.
func Funcs() []module.Func {
	return []module.Func{
		module.Def("finger", finger),
		module.Def("finger_master", fingerMaster),
	}
}

type fingerArgs struct {
	HashType string `salt:"hash_type,default=None"`
}

// finger returns the fingerprint of the minion's public key, or "" if it has none yet.
func finger(_ context.Context, env *module.Env, a fingerArgs) (value.Value, error) {
	return fingerprint(env, "minion.pub", a.HashType)
}

// fingerMaster returns the fingerprint of the master's pinned key, or "" if none is pinned yet.
func fingerMaster(_ context.Context, env *module.Env, a fingerArgs) (value.Value, error) {
	return fingerprint(env, "minion_master.pub", a.HashType)
}

func fingerprint(env *module.Env, name, hashType string) (value.Value, error) {
	key, err := crypto.ReadPublicKey(filepath.Join(env.Config.Str("pki_dir"), name))
	if errors.Is(err, fs.ErrNotExist) {
		return value.Str(""), nil
	} else if err != nil {
		return nil, err
	}
	text, err := key.Fingerprint(cmp.Or(hashType, env.Config.Str("hash_type")))
	return value.Str(text), err
}
