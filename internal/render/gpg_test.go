//go:build unix

package render

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"pinch/internal/testenv"
	"pinch/internal/value"
)

// encrypted makes a key in a new folder, and returns that folder and a message for the key.
func encrypted(t *testing.T, secret string) (keys, message string) {
	if _, err := exec.LookPath("gpg"); err != nil {
		testenv.Missing(t, "gpg is not installed")
	}
	keys = t.TempDir()
	t.Cleanup(func() { _ = exec.Command("gpgconf", "--homedir", keys, "--kill", "gpg-agent").Run() })
	gpg := func(args ...string) string {
		cmd := exec.Command("gpg", append([]string{"--homedir", keys, "--batch", "--passphrase", ""}, args...)...)
		cmd.Stdin = strings.NewReader(secret)
		out, err := cmd.Output()
		if err != nil {
			t.Fatalf("gpg %v: %v", args, err)
		}
		return string(out)
	}
	gpg("--quick-generate-key", "minion", "future-default")
	return keys, gpg("--armor", "--recipient", "minion", "--encrypt")
}

func TestGPG(t *testing.T) {
	keys, message := encrypted(t, "s3cret\n")
	src := Source{Text: fmt.Appendf(nil, "#!yaml|gpg\na: [%q, 1]\nb: 'x %s'\nc: plain", message, strings.ReplaceAll(strings.TrimSpace(message), "\n", `\n`))}
	env := testEnv(t, nil)
	env.Config.Dict().Set("gpg_keydir", keys)
	if got, want := outcome(Data(t.Context(), env, src)), "{'a': ['s3cret', 1], 'b': 'x s3cret', 'c': 'plain'}"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}

	src.Text = []byte("#!gpg\n" + messageStart + "\n\nbroken\n" + messageEnd)
	if got := outcome(Data(t.Context(), env, src)); !strings.HasPrefix(got, "Could not decrypt cipher") {
		t.Errorf("a broken message gave %s", got)
	}
	env.Config.Dict().Set("gpg_decrypt_must_succeed", false)
	if got, err := Data(t.Context(), env, src); err != nil || got != value.Str(src.Text) {
		t.Errorf("a broken message gave %s, want it unchanged", outcome(got, err))
	}
}
