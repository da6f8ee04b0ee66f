package render

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/textenc"
	"pinch/internal/value"
)

const (
	messageStart = "-----BEGIN PGP MESSAGE-----"
	messageEnd   = "-----END PGP MESSAGE-----"
)

// Decrypt is the gpg renderer: it replaces each PGP message in the strings of data. Lists and dicts change in place.
// With translateNewlines, \n written out counts as a line break outside messages too.
func Decrypt(ctx context.Context, env *module.Env, data value.Value, translateNewlines bool) (value.Value, error) {
	var err error
	switch data := data.(type) {
	case value.Str, value.Bytes:
		text, _ := value.AsText(data)
		if translateNewlines {
			text = strings.ReplaceAll(text, `\n`, "\n")
		}
		text, err = decryptText(ctx, env, text)
		return textenc.StrOrBytes(text), err
	case *value.List:
		for i, item := range data.Items {
			if item, err = Decrypt(ctx, env, item, translateNewlines); err != nil {
				return nil, err
			}
			data.Items[i] = item
		}
	case *value.Dict:
		for key, item := range data.All() {
			if item, err = Decrypt(ctx, env, item, translateNewlines); err != nil {
				return nil, err
			}
			data.Store(key, item)
		}
	}
	return data, nil
}

func decryptText(ctx context.Context, env *module.Env, text string) (string, error) {
	var out strings.Builder
	rest := text
	for {
		before, inside, _ := strings.Cut(rest, messageStart)
		body, after, found := strings.Cut(inside, messageEnd)
		if !found {
			break
		}
		plain, err := decryptMessage(ctx, env, messageStart+strings.ReplaceAll(body, `\n`, "\n")+messageEnd)
		if err != nil {
			return "", err
		}
		out.WriteString(before + plain)
		rest = after
	}
	if rest == text {
		return text, nil
	}
	return strings.TrimRight(out.String()+rest, "\n"), nil
}

type messageKey struct{ keyDir, message string }

func decryptMessage(ctx context.Context, env *module.Env, message string) (string, error) {
	dir := keyDir(ctx, env)
	return module.Remember(env.Memo, messageKey{dir, message}, func() (string, error) {
		gpg := host.Which("gpg")
		if gpg == "" {
			return "", errors.New("GPG unavailable")
		}
		out, err := host.Run(ctx, host.Command{Argv: []string{gpg, "--homedir", dir, "--no-tty", "--decrypt"}, Stdin: strings.NewReader(message)})
		if err != nil || out.Stdout != "" {
			return out.Stdout, err
		}
		reason := strings.TrimSpace(out.Stderr)
		if must := env.Config.Get("gpg_decrypt_must_succeed"); must == nil || value.Truth(must) {
			return "", fmt.Errorf("Could not decrypt cipher with the keys in %s, received: %s", dir, reason)
		}
		env.Log.Warn("Could not decrypt a PGP message", "keys", dir, "reason", reason)
		return message, nil
	})
}

func keyDir(ctx context.Context, env *module.Env) string {
	if dir, err := env.Call(ctx, "config.get", "gpg_keydir"); err == nil && value.Truth(dir) {
		return value.String(dir)
	}
	configDir := cmp.Or(env.Config.Str("config_dir"), filepath.Dir(env.Config.Str("conf_file")))
	return cmp.Or(env.Config.Str("gpg_keydir"), filepath.Join(configDir, "gpgkeys"))
}
