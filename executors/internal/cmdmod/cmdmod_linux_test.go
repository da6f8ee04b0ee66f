package cmdmod

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pinch/internal/config"
	"pinch/internal/module"
	"pinch/internal/testenv"
	"pinch/internal/value"
)

func newEnv(settings ...any) *module.Env {
	type cacheArgs struct {
		Path    string `salt:"path"`
		Saltenv string `salt:"saltenv"`
	}
	localFiles := func() []module.Func {
		return []module.Func{module.Def("cache_file", func(_ context.Context, _ *module.Env, a cacheArgs) (value.Value, error) {
			return value.Str(a.Path), nil
		})}
	}
	return module.NewEnv(config.FromDict(value.DictOf(settings...)), []module.Provider{{Name: "cmd", Funcs: Funcs}, {Name: "cp", Funcs: localFiles}}, nil)
}

func TestAModulesCommandMeetsNoShell(t *testing.T) {
	for safe, want := range map[bool]value.Str{true: "a; echo b", false: "a\nb"} {
		if got, err := newEnv("cmd_safe", safe).Call(t.Context(), "cmd.run", "echo a; echo b"); got != want {
			t.Errorf("cmd_safe %v: got %v, %v", safe, got, err)
		}
	}
}

func TestAStatesOutputFitsTheMastersLimit(t *testing.T) {
	env := newEnv()
	env.Low = value.DictOf("state", "cmd")
	ret, err := env.Call(t.Context(), "cmd.run_all", "yes | head -c 100000000; yes | head -c 2000000 >&2", module.Kw("python_shell", true))
	if err != nil {
		t.Fatal(err)
	}
	stdout, stderr := ret.(*value.Dict).GetStr("stdout"), ret.(*value.Dict).GetStr("stderr")
	if len(stdout)+len(stderr) > 1<<20 || !strings.Contains(stdout, "[... 99500000 bytes of output cut ...]") {
		t.Errorf("got %d and %d bytes", len(stdout), len(stderr))
	}
}

func TestArgumentsStayOutOfTheLog(t *testing.T) {
	env, log := newEnv(), &strings.Builder{}
	env.Log = slog.New(slog.NewTextHandler(log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	_, err := env.Call(t.Context(), "cmd.shell", "A=secret false secret", module.Kw("stdin", "secret", "env", value.DictOf("B", "secret")))
	if err != nil || !strings.Contains(log.String(), "'false' failed") || strings.Contains(log.String(), "secret") {
		t.Errorf("got %v and the log\n%s", err, log)
	}
}

func TestABackgroundScriptRunsAndIsRemoved(t *testing.T) {
	source, dir := filepath.Join(t.TempDir(), "script"), t.TempDir()
	if err := os.WriteFile(source, []byte("#!/bin/sh\ntouch \"$1\"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := newEnv().Call(t.Context(), "cmd.script", source, "ran", module.Kw("cwd", dir, "bg", true)); err != nil {
		t.Fatal(err)
	}
	testenv.Eventually(t, "only the script's work is left", func() bool {
		entries, _ := os.ReadDir(dir)
		return len(entries) == 1 && entries[0].Name() == "ran"
	})
}
