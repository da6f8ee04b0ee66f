package sshkeys

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha1"
	"encoding/base64"
	"strings"

	"pinch/internal/glob"
)

// HostKey is a line of known_hosts.
type HostKey struct {
	// Hosts is a hashed name, or patterns joined by commas.
	Hosts               string
	Type, Data, Comment string
}

// ParseHostKey reads a line. Those marked @revoked or @cert-authority hold no key of a host, and are refused.
func ParseHostKey(line string) (key HostKey, ok bool) {
	key.Hosts, line = nextWord(line)
	key.Type, line = nextWord(line)
	key.Data, key.Comment = nextWord(line)
	_, valid := Decode(key.Data)
	return key, valid && !strings.HasPrefix(key.Hosts, "#") && !strings.HasPrefix(key.Hosts, "@")
}

// Line returns the key's line, without a line break.
func (k HostKey) Line() string {
	return strings.TrimSpace(k.Hosts + " " + k.Type + " " + k.Data + " " + k.Comment)
}

const hashMark = "|1|"

// IsFor reports whether ssh would use the key for a host, given as "name" or "[name]:port".
func (k HostKey) IsFor(host string) bool {
	host = strings.ToLower(host)
	if hashed, ok := strings.CutPrefix(k.Hosts, hashMark); ok {
		saltText, _, _ := strings.Cut(hashed, "|")
		salt, _ := Decode(saltText)
		return hashHost(host, salt) == k.Hosts
	}
	matched := false
	for pattern := range strings.SplitSeq(strings.ToLower(k.Hosts), ",") {
		pattern, negated := strings.CutPrefix(pattern, "!")
		if glob.Match(strings.ReplaceAll(pattern, "[", "[[]"), host) { // ssh has no character classes
			if negated {
				return false
			}
			matched = true
		}
	}
	return matched
}

// HasWildcard reports whether the key is for a set of hosts that cannot be listed.
func (k HostKey) HasWildcard() bool { return strings.ContainsAny(k.Hosts, "*?!") }

// Hashed returns a key for each of the hosts, with the name hidden. It returns nil if there is nothing that it can hide.
func (k HostKey) Hashed() []HostKey {
	if strings.HasPrefix(k.Hosts, hashMark) || k.HasWildcard() {
		return nil
	}
	var keys []HostKey
	for host := range strings.SplitSeq(strings.ToLower(k.Hosts), ",") {
		salt := make([]byte, sha1.Size)
		rand.Read(salt)
		k.Hosts = hashHost(host, salt)
		keys = append(keys, k)
	}
	return keys
}

func hashHost(host string, salt []byte) string {
	mac := hmac.New(sha1.New, salt)
	mac.Write([]byte(host))
	return hashMark + base64.StdEncoding.EncodeToString(salt) + "|" + base64.StdEncoding.EncodeToString(mac.Sum(nil))
}
