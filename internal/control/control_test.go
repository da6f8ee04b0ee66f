package control

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"pinch/internal/module"
	"pinch/internal/testenv"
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

func TestLargeEventsFromManySendersAndASenderThatGivesUp(t *testing.T) {
	dir := t.TempDir()
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	impatient, giveUp := context.WithCancel(ctx)
	if err := Serve(ctx, dir, func(ctx context.Context, tag string, data value.Value) (*value.Dict, error) {
		if tag == "hang" {
			giveUp()
			<-ctx.Done()
		}
		return value.DictOf("echo", data), nil
	}); err != nil {
		t.Fatal(err)
	}
	var senders sync.WaitGroup
	for _, letter := range "abcdefghijklmnop" {
		senders.Go(func() {
			text := strings.Repeat(string(letter), 300_000)
			if answer, err := Fire(ctx, dir, "echo", value.Str(text)); err != nil || answer.GetStr("echo") != text {
				t.Errorf("%c: got %d bytes, %v", letter, len(answer.GetStr("echo")), err)
			}
		})
	}
	senders.Wait()
	if _, err := Fire(impatient, dir, "hang", nil); !errors.Is(err, context.Canceled) {
		t.Errorf("after giving up: %v", err)
	}
	stop()
	testenv.Eventually(t, "the daemon is missed", func() bool {
		_, err := Fire(t.Context(), dir, "echo", nil)
		return errors.Is(err, module.ErrNoDaemon)
	})
}

func TestAVersionOneEventIsAnswered(t *testing.T) {
	dir := t.TempDir()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	must(Serve(t.Context(), dir, func(_ context.Context, tag string, data value.Value) (*value.Dict, error) {
		if got := tag + " " + value.Repr(data); got != "pinch/job_ended {'jid': '20260102030405060708'}" {
			t.Errorf("the event is %s", got)
		}
		return value.DictOf("pid", 42), errors.New("no such job")
	}))
	event, err := os.ReadFile("testdata/v1/event")
	must(err)
	conn, err := dial(t.Context(), dir)
	must(err)
	defer conn.Close()
	must(conn.send(event))
	reply, err := conn.read()
	must(err)
	if want, _ := os.ReadFile("testdata/v1/reply"); !bytes.Equal(reply, want) {
		t.Errorf("the reply is %q, want %q", reply, want)
	}
}
