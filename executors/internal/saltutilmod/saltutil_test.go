package saltutilmod

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"pinch/internal/config"
	"pinch/internal/module"
	"pinch/internal/value"
)

func TestClearingTheCacheSparesWhatTheDaemonNeeds(t *testing.T) {
	cache := t.TempDir()
	cfg := config.FromDict(value.DictOf("cachedir", cache, "sock_dir", filepath.Join(cache, ".salt-unix")))
	stays := map[string]bool{"files/base/a.sls": false, "pinch/spool/1.ret": true, ".salt-unix/pinch/control.sock": true}
	for name := range stays {
		path := filepath.Join(cache, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, nil, 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	if cleared, _ := clearCache(t.Context(), module.NewEnv(cfg, nil, nil), module.NoArgs{}); cleared != value.True {
		t.Fatal("it failed")
	}
	for name, want := range stays {
		if _, err := os.Stat(filepath.Join(cache, name)); (err == nil) != want {
			t.Errorf("%s: %v", name, err)
		}
	}
}
