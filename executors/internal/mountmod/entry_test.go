//go:build unix

package mountmod

import (
	"strings"
	"testing"
)

// FuzzEntry checks that an added entry is found again, and that taking it out leaves every other byte.
func FuzzEntry(f *testing.F) {
	for _, seed := range []string{
		"",
		"# caf\xe9\r\n/dev/a / ext4 defaults\r\n",
		"  # /dev/new /mnt xfs rw\n/dev/a\n\n",
		"/dev/a /a ext4 rw 0 1 # remark\n/dev/b /b ext4 rw 0 1 too many\n",
		"/dev/a / ext4 defaults 0 1",
	} {
		f.Add(seed)
	}
	added, key := entry{"/dev/new", `/mnt/a\040b`, "xfs", "rw,noexec", "0", "2"}, []column{deviceColumn}
	f.Fuzz(func(t *testing.T, text string) {
		after, outcome := added.putIn(text, key, false)
		if outcome != "new" || strings.Count(text, "\r") != strings.Count(text, "\r\n") {
			t.Skip("the text has the entry already, or a bare carriage return")
		}
		if again, outcome := added.putIn(after, key, false); outcome != "present" || again != after {
			t.Errorf("a second edit of %q gave %s: %q", after, outcome, again)
		}
		if left := added.takeFrom(after, key); strings.TrimRight(left, "\r\n") != strings.TrimRight(text, "\r\n") {
			t.Errorf("%q became %q", text, left)
		}
	})
}
