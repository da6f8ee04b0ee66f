package filestate

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"pinch/internal/module"
)

// On Windows the kept paths are held in lower case.
func TestTidiedSparesAnExcludedNameWithCapitals(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"Keep", "Drop"} {
		if err := os.WriteFile(filepath.Join(dir, name), nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	doomed, err := tidiedArgs{Name: module.Path(dir), Size: "0", Exclude: []string{"Keep"}}.doomed()
	if want := []string{filepath.Join(dir, "Drop")}; err != nil || !slices.Equal(doomed, want) {
		t.Errorf("got %q, %v", doomed, err)
	}
}
