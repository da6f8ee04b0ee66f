//go:build unix

package mountmod

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pinch/internal/host"
)

func TestAShareGetsItsPasswordOutsideTheArguments(t *testing.T) {
	for opts, want := range map[string][2]string{
		"username=u,password=s=3,ro":  {"username=u,ro", "s=3"},
		"pass=s":                      {"", "s"},
		"username=u,,password=s,,ro,": {"username=u,ro", "s"},
		"pass=first,password=second":  {"", "first"},
		"password=,guest":             {"password=,guest", ""},
	} {
		if rest, password := takePassword([]string{opts}); [2]string{strings.Join(rest, ","), password} != want {
			t.Errorf("%s gave %q and %q", opts, rest, password)
		}
	}
}

func TestOnlyTheHelperReadsAPasswordFromTheEnvironment(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("PATH", dir)
	if host.Which("mount.cifs") == "" && hasCIFSHelper("cifs", "//a/b") {
		t.Error("the kernel would get no password")
	}
	if err := os.WriteFile(filepath.Join(dir, "mount.cifs"), nil, 0o755); err != nil {
		t.Fatal(err)
	}
	for share, want := range map[[2]string]bool{{"cifs", "//a/b"}: true, {"", "//a/b"}: true, {"", "/dev/a"}: false, {"other", "//a/b"}: false} {
		if got := hasCIFSHelper(share[0], share[1]); got != want {
			t.Errorf("%q gave %v", share, got)
		}
	}
}
