package sshmod

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/sshkeys"
	"pinch/internal/value"
)

type scanParams struct {
	HashKnownHosts bool `salt:"hash_known_hosts,default=True"`
	Timeout        int  `salt:"timeout,default=5"`
	hashParam
}

// scan asks a host for its keys, of one type or of all.
func (p scanParams) scan(ctx context.Context, env *module.Env, hostname string, port int, keyType string) (hostKeyList, error) {
	argv := []string{"ssh-keyscan", "-T", strconv.Itoa(max(p.Timeout, 1))}
	if port != 0 {
		argv = append(argv, "-p", strconv.Itoa(port))
	}
	if keyType != "" {
		argv = append(argv, "-t", keyType)
	}
	if p.HashKnownHosts {
		argv = append(argv, "-H")
	}
	const attempts = 5 // a host that has just booted may drop the first
	var out host.Output
	for i := 0; i < attempts && out.Stdout+out.Stderr == ""; i++ {
		var err error
		if out, err = host.Run(ctx, host.Command{Argv: append(argv, "--", hostname)}); errors.Is(err, fs.ErrNotExist) {
			return nil, module.CommandNotFoundf("The 'ssh-keyscan' binary was not found in $PATH.")
		} else if err != nil {
			return nil, err
		}
	}
	env.SetRetcode(out.Code)
	var keys hostKeyList
	for line := range strings.Lines(out.Stdout) {
		if key, ok := sshkeys.ParseHostKey(line); ok {
			keys = append(keys, key)
		}
	}
	return keys, nil
}

type recvArgs struct {
	Hostname string `salt:"hostname"`
	Enc      string `salt:"enc,default=None"`
	Port     int    `salt:"port,default=None"`
	scanParams
}

// recvKnownHostEntries asks a host for its keys with ssh-keyscan, and returns them or None.
func recvKnownHostEntries(ctx context.Context, env *module.Env, a recvArgs) (value.Value, error) {
	keys, err := a.scan(ctx, env, a.Hostname, a.Port, a.Enc)
	if err != nil {
		return nil, err
	}
	return a.describe(keys)
}

type setKnownHostArgs struct {
	hostParams
	Fingerprint string `salt:"fingerprint,default=None"`
	Key         string `salt:"key,default=None"`
	Port        int    `salt:"port,default=None"`
	Enc         string `salt:"enc,default=None"`
	Config      string `salt:"config,default=None"`
	scanParams
}

// setKnownHost stores a host's key in known_hosts: the given one, or else those that the host shows, of which one must
// have the fingerprint if that is given.
func setKnownHost(ctx context.Context, env *module.Env, a setKnownHostArgs) (value.Value, error) {
	if err := a.check(); err != nil {
		return failure(err)
	}
	editing.Lock()
	defer editing.Unlock()
	file, err := openKnownHosts(ctx, env, a.User, a.Config)
	if err != nil {
		return failure(err)
	}
	stored := file.keysOf(a.name())
	old, err := a.describe(stored)
	if err != nil {
		return nil, err
	}
	storedData := slices.DeleteFunc(slices.Clone(stored), func(key sshkeys.HostKey) bool { return !a.covers(key) }).data()
	exists := value.DictOf("status", "exists", "keys", storedData)
	pinned := a.Key != "" || a.Fingerprint != ""
	if pinned && (a.Key == "" || slices.Contains(storedData, a.Key)) && (a.Fingerprint == "" || a.anyHasFingerprint(stored, a.Fingerprint)) {
		return exists, nil
	}

	wanted, described, err := a.wantedKeys(ctx, env)
	if err != nil {
		return failure(err)
	}
	if !pinned && sameSet(wanted.data(), storedData) {
		return exists, nil
	}
	file.remove(func(line string) bool {
		key, ok := sshkeys.ParseHostKey(line)
		return ok && key.IsFor(a.name()) && a.covers(key) && !key.HasWildcard() // other hosts rely on a pattern
	})
	for _, key := range wanted {
		file.add(key.Line())
	}
	if err := file.save(ctx); err != nil {
		return nil, writeError(err)
	}
	return value.DictOf("status", "updated", "old", old, "new", described), nil
}

func (a setKnownHostArgs) name() string { return hostWithPort(a.Hostname, a.Port) }

func (a setKnownHostArgs) check() error {
	_, valid := sshkeys.Decode(a.Key)
	switch {
	case a.Hostname == "":
		return errNoHostname
	case a.name() != a.Hostname && a.HashKnownHosts:
		return refusal("argument port can not be used in conjunction with argument hash_known_hosts")
	case strings.ContainsAny(a.Hostname+a.Enc, " \t\r\n"):
		return refusal("hostname and enc cannot hold white space")
	case a.Key != "" && a.Enc == "":
		return refusal(`Required argument "enc" if using "key" argument.`)
	case a.Key != "" && !valid:
		return refusal("key is not valid base64")
	}
	return nil
}

// covers reports whether a key is of the type that the call is about.
func (a setKnownHostArgs) covers(key sshkeys.HostKey) bool {
	keyType, _ := sshkeys.FullType(a.Enc)
	return a.Enc == "" || key.Type == keyType || a.Enc == "ecdsa" && strings.HasPrefix(key.Type, "ecdsa-")
}

// wantedKeys returns the keys to store, and how the return shows them.
func (a setKnownHostArgs) wantedKeys(ctx context.Context, env *module.Env) (hostKeyList, value.Value, error) {
	if a.Key != "" {
		keyType, _ := sshkeys.FullType(a.Enc)
		keys := hostKeyList{{Hosts: a.name(), Type: keyType, Data: a.Key}}
		if hashed := keys[0].Hashed(); a.HashKnownHosts && hashed != nil {
			keys = hashed
		}
		entry := value.DictOf("hostname", a.Hostname, "enc", a.Enc, "key", a.Key)
		if a.name() != a.Hostname {
			entry.Set("port", a.Port)
		}
		return keys, value.ListOf(entry), nil
	}
	keys, err := a.scan(ctx, env, a.Hostname, a.Port, a.Enc)
	switch {
	case err != nil:
		return nil, nil, err
	case len(keys) == 0:
		return nil, nil, refusal("Unable to receive remote host keys")
	case a.Fingerprint != "" && !a.anyHasFingerprint(keys, a.Fingerprint):
		return nil, nil, refusal("Remote host public keys found but none of their fingerprints match the one you have provided")
	}
	described, err := a.describe(keys)
	return keys, described, err
}

func sameSet(a, b []string) bool {
	return slices.Equal(slices.Compact(slices.Sorted(slices.Values(a))), slices.Compact(slices.Sorted(slices.Values(b))))
}
