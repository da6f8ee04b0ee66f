package sshmod

import (
	"os"
	"os/user"
	"path/filepath"
	"testing"

	"pinch/internal/config"
	"pinch/internal/module"
	"pinch/internal/testenv"
	"pinch/internal/value"
)

// keysIn writes a key file, and returns a way to call the module on it and to check what it then holds.
func keysIn(t *testing.T, dir, content string) (call func(string, ...any) (value.Value, error), holds func(string)) {
	t.Helper()
	path := filepath.Join(dir, "keys")
	self, err := user.Current()
	if err == nil {
		err = os.WriteFile(path, []byte(content), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	env := module.NewEnv(config.FromDict(value.NewDict()), []module.Provider{{Name: "ssh", Funcs: Funcs}}, nil)
	call = func(function string, args ...any) (value.Value, error) {
		return env.Call(t.Context(), function, append([]any{self.Username, module.Kw("config", path)}, args...)...)
	}
	return call, func(want string) {
		t.Helper()
		if got, err := os.ReadFile(path); string(got) != want {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}
}

func TestEditsKeepOtherBytes(t *testing.T) {
	const others = "# caf\xe9\r\n\n  not a key\nssh-rsa BBBB  caf\xe9\r\n"
	const options = `command="ssh-agent echo \"a, b\""`
	call, holds := keysIn(t, t.TempDir(), "ssh-rsa CCCC\n"+others)
	for _, want := range []value.Str{"new", "no change"} {
		if got, err := call("ssh.set_auth_key", "AAAA", module.Kw("comment", "two  spaces", "options", options)); got != want {
			t.Errorf("got %v, %v; want %s", got, err, want)
		}
	}
	if got, err := call("ssh.rm_auth_key", "CCCC"); got != value.Str("Key removed") {
		t.Errorf("got %v, %v", got, err)
	}
	if _, err := call("ssh.set_auth_key", "DDDD", module.Kw("comment", "x\nssh-rsa EEEE")); err == nil {
		t.Error("a comment added a second key")
	}
	holds(others + options + " ssh-rsa AAAA two  spaces\n")
}

func TestAFullDiskLocksNobodyOut(t *testing.T) {
	if !testenv.OwnMounts(t) {
		return
	}
	const content = "ssh-rsa AAAA\nssh-rsa BBBB\n"
	dir := testenv.SmallDisk(t, 64)
	call, holds := keysIn(t, dir, content)
	testenv.FillDisk(t, dir)
	if _, err := call("ssh.rm_auth_key", "AAAA"); err == nil {
		t.Error("a removal that could not be written is no error")
	}
	holds(content)
}
