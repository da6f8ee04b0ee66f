package sshmod

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/pypath"
	"pinch/internal/sshkeys"
	"pinch/internal/value"
)

type configParam struct {
	Config string `salt:"config,default=.ssh/authorized_keys"`
}

// open returns nil for a user who does not exist.
func (p configParam) open(ctx context.Context, env *module.Env, name string) (*keyFile, error) {
	user, ok := env.Accounts.User(ctx, name)
	if !ok {
		return nil, nil
	}
	path, err := expandTokens(p.Config, user)
	if err != nil {
		return nil, err
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(user.Home, path)
	}
	file, err := readKeyFile(path, &user)
	if err != nil {
		return nil, module.Errorf("Problem reading ssh key file %s: %s", path, module.Strerror(err))
	}
	return file, nil
}

// expandTokens reads a path as sshd reads AuthorizedKeysFile.
func expandTokens(path string, user host.User) (expanded string, err error) {
	for {
		before, after, found := strings.Cut(path, "%")
		expanded += before
		switch {
		case !found:
			return expanded, nil
		case after == "":
			return "", module.Errorf("AuthorizedKeysFile path: Last character can't be escape character")
		case after[0] == '%':
			expanded += "%"
		case after[0] == 'u':
			expanded += user.Name
		case after[0] == 'h':
			expanded += user.Home
		default:
			return "", module.Errorf(`AuthorizedKeysFile path: unknown token character "%%%.1s"`, after)
		}
		path = after[1:]
	}
}

func (f *keyFile) keys() []sshkeys.Key {
	if f == nil {
		return nil
	}
	return sshkeys.ParseKeys(f.text())
}

// status says what it would take for the file to have a key: "add", "update" or, for nothing, "exists".
func (f *keyFile) status(wanted sshkeys.Key) string {
	keys := f.keys()
	switch at := slices.IndexFunc(keys, func(key sshkeys.Key) bool { return key.Data == wanted.Data }); {
	case at < 0:
		return "add"
	case keys[at].Same(wanted):
		return "exists"
	}
	return "update"
}

func holdsKey(line, data string) bool {
	key, ok := sshkeys.ParseKey(line)
	return ok && key.Data == data
}

type authKeysArgs struct {
	User value.Value `salt:"user,default=None"`
	configParam
	hashParam
}

// authKeys returns a user's authorized keys, by their data. For a list of users, or none, it returns them by user.
func authKeys(ctx context.Context, env *module.Env, a authKeysArgs) (value.Value, error) {
	byUser := value.NewDict()
	for _, name := range usersOrAll(ctx, env, a.User) {
		file, err := a.open(ctx, env, name)
		if err != nil {
			return nil, err
		}
		if file == nil || !file.exists {
			continue
		}
		keys := value.NewDict()
		for _, key := range file.keys() {
			fingerprint, err := a.fingerprint(key.Data)
			if err != nil {
				return nil, err
			}
			keys.Set(key.Data, value.DictOf("enc", key.Type, "comment", strings.ToValidUTF8(key.Comment, "\uFFFD"),
				"options", key.Options, "fingerprint", fingerprint))
		}
		byUser.Set(name, keys)
	}
	if _, isList := value.Items(a.User); !isList && value.Truth(a.User) {
		return value.Of(byUser.GetDict(value.String(a.User))), nil
	}
	return byUser, nil
}

func usersOrAll(ctx context.Context, env *module.Env, users value.Value) []string {
	if value.Truth(users) {
		return value.Strings(users)
	}
	var names []string
	for _, user := range env.Accounts.Users(ctx) {
		names = append(names, user.Name)
	}
	slices.Sort(names)
	return names
}

type keyParams struct {
	User string `salt:"user"`
	Key  string `salt:"key"`
}

func newKey(data, keyType, comment string, options []string) (sshkeys.Key, error) {
	key := sshkeys.Key{Data: data, Comment: comment, Options: options}
	var ok bool
	if key.Type, ok = sshkeys.FullType(keyType); !ok {
		return key, module.Errorf("Incorrect encryption key type '%s'.", keyType)
	}
	if strings.ContainsAny(strings.TrimSpace(comment)+strings.Join(options, ""), "\r\n") {
		return key, module.Invalidf("The comment and options of a key cannot hold a line break")
	}
	return key, nil
}

