package host

import (
	"context"
	"errors"
	"path/filepath"
	"testing"
	"time"
)

func TestLock(t *testing.T) {
	path := filepath.Join(t.TempDir(), "lock")
	held, err := TryLock(path)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := TryLock(path); !errors.Is(err, ErrLocked) {
		t.Errorf("a second try: got %v", err)
	}
	brief, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	if _, err := Lock(brief, path); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a brief wait: got %v", err)
	}
	time.AfterFunc(10*time.Millisecond, held.Unlock)
	next, err := Lock(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	next.Unlock()
}
