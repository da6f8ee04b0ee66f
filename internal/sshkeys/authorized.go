// Package sshkeys reads and writes the lines of OpenSSH's authorized_keys and known_hosts.
package sshkeys

import (
	"encoding/base64"
	"slices"
	"strings"
)

// Key is a line of authorized_keys.
type Key struct {
	// Options are split at every comma, as Salt reports them, so a quoted one may take several items.
	Options             []string
	Type, Data, Comment string
}

// ParseKey reads a line that has at least a type and data. It does not look into the data.
func ParseKey(line string) (key Key, ok bool) {
	key.Type, line = nextWord(line)
	if strings.HasPrefix(key.Type, "#") {
		return Key{}, false
	}
	if !isKeyType(key.Type) {
		key.Options = strings.Split(key.Type, ",")
		key.Type, line = nextWord(line)
	}
	key.Data, key.Comment = nextWord(line)
	return key, isKeyType(key.Type) && key.Data != ""
}

// ParseKeys returns the valid keys of a file. A key that is repeated counts once, with its last line.
func ParseKeys(text string) []Key {
	var keys []Key
	for line := range strings.Lines(text) {
		key, ok := ParseKey(line)
		if _, valid := Decode(key.Data); !ok || !valid {
			continue
		}
		key.Comment = strings.Join(strings.Fields(key.Comment), " ")
		if at := slices.IndexFunc(keys, func(k Key) bool { return k.Data == key.Data }); at >= 0 {
			keys[at] = key
		} else {
			keys = append(keys, key)
		}
	}
	return keys
}

// Line returns the key as Salt writes it, without a line break.
func (k Key) Line() string {
	line := k.Type + " " + k.Data + " " + strings.TrimSpace(k.Comment)
	if len(k.Options) > 0 {
		return strings.Join(k.Options, ",") + " " + line
	}
	return line
}

// Same reports whether two keys' lines differ at most in the white space of their comments.
func (k Key) Same(other Key) bool {
	k.Comment = strings.Join(strings.Fields(k.Comment), " ")
	other.Comment = strings.Join(strings.Fields(other.Comment), " ")
	return k.Line() == other.Line()
}

// Decode returns the bytes of a key's data, if that is base64 and nothing else.
func Decode(data string) ([]byte, bool) {
	raw, err := base64.StdEncoding.DecodeString(data)
	return raw, err == nil && data != "" && !strings.ContainsAny(data, "\r\n")
}

// FullType returns the name that OpenSSH has for a key type, which Salt lets users shorten.
func FullType(name string) (string, bool) {
	switch name {
	case "r", "rsa":
		return "ssh-rsa", true
	case "d", "dsa", "dss":
		return "ssh-dss", true
	case "e", "ecdsa":
		return "ecdsa-sha2-nistp256", true
	case "ed25519":
		return "ssh-ed25519", true
	}
	switch strings.TrimSuffix(name, "-cert-v01@openssh.com") {
	case "ssh-rsa", "ssh-dss", "ssh-ed25519", "rsa-sha2-256", "rsa-sha2-512",
		"ecdsa-sha2-nistp256", "ecdsa-sha2-nistp384", "ecdsa-sha2-nistp521",
		"sk-ecdsa-sha2-nistp256@openssh.com", "sk-ssh-ed25519@openssh.com":
		return name, true
	}
	return name, name == "sk-ecdsa-sha2-nistp256-cert-v01@openssh.com" || name == "sk-ssh-ed25519-cert-v01@openssh.com"
}

func isKeyType(word string) bool {
	return slices.ContainsFunc([]string{"ssh-", "ecdsa-", "sk-", "rsa-sha2-"}, func(prefix string) bool { return strings.HasPrefix(word, prefix) })
}

// nextWord splits at the first white space outside double quotes.
func nextWord(line string) (word, rest string) {
	line = strings.TrimSpace(line)
	quoted := false
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case strings.HasPrefix(line[i:], `\"`):
			i++
		case c == '"':
			quoted = !quoted
		case !quoted && (c == ' ' || c == '\t'):
			return line[:i], strings.TrimSpace(line[i:])
		}
	}
	return line, ""
}
