package sshkeys

import (
	"strings"
	"testing"
)

// FuzzAuthorizedKeys holds that a key is written as one line that grants the same, with the same restrictions.
func FuzzAuthorizedKeys(f *testing.F) {
	f.Add("ssh-rsa AAAA\n# ssh-rsa BBBB\r\n" + `command="a \"b, c",no-pty` + "\tssh-ed25519 CCCC caf\xe9  x\r\nssh-rsa AAAA again")
	f.Add(`from="open ssh-rsa AAAA`)
	f.Fuzz(func(t *testing.T, text string) {
		for _, key := range ParseKeys(text) {
			back := ParseKeys(key.Line() + "\n")
			if len(back) != 1 || !back[0].Same(key) || back[0].Data != key.Data || strings.Contains(key.Line(), "\n") {
				t.Errorf("%q is written as %q, and read as %q", key, key.Line(), back)
			}
			if options := strings.Join(key.Options, ","); !strings.Contains(text, options) {
				t.Errorf("the options became %q", options)
			}
		}
	})
}
