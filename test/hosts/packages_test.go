//go:build linux && hosts

package hosts_test

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"pinch/test/internal/compare"
	"pinch/test/internal/testhost"
)

// TestPackages runs the cases whose hosts have the test repositories in /srv/repos.
func TestPackages(t *testing.T) {
	repos := testhost.Mount{Source: buildRepos(t), Target: "/srv/repos"}
	compare.RunDir(t, filepath.Join("testdata", "packages"), onHosts(t, repos))
}

// buildRepos returns the cached folder that build-repos.sh has filled. Each build has a new key, and so a new name.
func buildRepos(t *testing.T) string {
	script, err := os.ReadFile(filepath.Join("testdata", "packages", "build-repos.sh"))
	if err != nil {
		t.Fatal(err)
	}
	cache := filepath.Dir(testhost.RootDir(t, testhost.Rocky))
	link := filepath.Join(cache, fmt.Sprintf("repos-%.6x", sha256.Sum256(script)))
	if dir, err := filepath.EvalSymlinks(link); err == nil {
		return dir
	}
	dir, err := os.MkdirTemp(cache, filepath.Base(link)+"-")
	if err != nil {
		t.Fatal(err)
	}
	builder := testhost.Boot(t, testhost.Options{Root: testhost.Rocky, Mounts: []testhost.Mount{{Source: dir, Target: "/srv/repos", Writable: true}}})
	builder.Run(t, string(script))
	if err := os.Symlink(dir, link); err != nil && !errors.Is(err, fs.ErrExist) {
		t.Fatal(err)
	}
	return dir
}
