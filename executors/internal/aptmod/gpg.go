package aptmod

import (
	"context"
	"encoding/base64"
	"errors"
	"os"
	"slices"
	"strconv"
	"strings"

	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/pkgjob"
	"pinch/internal/source"
	"pinch/internal/value"
)

// dearmor returns public keys in binary form. It refuses anything else, such as a web server's error page.
func dearmor(key []byte) ([]byte, error) {
	blocks := strings.Split(string(key), "-----BEGIN PGP PUBLIC KEY BLOCK-----")
	if len(blocks) > 1 {
		key = nil
	}
	for _, block := range blocks[1:] {
		block, _, _ = strings.Cut(block, "-----END")
		var encoded strings.Builder
		for line := range strings.Lines(block) {
			// Headers have a colon, and the checksum starts with "=".
			if line = strings.TrimSpace(line); !strings.Contains(line, ":") && (!strings.HasPrefix(line, "=") || len(line) < len("=AAAA")) {
				encoded.WriteString(line)
			}
		}
		var err error
		if key, err = base64.StdEncoding.AppendDecode(key, []byte(encoded.String())); err != nil {
			return nil, errors.New("its armor is damaged")
		}
	}
	// These are the ways to write the tag of a public key packet.
	if len(key) == 0 || !slices.Contains([]byte{0x98, 0x99, 0x9a, 0xc6}, key[0]) {
		return nil, errors.New("it is not an OpenPGP public key")
	}
	return key, nil
}

// withGPG lends use a gpg with an empty home, so that root's own keyring is neither read nor made.
func withGPG(ctx context.Context, env []string, use func(gpg func(args ...string) (string, error)) error) error {
	if host.Which("gpg") == "" {
		return module.CommandNotFoundf("gpg is needed, from the package gnupg")
	}
	home, err := os.MkdirTemp("", "pinch-gpg")
	if err != nil {
		return err
	}
	defer os.RemoveAll(home) // the helpers that gpg started end when their sockets go
	return use(func(args ...string) (string, error) {
		out, err := host.RunTool(ctx, host.Command{Argv: append([]string{"gpg", "--batch", "--homedir", home}, args...), Env: env})
		return out.Stdout, err
	})
}

// receiveKeys fetches keys from a key server, in armored form.
func receiveKeys(ctx context.Context, env *module.Env, server string, ids []string) (keys []byte, err error) {
	err = withGPG(ctx, proxyEnvironment(env, server), func(gpg func(...string) (string, error)) error {
		if _, err := gpg(append([]string{"--keyserver", server, "--recv-keys", "--"}, ids...)...); err != nil {
			return module.Errorf("Error: key retrieval failed: %w", err)
		}
		out, err := gpg("--armor", "--export")
		keys = []byte(out)
		return err
	})
	return keys, err
}

func proxyEnvironment(env *module.Env, server string) []string {
	proxy := source.Proxy(env.Config)
	if proxy == nil || slices.Contains(env.Config.Strings("no_proxy"), server) {
		return nil
	}
	return []string{"http_proxy=" + proxy.String(), "https_proxy=" + proxy.String()}
}

// listKeys describes the keys in those of the files that are keyrings.
func listKeys(ctx context.Context, paths ...string) (*value.Dict, error) {
	keys := value.NewDict()
	return keys, withGPG(ctx, nil, func(gpg func(...string) (string, error)) error {
		for _, path := range paths {
			out, _ := gpg("--with-colons", "--with-subkey-fingerprint", "--show-keys", "--", path) // any other file shows nothing
			parseKeys(out, keys)
		}
		return ctx.Err()
	})
}

func parseKeys(out string, keys *value.Dict) {
	var primary, latest *value.Dict
	for _, line := range pkgjob.Lines(out) {
		f := append(strings.Split(line, ":"), make([]string, 12)...)
		switch {
		case f[0] == "pub":
			primary = describeKey(f)
			latest = primary
			keys.Set(f[4], primary)
		case primary == nil:
		case f[0] == "sub":
			latest = describeKey(f)
			primary.Set("subkey", latest)
		case f[0] == "fpr":
			latest.Set("fingerprint", f[9])
		case f[0] == "uid":
			primary.Update(value.DictOf("uid", f[9], "uid_hash", f[7]))
		}
	}
}

func describeKey(f []string) *value.Dict {
	field := func(i int) any {
		if n, err := strconv.Atoi(f[i]); err == nil {
			return n
		} else if f[i] == "" {
			return nil
		}
		return f[i]
	}
	return value.DictOf("algorithm", field(3), "bits", field(2), "capability", field(11), "date_creation", field(5),
		"date_expiration", field(6), "keyid", f[4], "validity", field(1))
}

// hasKey finds a key by its fingerprint, or the last eight or more digits of that.
func hasKey(keys *value.Dict, id string) bool {
	const shortestID = 8
	for name := range keys.Fields() {
		key := keys.GetDict(name)
		if len(id) >= shortestID && (strings.HasSuffix(key.GetStr("fingerprint"), id) || strings.HasSuffix(key.GetDict("subkey").GetStr("fingerprint"), id)) {
			return true
		}
	}
	return false
}
