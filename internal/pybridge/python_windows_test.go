package pybridge

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"pinch/internal/config"
)

func TestTheStoresPlaceholderIsNotTakenForPython(t *testing.T) {
	store, installed := filepath.Join(t.TempDir(), "WindowsApps"), t.TempDir()
	for _, dir := range []string{store, installed} {
		if err := errors.Join(os.MkdirAll(dir, 0o755), os.WriteFile(filepath.Join(dir, "python.exe"), nil, 0o755)); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", store+";"+installed)
	if got := interpreterFor(config.Defaults(), false); got != filepath.Join(installed, "python.exe") {
		t.Errorf("got %s", got)
	}
}
