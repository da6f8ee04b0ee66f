//go:build linux

package grains_test

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"pinch/test/internal/tools"
)

var update = flag.Bool("update", false, "write what Salt finds into the fixtures")

const resultFile = "salt.json"

func writeFile(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o755); err != nil {
		t.Fatal(err)
	}
}

func output(t *testing.T, program string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	command := exec.CommandContext(t.Context(), program, args...)
	command.Stderr = &stderr
	out, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", program, err, stderr.String())
	}
	return string(out)
}

func unpack(t *testing.T, fixture *txtar.Archive) (root string) {
	root = t.TempDir()
	for _, file := range fixture.Files {
		text := string(file.Data)
		if strings.HasPrefix(file.Name, "proc/device-tree/") {
			text = strings.TrimSpace(text) + "\x00"
		}
		writeFile(t, filepath.Join(root, file.Name), text)
	}
	return root
}

// The unit tests of package grains expect the last file of each fixture. This shows that it comes from Salt.
func TestFixturesHoldSaltsResults(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(tools.Top(t), "grains/testdata/*.txtar"))
	fixtures := make([]*txtar.Archive, len(paths))
	args := []string{"fixture_grains.py"}
	for i, path := range paths {
		var err error
		if fixtures[i], err = txtar.ParseFile(path); err != nil {
			t.Fatal(err)
		}
		args = append(args, strings.TrimSpace(string(fixtures[i].Comment))+"="+unpack(t, fixtures[i]))
	}
	results := strings.Split(strings.TrimSpace(output(t, tools.Salt(t, "3008")+"/bin/python", args...)), "\n")
	if len(results) != len(fixtures) {
		t.Fatalf("Salt gave %d results for %d fixtures", len(results), len(fixtures))
	}
	for i, fixture := range fixtures {
		if fixture.Files[len(fixture.Files)-1].Name != resultFile {
			fixture.Files = append(fixture.Files, txtar.File{Name: resultFile})
		}
		stored := &fixture.Files[len(fixture.Files)-1]
		if strings.TrimSpace(string(stored.Data)) == results[i] {
			continue
		}
		if !*update {
			t.Errorf("%s: Salt finds %s; run this test with -update", paths[i], results[i])
			continue
		}
		stored.Data = []byte(results[i])
		writeFile(t, paths[i], string(txtar.Format(fixture)))
	}
}
