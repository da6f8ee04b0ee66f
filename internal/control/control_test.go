package control

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pinch/internal/module"
	"pinch/internal/value"
)

func TestAnEventIsAnsweredEvenUnderALongPath(t *testing.T) {
	dir := filepath.Join(t.TempDir(), strings.Repeat("long", 40))
	if err := os.Mkdir(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	if _, err := Fire(t.Context(), dir, "tag", nil); !errors.Is(err, module.ErrNoDaemon) {
		t.Errorf("before a daemon listens: %v", err)
	}
	if err := Serve(t.Context(), dir, func(_ context.Context, tag string, data value.Value) (*value.Dict, error) {
		if tag == "good" {
			return value.DictOf("seen", true), nil
		}
		return nil, errors.New(value.Repr(data))
	}); err != nil {
		t.Fatal(err)
	}
	if answer, err := Fire(t.Context(), dir, "good", nil); err != nil || !answer.GetBool("seen") {
		t.Errorf("got %s, %v", value.Repr(answer), err)
	}
	if _, err := Fire(t.Context(), dir, "bad", value.DictOf("a", 1)); err == nil || err.Error() != "{'a': 1}" {
		t.Errorf("got %v", err)
	}
}
