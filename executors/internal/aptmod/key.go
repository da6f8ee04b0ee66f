package aptmod

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/pkgjob"
	"pinch/internal/value"
)

const defaultKeyDir = "/etc/apt/keyrings"

func hasAptKey() bool { return host.Which("apt-key") != "" }

type addKeyArgs struct {
	Path      string      `salt:"path,default=None"`
	Text      string      `salt:"text,default=None"`
	Keyserver string      `salt:"keyserver,default=None"`
	KeyID     value.Value `salt:"keyid,default=None"`
	Saltenv   string      `salt:"saltenv,default=base"`
	AptKey    bool        `salt:"aptkey,default=True"`
	Dir       string      `salt:"keydir,default=None"`
	File      string      `salt:"keyfile,default=None"`
}

// addRepoKey installs a signing key from a file, from text or from a key server: with apt-key or, if that is missing
// or aptkey is False, as keyfile in keydir.
func addRepoKey(ctx context.Context, env *module.Env, a addKeyArgs) (value.Value, error) {
	a.AptKey = a.AptKey && hasAptKey()
	return value.True, a.add(ctx, env)
}

func (a addKeyArgs) add(ctx context.Context, env *module.Env) error {
	a.Dir = cmp.Or(a.Dir, defaultKeyDir)
	if value.Truth(a.KeyID) && a.isPresent(ctx) {
		return nil
	}
	key, err := a.fetch(ctx, env)
	if err != nil {
		return err
	}
	binary, err := dearmor(key)
	if err != nil {
		return module.Errorf("Error: Could not add key: %w", err)
	}
	if a.AptKey {
		_, err := host.RunTool(ctx, host.Command{Argv: []string{"apt-key", "add", "-"}, Stdin: bytes.NewReader(binary)})
		return err
	}
	if a.File == "" && a.Path == "" {
		return module.Invalidf("Without apt-key the key needs a file: give keyfile, or signed-by in the repo's line")
	}
	path := cmp.Or(a.File, filepath.Base(a.Path))
	if !filepath.IsAbs(path) {
		path = filepath.Join(a.Dir, path)
	}
	if !strings.HasSuffix(path, ".asc") { // apt goes by the name
		key = binary
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return host.WriteFile(path, key, host.WriteOptions{NewMode: 0o644}) // apt reads it as an unprivileged user
}

// isPresent reports whether all the keys in KeyID are where add would put them.
func (a addKeyArgs) isPresent(ctx context.Context) bool {
	paths := keyFiles(a.AptKey, a.Dir)
	if !a.AptKey && a.File != "" {
		paths = []string{filepath.Join(a.Dir, filepath.Base(a.File))}
	}
	keys, _ := listKeys(ctx, paths...) // if they cannot be listed, they are fetched
	return !slices.ContainsFunc(keyIDs(a.KeyID), func(id string) bool { return !hasKey(keys, id) })
}

// keyIDs reads one id or several. YAML has made a number of one written as 0x1234ABCD.
func keyIDs(arg value.Value) []string {
	var ids []string
	for _, id := range value.Listify(arg) {
		if n, isNumber := value.AsBig(id); isNumber {
			ids = append(ids, fmt.Sprintf("%08X", n))
		} else {
			ids = append(ids, strings.TrimPrefix(strings.ToUpper(strings.ReplaceAll(value.String(id), " ", "")), "0X"))
		}
	}
	return ids
}

func (a addKeyArgs) fetch(ctx context.Context, env *module.Env) ([]byte, error) {
	switch {
	case a.Path != "":
		path, err := pkgjob.LocalFile(ctx, env, a.Path, a.Saltenv)
		if err != nil {
			return nil, err
		}
		return os.ReadFile(path)
	case a.Text != "":
		return []byte(a.Text), nil
	case a.Keyserver != "" && value.Truth(a.KeyID):
		return receiveKeys(ctx, env, a.Keyserver, keyIDs(a.KeyID))
	case a.Keyserver != "":
		return nil, module.Invalidf("No keyid or keyid too short for keyserver: %s", a.Keyserver)
	case value.Truth(a.KeyID):
		return nil, module.Invalidf("No keyserver specified for keyid: %s", value.String(a.KeyID))
	}
	return nil, module.ArgumentErrorf("add_repo_key() takes at least 1 argument (0 given)")
}

// keyFiles returns the keyrings that apt-key manages, or else those in dir.
func keyFiles(useAptKey bool, dir string) []string {
	var paths []string
	if useAptKey {
		dir = "/etc/apt/trusted.gpg.d"
		paths = append(paths, "/etc/apt/trusted.gpg")
	}
	entries, _ := os.ReadDir(dir) // without the folder there are no keys
	for _, entry := range entries {
		paths = append(paths, filepath.Join(dir, entry.Name()))
	}
	return paths
}

type keyringArgs struct {
	AptKey bool   `salt:"aptkey,default=True"`
	Dir    string `salt:"keydir,default=None"`
}

// getRepoKeys describes, by id, the keys that apt-key manages or, if that is missing or aptkey is False, those in keydir.
func getRepoKeys(ctx context.Context, _ *module.Env, a keyringArgs) (value.Value, error) {
	return listKeys(ctx, keyFiles(a.AptKey && hasAptKey(), cmp.Or(a.Dir, defaultKeyDir))...)
}

type delKeyArgs struct {
	Name module.Ignored `salt:"name,default=None"`
	keyringArgs
	_        module.Ignored     `salt:"**kwargs"`
	KeyID    string             `salt:"keyid,default=None"`
	KeyIDPPA module.Unsupported `salt:"keyid_ppa,default=False"`
}

// delRepoKey removes a key with apt-key or, if that is missing or aptkey is False, removes its file from keydir.
// It returns the id, or False if no file has the key.
func delRepoKey(ctx context.Context, _ *module.Env, a delKeyArgs) (value.Value, error) {
	if a.KeyID == "" {
		return nil, module.Invalidf("keyid or keyid_ppa and PPA name must be passed")
	}
	if a.AptKey && hasAptKey() {
		_, err := host.Tool(ctx, "apt-key", "del", a.KeyID)
		return value.Str(a.KeyID), err
	}
	for _, path := range keyFiles(false, cmp.Or(a.Dir, defaultKeyDir)) {
		keys, err := listKeys(ctx, path)
		if err != nil {
			return nil, err
		}
		if hasKey(keys, keyIDs(value.Str(a.KeyID))[0]) {
			return value.Str(a.KeyID), os.Remove(path)
		}
	}
	return value.False, nil
}
