package fileops

import (
	"os"
	"path/filepath"
	"testing"

	"pinch/internal/module"
)

// The paths were listed while "sub" was a folder, and its owner has since put a link in its place.
func TestATreeIsNotLeftThroughALink(t *testing.T) {
	dir, outside := t.TempDir(), t.TempDir()
	victim, listed := filepath.Join(outside, "file"), filepath.Join(dir, "sub", "file")
	if err := os.WriteFile(victim, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(outside, filepath.Dir(listed)); err != nil {
		t.Fatal(err)
	}
	tree, err := OpenTree(dir)
	if err != nil {
		t.Fatal(err)
	}
	defer tree.Close()
	if _, err := tree.Enforce(t.Context(), &module.Env{}, Perms{Mode: "0666"}, listed); err == nil {
		t.Error("Enforce gave no error")
	}
	if _, err := tree.Remove(listed); err == nil {
		t.Error("Remove gave no error")
	}
	if removed, err := tree.Remove(filepath.Dir(listed)); !removed {
		t.Errorf("the link is still there: %v", err)
	}
	if info, err := os.Stat(victim); err != nil || info.Mode() != 0o600 {
		t.Errorf("the file outside is %v, %v", info, err)
	}
}
