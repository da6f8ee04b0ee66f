//go:build unix

package compare

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// baseConfig keeps both minions inside the case's folder and away from the network.
const baseConfig = `id: minion1
master: 127.0.0.1
file_client: local
root_dir: $ROOT/minion
file_roots: {base: [$ROOT/states]}
pillar_roots: {base: [$ROOT/pillar]}
fileserver_list_cache_time: 0
enable_fqdns_grains: False
enable_gpu_grains: False
`

// claimRoot returns a folder whose name is the same on each run, and keeps other runs out of it until t ends.
func claimRoot(t *testing.T, key string) string {
	parent := filepath.Join(os.TempDir(), fmt.Sprintf("pinch-compare-%d", os.Getuid()))
	must(t, os.MkdirAll(parent, 0o755))
	info, err := os.Lstat(parent)
	must(t, err)
	if !info.IsDir() || int(info.Sys().(*syscall.Stat_t).Uid) != os.Getuid() {
		t.Fatalf("%s belongs to someone else", parent)
	}

	root := filepath.Join(parent, key)
	lock, err := os.Create(root + ".lock")
	must(t, err)
	must(t, syscall.Flock(int(lock.Fd()), syscall.LOCK_EX))
	t.Cleanup(func() {
		defer lock.Close()
		if t.Failed() {
			t.Logf("the files are kept in %s", root)
		} else {
			must(t, os.RemoveAll(root))
		}
	})
	return root
}

func (c *Case) layOut(t *testing.T, root, venv string) {
	must(t, os.RemoveAll(root))
	for _, dir := range []string{"etc", "states", "pillar", "files", "home", "minion"} {
		must(t, os.MkdirAll(filepath.Join(root, dir), 0o755))
	}
	write := func(name, content string) {
		path := filepath.Join(root, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		must(t, os.WriteFile(path, []byte(strings.NewReplacer("$ROOT", root, "$SALT_VENV", venv).Replace(content)), 0o644))
	}
	write("etc/minion", baseConfig)
	for _, file := range c.files {
		write(file.Name, string(file.Data))
	}
}

// snapshot describes each entry under dir: its type, mode, owner and content.
func snapshot(t *testing.T, dir string) map[string]string {
	entries := map[string]string{}
	must(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		var content []byte
		if info.Mode().IsRegular() {
			content, err = os.ReadFile(path)
		} else if target, notLink := os.Readlink(path); notLink == nil {
			content = []byte(target)
		}
		if len(content) > 64<<10 {
			content = fmt.Appendf(nil, "sha256 %x", sha256.Sum256(content))
		}
		stat := info.Sys().(*syscall.Stat_t)
		name, _ := filepath.Rel(filepath.Dir(dir), path)
		entries[name] = fmt.Sprintf("%s %d:%d\n%s", info.Mode(), stat.Uid, stat.Gid, content)
		return err
	}))
	return entries
}
