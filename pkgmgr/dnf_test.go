package pkgmgr

import (
	"slices"
	"testing"
)

// The test hosts have only dnf 4, and only short names.
func TestOtherOutputs(t *testing.T) {
	listing := "Updating Subscription Management repositories.\nAvailable Packages\n" +
		"a-very-long-name.x86_64\n            1:2.0-1.el7\n                        base\npython3.11.noarch  3.11-1  @updates\n" +
		"Obsoleting Packages\nnew.noarch  2-1  base\n    old.noarch  1-1  @base\n"
	want := []Package{
		{Name: "a-very-long-name", Arch: "x86_64", Version: "1:2.0-1.el7", Repo: "base"},
		{Name: "python3.11", Arch: "noarch", Version: "3.11-1", Repo: "updates"},
		{Name: "new", Arch: "noarch", Version: "2-1", Repo: "base"},
	}
	if got := parseListing(listing); !slices.Equal(got, want) {
		t.Errorf("wrapped rows give %v, want %v", got, want)
	}

	for out, want := range map[string]string{
		"0:bash-4.2-1.el7.*\nversionlock list done\n":                          "0:bash-4.2-1.el7.*",
		"# Added by 'versionlock add'\nPackage name: bash\nevr = 5.2-1.fc41\n": "bash-0:5.2-1.fc41.*",
	} {
		if got := parseLocks(out); !slices.Equal(got, []string{want}) {
			t.Errorf("%q gives %q, want %s", out, got, want)
		}
	}
}
