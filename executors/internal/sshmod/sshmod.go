// Package sshmod is Salt's ssh execution module.
package sshmod

import (
	"cmp"
	"strings"

	"pinch/internal/digest"
	"pinch/internal/module"
	"pinch/internal/sshkeys"
)

// Funcs lists the module's functions.
func Funcs() []module.Func {
	return []module.Func{
		module.Def("auth_keys", authKeys),
		module.Def("check_key", checkKey),
		module.Def("check_key_file", checkKeyFile),
		module.Def("check_known_host", checkKnownHost),
		module.Def("get_known_host_entries", getKnownHostEntries),
		module.Def("hash_known_hosts", hashKnownHosts),
		module.Def("host_keys", hostKeys),
		module.Def("key_is_encrypted", keyIsEncrypted),
		module.Def("recv_known_host_entries", recvKnownHostEntries),
		module.Def("rm_auth_key", rmAuthKey),
		module.Def("rm_auth_key_from_file", rmAuthKeyFromFile),
		module.Def("rm_known_host", rmKnownHost),
		module.Def("set_auth_key", setAuthKey),
		module.Def("set_auth_key_from_file", setAuthKeyFromFile),
		module.Def("set_known_host", setKnownHost),
		module.Def("user_keys", userKeys),
	}
}

type hashParam struct {
	HashType string `salt:"fingerprint_hash_type,default=None"`
}

// fingerprint is the digest of a valid key's data, in hex with a colon between the bytes.
func (p hashParam) fingerprint(data string) (string, error) {
	raw, _ := sshkeys.Decode(data)
	sum, err := digest.Bytes(cmp.Or(p.HashType, "sha256"), raw)
	if err != nil {
		return "", module.Errorf("The fingerprint_hash_type %s is not supported.", p.HashType)
	}
	var pairs []string
	for ; sum != ""; sum = sum[2:] {
		pairs = append(pairs, sum[:2])
	}
	return strings.Join(pairs, ":"), nil
}
