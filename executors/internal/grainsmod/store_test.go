package grainsmod

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"pinch/internal/config"
	"pinch/internal/module"
	"pinch/internal/value"
)

func jobIn(dir string) *module.Env {
	opts := value.DictOf("conf_file", filepath.Join(dir, "minion"), "cachedir", filepath.Join(dir, "cache"), "local", true)
	return module.NewEnv(config.FromDict(opts), []module.Provider{{Name: "grains", Funcs: Funcs}}, nil)
}

func TestJobsAtOnceLoseNoGrain(t *testing.T) {
	const jobs = 8
	dir := t.TempDir()
	var running sync.WaitGroup
	for i := range jobs {
		running.Go(func() {
			if _, err := jobIn(dir).Call(t.Context(), "grains.setval", fmt.Sprint("grain", i), i); err != nil {
				t.Error(err)
			}
		})
	}
	running.Wait()
	if stored, err := jobIn(dir).Config.ReadGrainsFile(); stored.Len() != jobs {
		t.Errorf("the file holds %s, %v", value.Repr(stored), err)
	}
}

func TestBadFileIsLeftAlone(t *testing.T) {
	for text, want := range map[string]string{"a: 1\n\tb: 2\n": "line 2", "- a\n": "not a list"} {
		env := jobIn(t.TempDir())
		env.Grains.Set("roles", []string{"web"})
		if err := os.WriteFile(env.Config.GrainsFile(), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
		if _, err := env.Call(t.Context(), "grains.append", "roles", "db"); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
		if now, _ := os.ReadFile(env.Config.GrainsFile()); string(now) != text {
			t.Errorf("the file became %q", now)
		}
		if got := value.Repr(env.Grains); got != "{'roles': ['web']}" {
			t.Errorf("the grains became %s", got)
		}
	}
}
