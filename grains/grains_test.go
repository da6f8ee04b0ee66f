package grains

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pinch/internal/config"
	"pinch/internal/value"
)

func fixed(pairs ...any) collector {
	return collector{"fixed", func(context.Context, *system) (*value.Dict, error) { return value.DictOf(pairs...), nil }}
}

func TestFailureSpoilsOnlyItsCollector(t *testing.T) {
	var logged strings.Builder
	s := newSystem("", config.FromDict(value.NewDict()), slog.New(slog.NewTextHandler(&logged, nil)))
	found, err := s.collect(t.Context(), []collector{
		fixed("a", 1),
		{"failing", func(context.Context, *system) (*value.Dict, error) { return nil, errors.New("no luck") }},
		{"crashing", func(context.Context, *system) (*value.Dict, error) { panic("worse") }},
		fixed("b", 2),
	})
	if got := value.Repr(found); err != nil || got != "{'a': 1, 'b': 2}" {
		t.Errorf("got %s, %v", got, err)
	}
	for _, want := range []string{"failing grains: no luck", "crashing grains: worse"} {
		if !strings.Contains(logged.String(), want) {
			t.Errorf("the log lacks %q: %s", want, logged.String())
		}
	}
}

func TestStaticGrains(t *testing.T) {
	dir := t.TempDir()
	write := func(name, text string) {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	var logged strings.Builder
	cfg := config.FromDict(value.DictOf("conf_file", filepath.Join(dir, "minion"), "grains_deep_merge", true))
	s := newSystem("", cfg, slog.New(slog.NewTextHandler(&logged, nil)))
	check := func(want string) {
		t.Helper()
		found, err := s.collect(t.Context(), []collector{fixed("a", 1, "d", value.DictOf("x", 1)), {"file", grainsFile}})
		if got := value.Repr(found); err != nil || got != want {
			t.Errorf("got %s, %v; want %s", got, err, want)
		}
	}

	check("{'a': 1, 'd': {'x': 1}}")
	write("grains", "a: 2\nd: {y: 2}\n")
	check("{'a': 2, 'd': {'x': 1, 'y': 2}}")
	write("minion", "grains: {a: 3}\n")
	check("{'a': 3, 'd': {'x': 1, 'y': 2}}")
	write("grains", "a: 2\n\tb: 3\n")
	check("{'a': 3, 'd': {'x': 1}}")
	if !strings.Contains(logged.String(), "line 2") {
		t.Errorf("the log does not name the line: %s", logged.String())
	}
}
