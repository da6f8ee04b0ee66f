package sshmod

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/sshkeys"
	"pinch/internal/value"
)

// refusal is a failure that the known_hosts functions return rather than raise.
type refusal string

func (r refusal) Error() string { return string(r) }

const errNoHostname = refusal("hostname argument required")

func failure(err error) (value.Value, error) {
	if _, ok := errors.AsType[refusal](err); ok {
		return value.DictOf("status", "error", "error", err.Error()), nil
	}
	return nil, err
}

// openKnownHosts opens a user's file, or without a user the system's.
func openKnownHosts(ctx context.Context, env *module.Env, name, config string) (*keyFile, error) {
	var user *host.User
	path := cmp.Or(config, "/etc/ssh/ssh_known_hosts")
	if name != "" {
		found, ok := env.Accounts.User(ctx, name)
		if !ok {
			return nil, refusal("User " + name + " does not exist")
		}
		if user, path = &found, cmp.Or(config, ".ssh/known_hosts"); !filepath.IsAbs(path) {
			path = filepath.Join(user.Home, path)
		}
	}
	if !filepath.IsAbs(path) {
		return nil, refusal("Cannot determine absolute path to file.")
	}
	file, err := readKeyFile(path, user)
	if err != nil {
		return nil, refusal("Couldn't read known hosts file: " + module.OSErrorText(err))
	}
	return file, nil
}

func openExistingKnownHosts(ctx context.Context, env *module.Env, name, config string) (*keyFile, error) {
	file, err := openKnownHosts(ctx, env, name, config)
	if err == nil && !file.exists {
		return nil, refusal("Known hosts file " + file.path + " does not exist")
	}
	return file, err
}

const defaultPort = 22

// hostWithPort is how known_hosts names a host.
func hostWithPort(hostname string, port int) string {
	if port == 0 || port == defaultPort {
		return hostname
	}
	return fmt.Sprintf("[%s]:%d", hostname, port)
}

// hostKeyList is the keys of one host.
type hostKeyList []sshkeys.HostKey

func (f *keyFile) keysOf(name string) (keys hostKeyList) {
	for _, line := range f.lines {
		if key, ok := sshkeys.ParseHostKey(line); ok && key.IsFor(name) {
			keys = append(keys, key)
		}
	}
	return keys
}

func (l hostKeyList) data() []string {
	data := make([]string, len(l))
	for i, key := range l {
		data[i] = key.Data
	}
	return data
}

func (p hashParam) anyHasFingerprint(keys hostKeyList, wanted string) bool {
	return slices.ContainsFunc(keys, func(key sshkeys.HostKey) bool {
		fingerprint, _ := p.fingerprint(key.Data) // callers have checked the hash type
		return fingerprint == wanted
	})
}

// describe returns None for no keys.
func (p hashParam) describe(keys hostKeyList) (value.Value, error) {
	if _, err := p.fingerprint(""); err != nil || len(keys) == 0 {
		return value.None, err
	}
	entries := value.NewList()
	for _, key := range keys {
		fingerprint, _ := p.fingerprint(key.Data)
		entries.Append(value.DictOf("hostname", key.Hosts, "key", key.Data, "enc", key.Type, "fingerprint", fingerprint))
	}
	return entries, nil
}

type fileParams struct {
	Config string `salt:"config,default=None"`
	Port   int    `salt:"port,default=None"`
}

type getEntriesArgs struct {
	User     string `salt:"user"`
	Hostname string `salt:"hostname"`
	fileParams
	hashParam
}

// getKnownHostEntries returns the keys that known_hosts has for a host, or None.
func getKnownHostEntries(ctx context.Context, env *module.Env, a getEntriesArgs) (value.Value, error) {
	file, err := openKnownHosts(ctx, env, a.User, a.Config)
	if err != nil {
		return failure(err)
	}
	return a.describe(file.keysOf(hostWithPort(a.Hostname, a.Port)))
}

