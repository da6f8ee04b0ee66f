//go:build unix

package kmodmod

import "testing"

func TestEditsSpareModulesWithALongerName(t *testing.T) {
	const others = "# caf\xe9\nnfsd\n#nfsv4\n"
	for _, c := range []struct{ got, want string }{
		{withoutModule("nfs x=1\n"+others, "nfs", true), "#nfs x=1\n" + others},
		{withoutModule("nfs\n"+others, "nfs", false), others},
		{withModule("# nfs\n"+others, "nfs"), "nfs\n" + others},
		{withModule(others+"loop", "nfs"), others + "loop\nnfs\n"},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}
