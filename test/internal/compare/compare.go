//go:build unix

package compare

import (
	"context"
	"crypto/sha256"
	"encoding/gob"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pinch/internal/testenv"
	"pinch/test/internal/tools"
)

// Machine is where a case's steps run.
type Machine interface {
	Command(ctx context.Context, argv ...string) *exec.Cmd
}

// Options say where to run a case. The zero value means this machine.
type Options struct {
	// NewMachine returns a fresh machine that lasts for t. It must see root, writable, and each of programs,
	// at the same paths as here.
	NewMachine func(t *testing.T, c *Case, root string, programs []string) Machine
	// MachineID must change when the machine does, since Salt's results are cached under it.
	MachineID string
}

// RunDir runs each dir/AREA/NAME.txtar as the parallel subtest AREA/NAME.
func RunDir(t *testing.T, dir string, opts Options) {
	paths, err := filepath.Glob(filepath.Join(dir, "*", "*.txtar"))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no cases under %s", dir)
	}
	for _, path := range paths {
		name, _ := filepath.Rel(dir, strings.TrimSuffix(path, ".txtar"))
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			data, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			Run(t, data, opts)
		})
	}
}

// Run runs one case, given as txtar text.
func Run(t *testing.T, data []byte, opts Options) {
	c, err := parse(data)
	if err != nil {
		t.Fatal(err)
	}
	if _, needsRoot := c.Settings["root"]; needsRoot {
		testenv.NeedRoot(t)
	}
	venv := tools.Salt(t, c.Settings["salt"])
	pinch := tools.Pinch
	if c.Settings["build"] == "static" {
		pinch = tools.StaticPinch
	}
	bin := pinch(t)

	// Both sides use the same folder in turn, so that paths, and hashes of files that hold paths, are equal.
	root := claimRoot(t, c.digest())
	play := func(name string, s side) (result outcome) {
		played := false
		t.Run(name, func(t *testing.T) { result, played = s.play(t, c, root, opts), true })
		if !played && !t.Failed() {
			t.Skipf("the %s side was skipped, or left out by -run", name)
		}
		return result
	}

	cache := filepath.Join(tools.Top(t), ".cache", "compare", cacheKey(t, root, venv, opts.MachineID))
	want, cached := loadOutcome(cache)
	if _, uncached := c.Settings["uncached"]; uncached || !cached {
		if want = play("salt", side{bin: filepath.Join(venv, "bin"), venv: venv}); t.Failed() {
			return
		}
		saveOutcome(t, cache, want)
	}
	if got := play("pinch", side{bin: bin}); !t.Failed() {
		c.check(t, want, got)
	}
}

// cacheKey covers all that Salt's outcome depends on. The root's name stands for the case.
func cacheKey(t *testing.T, root, venv, machineID string) string {
	hash := sha256.New()
	fmt.Fprintln(hash, outcomeVersion, root, venv, machineID, baseConfig, saltServer)
	for _, path := range []string{filepath.Join(venv, "pins.txt"), "/etc/os-release", "/proc/version"} {
		content, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		hash.Write(content)
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:8])
}

// digest names the case's folder. It is the same on every machine, so Python orders a set of paths the same way on each.
// The checks are not in it, so editing one costs no new run.
func (c *Case) digest() string {
	hash := sha256.New()
	fmt.Fprintln(hash, c.Settings)
	for _, s := range c.steps {
		fmt.Fprintln(hash, s.verb, s.text)
	}
	for _, file := range c.files {
		fmt.Fprintf(hash, "%q %q\n", file.Name, file.Data)
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:8])
}

func loadOutcome(path string) (o outcome, ok bool) {
	file, err := os.Open(path)
	if err != nil {
		return o, false
	}
	defer file.Close()
	ok = gob.NewDecoder(file).Decode(&o) == nil
	return o, ok
}

func saveOutcome(t *testing.T, path string, o outcome) {
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	file, err := os.Create(path)
	must(t, err)
	defer file.Close()
	must(t, gob.NewEncoder(file).Encode(o))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
