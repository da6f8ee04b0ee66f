package spool

import (
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"pinch/internal/value"
)

func newSpool(t *testing.T, ids ...string) Spool {
	s := Spool{Dir: filepath.Join(t.TempDir(), "spool"), Log: slog.New(slog.DiscardHandler)}
	for _, id := range ids {
		if err := s.Put("a", value.DictOf("jid", id, "return", strings.Repeat("x", 1000))); err != nil {
			t.Fatal(err)
		}
	}
	return s
}

func wantDrained(t *testing.T, s Spool, want ...string) {
	t.Helper()
	var got []string
	err := s.Drain([]string{"a"}, 0, func(load *value.Dict) error {
		got = append(got, load.GetStr("jid"))
		return nil
	})
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("drained %q, %v; want %q", got, err, want)
	}
}

func TestReturnsLeaveInOrderAndOnlyOnceSent(t *testing.T) {
	s := newSpool(t, "3", "../1", "2")
	away := errors.New("away")
	if err := s.Drain([]string{"a"}, 0, func(*value.Dict) error { return away }); !errors.Is(err, away) {
		t.Errorf("got %v", err)
	}
	wantDrained(t, s, "3", "../1", "2")
	wantDrained(t, s)
}

func TestEachMasterGetsItsOwn(t *testing.T) {
	s := newSpool(t)
	for _, master := range []string{"a", "b:4506", "renamed"} {
		if err := s.Put(master, value.DictOf("jid", master)); err != nil {
			t.Fatal(err)
		}
	}
	var got []string
	err := s.Drain([]string{"a", "b:4506"}, 1, func(load *value.Dict) error {
		got = append(got, load.GetStr("jid"))
		return nil
	})
	if err != nil || !slices.Equal(got, []string{"b:4506"}) {
		t.Errorf("the second master got %q, %v", got, err)
	}
	wantDrained(t, s, "a", "renamed")
}

func TestTheOldestGoPastALimit(t *testing.T) {
	s := newSpool(t, "1", "2", "3")
	s.MaxBytes = 2500
	wantDrained(t, s, "2", "3")

	s = newSpool(t, "old", "new")
	s.MaxAge = time.Hour
	old, _ := filepath.Glob(filepath.Join(s.Dir, "*-old@*.ret"))
	if err := os.Chtimes(old[0], time.Time{}, time.Now().Add(-2*time.Hour)); err != nil {
		t.Fatal(err)
	}
	wantDrained(t, s, "new")
}

func TestAVersionOneReturnReachesItsMaster(t *testing.T) {
	s := newSpool(t)
	if err := os.CopyFS(s.Dir, os.DirFS("testdata/v1")); err != nil {
		t.Fatal(err)
	}
	var got string
	err := s.Drain([]string{"other", "salt.example.org"}, 1, func(load *value.Dict) error {
		got += value.Repr(load)
		return nil
	})
	if err != nil || got != `{'jid': '20260102030405060708', 'return': ['é', b'\xff', 1.5, None], 'retcode': 0}` {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestWhatCannotBeReadIsLeftAlone(t *testing.T) {
	s := newSpool(t, "new")
	for name, content := range map[string]string{
		"0-later.ret": "\x82\xa7version\x63\xa4load\x81\xa3jid\xa5later",
		"0-torn.ret":  "\x82\xa7vers",
	} {
		if err := os.WriteFile(filepath.Join(s.Dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	wantDrained(t, s, "new")
	if left, _ := os.ReadDir(s.Dir); len(left) != 2 {
		t.Errorf("left %v", left)
	}
}

func TestReturnsArePrivate(t *testing.T) {
	s := newSpool(t, "1")
	files, _ := filepath.Glob(filepath.Join(s.Dir, "*"))
	for _, path := range []string{s.Dir, files[0]} {
		if info, err := os.Stat(path); err != nil || (info.Mode()&0o077 != 0 && runtime.GOOS != "windows") {
			t.Errorf("%s: %v, %v", path, info, err)
		}
	}
}
