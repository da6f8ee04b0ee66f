//go:build linux

// Package hardening_test gives Pinch untidy files, too much of everything, and names that point elsewhere.
package hardening_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pinch/test/internal/tools"
)

// The caps end a Pinch that passes them, whatever else the machine is doing.
const (
	memoryCap = 1 << 30 // bytes
	timeCap   = 60      // seconds of CPU
)

const settings = `id: m
master: 127.0.0.1
file_client: local
root_dir: $ROOT
file_roots: {base: [$ROOT/states]}
pillar_roots: {base: [$ROOT/pillar]}
`

// host is a folder with the config and the trees of a minion.
type host struct {
	t    *testing.T
	root string
}

func newHost(t *testing.T) host {
	h := host{t, t.TempDir()}
	h.write("minion", h.placed(settings))
	return h
}

func (h host) placed(text string) string { return strings.ReplaceAll(text, "$ROOT", h.root) }

func (h host) write(name, content string) {
	path := filepath.Join(h.root, name)
	must(h.t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(h.t, os.WriteFile(path, []byte(content), 0o644))
}

// call runs salt-call under the caps, and returns all that it prints.
func (h host) call(args ...string) (output string, ok bool) {
	capped := fmt.Sprintf(`ulimit -d %d && ulimit -t %d && exec "$@"`, memoryCap>>10, timeCap)
	pinch := filepath.Join(tools.StaticPinch(h.t), "pinch")
	command := exec.Command("sh", append([]string{"-c", capped, "sh", pinch, "call", "-c", h.root, "--out=json", "--retcode-passthrough"}, args...)...)
	out, err := command.CombinedOutput()
	if command.ProcessState == nil || !command.ProcessState.Exited() || strings.Contains(string(out), "goroutine ") {
		h.t.Fatalf("%v crashed: %v\n%.1000s", args, err, out)
	}
	return strings.ReplaceAll(string(out), h.root, "$ROOT"), err == nil
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
