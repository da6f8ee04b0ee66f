package sshmod

import (
	"bytes"
	"cmp"
	"context"
	"encoding/pem"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"pinch/internal/module"
	"pinch/internal/pypath"
	"pinch/internal/value"
)

type hostKeysArgs struct {
	Keydir  string `salt:"keydir,default=None"`
	Private bool   `salt:"private,default=True"`
	Certs   bool   `salt:"certs,default=True"`
}

// hostKeys returns this host's SSH keys by type, the private ones too unless private is False.
func hostKeys(_ context.Context, _ *module.Env, a hostKeysArgs) (value.Value, error) {
	dir := cmp.Or(a.Keydir, "/etc/ssh")
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, module.Errorf("%s", module.OSErrorText(err))
	}
	keyName := regexp.MustCompile(`^ssh_host_(.+)_key((?:-cert)?\.pub)?$`)
	keys := value.NewDict()
	for _, entry := range entries {
		match := keyName.FindStringSubmatch(entry.Name())
		if match == nil || match[2] == "" && !a.Private || match[2] == "-cert.pub" && !a.Certs {
			continue
		}
		text, _ := readKey(filepath.Join(dir, entry.Name())) // one that is closed to us shows as empty
		keys.Set(match[1]+match[2], text)
	}
	return keys, nil
}

func readKey(path string) (string, bool) {
	if !pypath.IsFile(path) {
		return "", false
	}
	content, err := os.ReadFile(path)
	return strings.ToValidUTF8(strings.TrimSpace(string(content)), "\uFFFD"), err == nil
}

type userKeysArgs struct {
	User    value.Value `salt:"user,default=None"`
	Pubfile value.Value `salt:"pubfile,default=None"`
	Prvfile value.Value `salt:"prvfile,default=None"`
}

// userKeys returns the key pairs in the .ssh folders of some users, or of all. Each of pubfile and prvfile names
// a file to read in place of the usual ones, or is False to read none.
func userKeys(ctx context.Context, env *module.Env, a userKeysArgs) (value.Value, error) {
	names := slices.Concat(keyFileNames(a.Pubfile, ".pub"), keyFileNames(a.Prvfile, ""))
	byUser := value.NewDict()
	for _, userName := range usersOrAll(ctx, env, a.User) {
		user, ok := env.Accounts.User(ctx, userName)
		if !ok {
			continue
		}
		keys := value.NewDict()
		for _, name := range names {
			path := filepath.Join(user.Home, ".ssh", name)
			if filepath.IsAbs(name) {
				path, name = name, filepath.Base(name)
			}
			if text, ok := readKey(path); ok {
				keys.Set(name, text)
			}
		}
		if keys.Len() > 0 {
			byUser.Set(userName, keys)
		}
	}
	return byUser, nil
}

func keyFileNames(choice value.Value, suffix string) []string {
	switch {
	case choice == value.False:
		return nil
	case value.Truth(choice):
		return []string{value.String(choice)}
	}
	return []string{"id_rsa" + suffix, "id_dsa" + suffix, "id_ecdsa" + suffix, "id_ed25519" + suffix}
}

type keyIsEncryptedArgs struct {
	Key string `salt:"key"`
}

// keyIsEncrypted reports whether a private key file needs a passphrase.
func keyIsEncrypted(_ context.Context, _ *module.Env, a keyIsEncryptedArgs) (value.Value, error) {
	content, err := os.ReadFile(a.Key)
	if os.IsNotExist(err) {
		return nil, module.Errorf("%s does not exist", a.Key)
	} else if err != nil {
		return nil, module.Errorf("%s", module.OSErrorText(err))
	}
	if !bytes.Contains(content, []byte("PRIVATE KEY")) {
		return nil, module.Errorf("%s is not a private key", a.Key)
	}
	if block, _ := pem.Decode(content); block != nil && block.Type == "OPENSSH PRIVATE KEY" {
		const withoutCipher = "openssh-key-v1\x00\x00\x00\x00\x04none"
		return value.Bool(!bytes.HasPrefix(block.Bytes, []byte(withoutCipher))), nil
	}
	return value.Bool(bytes.Contains(content, []byte("ENCRYPTED"))), nil
}
