package minion

import (
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"pinch/internal/config"
	"pinch/internal/module"
	"pinch/internal/value"
)

// Custom grains run in such an Env, in the daemon's own process.
func TestCallsBeforeTheSignInFailWithoutAPanic(t *testing.T) {
	cfg := config.Defaults().With(value.DictOf("cachedir", t.TempDir(), "extension_modules", t.TempDir()))
	m := &Minion{Config: cfg, Log: slog.New(slog.DiscardHandler)}
	env := m.NewEnv(value.NewDict(), value.NewDict(), value.NewDict())
	for function, args := range map[string][]any{"mine.get": {"*", "a"}, "mine.flush": nil, "pillar.items": nil} {
		if _, err := env.Call(t.Context(), function, args...); !strings.Contains(fmt.Sprint(err), "signed in") {
			t.Errorf("%s: %v", function, err)
		}
	}
	if sent, err := env.Call(t.Context(), "event.send", "tag", module.Kw("preload", value.DictOf("a", 1))); sent != value.False {
		t.Errorf("event.send: %v, %v", sent, err)
	}
}