type checkKeyArgs struct {
	keyParams
	Enc     string   `salt:"enc"`
	Comment string   `salt:"comment"`
	Options []string `salt:"options"`
	configParam
	CacheKeys module.Ignored `salt:"cache_keys,default=None"`
	hashParam
}

// checkKey says what ssh.set_auth_key would have to do: add, update or, for nothing, exists.
func checkKey(ctx context.Context, env *module.Env, a checkKeyArgs) (value.Value, error) {
	key, err := newKey(a.Key, a.Enc, a.Comment, a.Options)
	if err != nil {
		return nil, err
	}
	file, err := a.open(ctx, env, a.User)
	return value.Str(file.status(key)), err
}

type setAuthKeyArgs struct {
	keyParams
	Enc     string   `salt:"enc,default=ssh-rsa"`
	Comment string   `salt:"comment,default=''"`
	Options []string `salt:"options,default=None"`
	configParam
	CacheKeys module.Ignored `salt:"cache_keys,default=None"`
	hashParam
}

// setAuthKey authorizes a key, or updates its line. It returns new, replace or "no change", or else fail for a user
// without a home, and invalid or "Invalid public key" for bad data.
func setAuthKey(ctx context.Context, env *module.Env, a setAuthKeyArgs) (value.Value, error) {
	if len(strings.Fields(a.Key)) > 1 {
		return value.Str("invalid"), nil
	}
	key, err := newKey(a.Key, a.Enc, a.Comment, a.Options)
	if err != nil {
		return nil, err
	}
	return a.authorize(ctx, env, a.User, []sshkeys.Key{key})
}

// authorize sets all the keys in one write.
func (p configParam) authorize(ctx context.Context, env *module.Env, user string, keys []sshkeys.Key) (value.Value, error) {
	editing.Lock()
	defer editing.Unlock()
	file, err := p.open(ctx, env, user)
	if file == nil {
		return value.Str("fail"), err
	}
	added, replaced := false, false
	for _, key := range keys {
		if _, valid := sshkeys.Decode(key.Data); !valid {
			return value.Str("Invalid public key"), nil
		}
		switch file.status(key) {
		case "add":
			file.add(key.Line())
			added = true
		case "update":
			file.replace(key)
			replaced = true
		}
	}
	if !added && !replaced {
		return value.Str("no change"), nil
	}
	if home := file.user.Home; strings.HasPrefix(file.path, home) && !pypath.IsDir(home) {
		return value.Str("fail"), nil
	}
	if err := file.save(ctx); err != nil {
		return nil, module.Errorf("Could not write to key file: %s", module.OSErrorText(err))
	}
	if replaced {
		return value.Str("replace"), nil
	}
	return value.Str("new"), nil
}

func (f *keyFile) replace(key sshkeys.Key) {
	for i, line := range f.lines {
		if holdsKey(line, key.Data) {
			f.lines[i] = key.Line() + "\n"
		}
	}
}

type rmAuthKeyArgs struct {
	keyParams
	configParam
	hashParam
}

// rmAuthKey removes an authorized key, and returns "Key removed" or "Key not present".
func rmAuthKey(ctx context.Context, env *module.Env, a rmAuthKeyArgs) (value.Value, error) {
	return a.revoke(ctx, env, a.User, []sshkeys.Key{{Data: a.Key}})
}

func (p configParam) revoke(ctx context.Context, env *module.Env, user string, keys []sshkeys.Key) (value.Value, error) {
	editing.Lock()
	defer editing.Unlock()
	file, err := p.open(ctx, env, user)
	revoked := func(line string) bool {
		return slices.ContainsFunc(keys, func(key sshkeys.Key) bool { return holdsKey(line, key.Data) })
	}
	if file == nil || len(file.remove(revoked)) == 0 {
		return value.Str("Key not present"), err
	}
	if err := file.save(ctx); err != nil {
		return nil, module.Errorf("Key not removed: %s", module.OSErrorText(err))
	}
	return value.Str("Key removed"), nil
}
