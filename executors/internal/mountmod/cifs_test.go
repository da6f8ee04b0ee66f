//go:build unix

package mountmod

import (
	"strings"
	"testing"
)

func TestAShareGetsItsPasswordOutsideTheArguments(t *testing.T) {
	for line, want := range map[string]string{
		"mount -o username=u,password=s=3,ro -t cifs -- //a/b /m": "mount -o username=u,ro -t cifs -- //a/b /m s=3",
		"mount -o pass=s -t smb3 -- //a/b /m":                     "mount -o defaults -t smb3 -- //a/b /m s",
		"mount -o password=a,,b -t cifs -- //a/b /m":              "",
		"mount -o password=,guest -t cifs -- //a/b /m":            "",
		"mount -o password=s -t other -- a /m":                    "",
		"mount -- /m":                                             "",
	} {
		got := ""
		if rest, password, found := withoutCIFSPassword(strings.Fields(line)); found {
			got = strings.Join(append(rest, password), " ")
		}
		if got != want {
			t.Errorf("%s gave %q", line, got)
		}
	}
}