type hostParams struct {
	User     string `salt:"user,default=None"`
	Hostname string `salt:"hostname,default=None"`
}

type checkKnownHostArgs struct {
	hostParams
	Key         string `salt:"key,default=None"`
	Fingerprint string `salt:"fingerprint,default=None"`
	fileParams
	hashParam
}

// checkKnownHost says, without asking the host, what ssh.set_known_host would have to do: add, update or, for nothing, exists.
func checkKnownHost(ctx context.Context, env *module.Env, a checkKnownHostArgs) (value.Value, error) {
	if a.Hostname == "" {
		return failure(errNoHostname)
	}
	file, err := openKnownHosts(ctx, env, a.User, a.Config)
	if err != nil {
		return failure(err)
	}
	stored := file.keysOf(hostWithPort(a.Hostname, a.Port))
	switch _, err := a.describe(stored); {
	case err != nil || len(stored) == 0:
		return value.Str("add"), err
	case a.Key != "" && !slices.Contains(stored.data(), a.Key),
		a.Key == "" && a.Fingerprint != "" && !a.anyHasFingerprint(stored, a.Fingerprint):
		return value.Str("update"), nil
	}
	return value.Str("exists"), nil
}

type rmKnownHostArgs struct {
	hostParams
	fileParams
}

// rmKnownHost removes the lines for a host from known_hosts, and keeps the file as it was in known_hosts.old.
func rmKnownHost(ctx context.Context, env *module.Env, a rmKnownHostArgs) (value.Value, error) {
	if a.Hostname == "" {
		return failure(errNoHostname)
	}
	editing.Lock()
	defer editing.Unlock()
	file, err := openExistingKnownHosts(ctx, env, a.User, a.Config)
	if err != nil {
		return failure(err)
	}
	name, before := hostWithPort(a.Hostname, a.Port), file.text()
	var comment string
	for _, number := range file.remove(func(line string) bool {
		key, ok := sshkeys.ParseHostKey(line)
		return ok && key.IsFor(name)
	}) {
		comment += fmt.Sprintf("# Host %s found: line %d\n", name, number)
	}
	if comment == "" {
		return value.DictOf("status", "removed", "comment", "Host "+name+" not found in "+file.path), nil
	}
	if err := file.saveWithBackup(ctx, before); err != nil {
		return nil, writeError(err)
	}
	return value.DictOf("status", "removed", "comment", comment+file.backupNote()), nil
}

func (f *keyFile) backupNote() string {
	return f.path + " updated.\nOriginal contents retained as " + f.path + ".old"
}

func writeError(err error) error {
	return module.Errorf("Couldn't write the known hosts file: %s", module.OSErrorText(err))
}

type hashKnownHostsArgs struct {
	User   string `salt:"user,default=None"`
	Config string `salt:"config,default=None"`
}

// hashKnownHosts hides the names in known_hosts, and keeps the file as it was in known_hosts.old.
func hashKnownHosts(ctx context.Context, env *module.Env, a hashKnownHostsArgs) (value.Value, error) {
	editing.Lock()
	defer editing.Unlock()
	file, err := openExistingKnownHosts(ctx, env, a.User, a.Config)
	if err != nil {
		return failure(err)
	}
	before := file.text()
	file.lines = nil
	for line := range strings.Lines(before) {
		key, ok := sshkeys.ParseHostKey(line)
		hashed := key.Hashed()
		if !ok || hashed == nil {
			file.lines = append(file.lines, line)
			continue
		}
		for _, key := range hashed {
			file.add(key.Line())
		}
	}
	if err := file.saveWithBackup(ctx, before); err != nil {
		return nil, writeError(err)
	}
	comment := file.backupNote()
	if file.text() != before {
		comment = "WARNING: " + file.path + ".old contains unhashed entries\r\nDelete this file to ensure privacy of hostnames\r\n" + comment
	}
	return value.DictOf("status", "updated", "comment", comment), nil
}
