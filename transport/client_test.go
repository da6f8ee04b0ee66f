package transport

import (
	"context"
	"errors"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"pinch/crypto"
	"pinch/internal/value"
)

const (
	loopback = "127.0.0.1"
	patience = time.Minute
)

var minionPEM = sync.OnceValue(func() []byte {
	dir := sure(os.MkdirTemp("", "key"))
	defer os.RemoveAll(dir)
	sure(crypto.MinionKey(context.Background(), dir, 2048))
	return sure(os.ReadFile(filepath.Join(dir, "minion.pem")))
})

func connect(t *testing.T, edit func(*settings)) (*fakeMaster, *Client) {
	t.Parallel()
	m := newFakeMaster(t, loopback)
	return m, newTestClient(t, m, edit)
}

func newTestClient(t *testing.T, m *fakeMaster, edit func(*settings)) *Client {
	opts := settings{id: "web", master: loopback, masterPort: m.port, pkiDir: t.TempDir()}
	wantError(t, os.WriteFile(filepath.Join(opts.pkiDir, "minion.pem"), minionPEM(), 0o400), nil)
	if edit != nil {
		edit(&opts)
	}
	c := sure(newClient(opts))
	t.Cleanup(c.Close)
	return c
}

func wantError(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got the error %v, want %v", err, want)
	}
}

func ask(t *testing.T, c *Client, cmd string) error {
	_, err := c.Request(t.Context(), cmd, nil)
	return err
}

func editingSignIn(edit func(*value.Dict)) func(*behaviour) {
	return func(b *behaviour) { b.editSignIn = edit }
}

func refusing(verdict any) func(*behaviour) {
	return editingSignIn(func(reply *value.Dict) {
		reply.Delete("pub_key")
		reply.Set("ret", verdict)
	})
}

func TestFailedSignInPinsNothing(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*behaviour)
		want   error
	}{
		"pending":         {refusing(true), ErrKeyPending},
		"rejected":        {refusing(false), ErrKeyRejected},
		"full":            {refusing("full"), ErrMasterFull},
		"hung up":         {func(b *behaviour) { b.away = true }, ErrNoAnswer},
		"other signer":    {func(b *behaviour) { b.signer = strangerKey() }, ErrUntrusted},
		"replayed":        {editingSignIn(func(r *value.Dict) { r.Set("nonce", newNonce()) }), ErrUntrusted},
		"unsigned aes":    {editingSignIn(func(r *value.Dict) { r.Delete("sig") }), ErrUntrusted},
		"swapped aes":     {editingSignIn(func(r *value.Dict) { r.Set("aes", r.Get("session")) }), ErrUntrusted},
		"garbled session": {editingSignIn(func(r *value.Dict) { r.Set("session", 1) }), ErrUntrusted},
		"garbled key":     {editingSignIn(func(r *value.Dict) { r.Set("pub_key", nil) }), ErrUntrusted},
	} {
		t.Run(name, func(t *testing.T) {
			m, client := connect(t, nil)
			m.change(c.change)
			wantError(t, client.SignIn(t.Context()), c.want)
			_, err := os.Stat(pinPath(&client.opts))
			wantError(t, err, fs.ErrNotExist)
		})
	}
}

func TestPinnedKeyGuardsLaterSignIns(t *testing.T) {
	m, c := connect(t, nil)
	wantError(t, c.SignIn(t.Context()), nil)

	m.change(editingSignIn(func(r *value.Dict) { r.Delete("token") }))
	wantError(t, c.SignIn(t.Context()), ErrUntrusted)

	m.change(func(b *behaviour) { b.signer = strangerKey() })
	m.change(editingSignIn(func(r *value.Dict) { r.Set("pub_key", strangerKey().Public().PEM()) }))
	wantError(t, c.SignIn(t.Context()), ErrMasterKeyChanged)
	m.change(refusing(false))
	wantError(t, c.SignIn(t.Context()), ErrMasterKeyChanged)

	wantError(t, os.WriteFile(pinPath(&c.opts), nil, 0o644), nil)
	if err := c.SignIn(t.Context()); err == nil || !strings.Contains(err.Error(), "minion_master.pub") {
		t.Errorf("an empty pin gave %v", err)
	}
}

func TestOnlyOneOfTwoFirstContactsIsTrusted(t *testing.T) {
	m, c := connect(t, nil)
	m.change(editingSignIn(func(*value.Dict) {
		if err := crypto.WritePublicKey(pinPath(&c.opts), strangerKey().Public()); err != nil {
			t.Error(err)
		}
	}))
	wantError(t, c.SignIn(t.Context()), ErrMasterKeyChanged)
}

func TestRepliesAreChecked(t *testing.T) {
	for name, c := range map[string]struct {
		cmd    string
		change func(*behaviour)
		want   error
	}{
		"replayed":        {"_mine", func(b *behaviour) { b.nonce = newNonce() }, ErrNoAnswer},
		"forged":          {"_mine", func(b *behaviour) { b.unsealed = value.Bytes(strings.Repeat("\xff", 80)) }, ErrNoAnswer},
		"unsealed":        {"_file_list", func(b *behaviour) { b.unsealed = value.ListOf("a") }, ErrRefused},
		"always bad load": {"_mine", func(b *behaviour) { b.unsealed = value.Str("bad load") }, ErrNotDelivered},
		"too large": {"_mine", func(b *behaviour) {
			b.answer = func(*value.Dict, net.Addr) value.Value { return value.Str(strings.Repeat("x", 9000)) }
		}, ErrNoAnswer},
		"good pillar":     {"_pillar", func(*behaviour) {}, nil},
		"replayed pillar": {"_pillar", func(b *behaviour) { b.nonce = newNonce() }, ErrNoAnswer},
		"forged pillar":   {"_pillar", func(b *behaviour) { b.signer = strangerKey() }, ErrNoAnswer},
		"key deleted": {"_return", func(b *behaviour) {
			b.session = newKeyString()
			refusing(true)(b)
		}, ErrNotDelivered},
	} {
		t.Run(name, func(t *testing.T) {
			m, client := connect(t, func(o *settings) { o.requestTries, o.maxMessageSize = 1, 8000 })
			wantError(t, client.SignIn(t.Context()), nil)
			m.change(c.change)
			wantError(t, ask(t, client, c.cmd), c.want)
		})
	}
}

func TestOnlyReadsAreSentAgain(t *testing.T) {
	m, c := connect(t, nil)
	wantError(t, c.SignIn(t.Context()), nil)
	m.change(func(b *behaviour) { b.away = true })
	for cmd, want := range map[string]int32{"_return": 1, "_file_recv": 1, "_file_list": 3} {
		wantError(t, ask(t, c, cmd), ErrNoAnswer)
		if got := m.requests.Swap(0); got != want {
			t.Errorf("%s was sent %d times, want %d", cmd, got, want)
		}
	}
}

func TestRequestsShareOneSignIn(t *testing.T) {
	m, c := connect(t, nil)
	wantError(t, c.SignIn(t.Context()), nil)
	m.change(func(b *behaviour) { b.session = newKeyString() })
	var all sync.WaitGroup
	for range 100 {
		all.Go(func() {
			if err := ask(t, c, "_return"); err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	if got := m.signIns.Load(); got != 2 {
		t.Errorf("%d sign-ins, want 2", got)
	}
}

func TestSlowRequestBlocksNoOtherAndCanBeCancelled(t *testing.T) {
	m, c := connect(t, nil)
	arrived := make(chan struct{})
	m.change(func(b *behaviour) {
		b.answer = func(load *value.Dict, _ net.Addr) value.Value {
			if load.GetStr("cmd") == "minion_runner" {
				close(arrived)
				<-t.Context().Done()
			}
			return value.True
		}
	})
	ctx, cancel := context.WithCancel(t.Context())
	slow := make(chan error)
	go func() {
		_, err := c.Request(ctx, "minion_runner", nil)
		slow <- err
	}()
	<-arrived
	wantError(t, ask(t, c, "_return"), nil)
	cancel()
	wantError(t, <-slow, context.Canceled)
}

func TestSignInWaitsForTheHostLock(t *testing.T) {
	m, c := connect(t, nil)
	unlock := c.lockHost(t.Context())
	ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
	defer cancel()
	if wantError(t, c.SignIn(ctx), ErrNotDelivered); m.signIns.Load() != 0 {
		t.Error("it signed in while the lock was held")
	}
	unlock()
	wantError(t, c.SignIn(t.Context()), nil)
}

func TestVersion2MasterGetsOnlyTheFieldsThatItExpects(t *testing.T) {
	m, c := connect(t, nil)
	m.change(func(b *behaviour) { b.session = "" })
	for cmd, want := range map[string]string{
		"_file_envs": "['cmd']", "_return": "['cmd', 'id']", "_minion_event": "['cmd', 'id', 'tok']",
	} {
		load := sure(c.Request(t.Context(), cmd, nil)).(*value.Dict)
		if got := value.Repr(value.NewList(load.Keys()...)); got != want {
			t.Errorf("%s had %s, want %s", cmd, got, want)
		}
	}
}

func TestAddresses(t *testing.T) {
	for _, c := range []struct{ listen, master, source string }{
		{"::1", "[::1]", "::1"}, {loopback, "localhost", loopback},
	} {
		t.Run(c.master, func(t *testing.T) {
			m := newFakeMaster(t, c.listen)
			m.change(func(b *behaviour) {
				b.answer = func(_ *value.Dict, from net.Addr) value.Value { return value.Str(from.String()) }
			})
			free := sure(net.Listen("tcp", net.JoinHostPort(c.source, "0")))
			free.Close()
			client := newTestClient(t, m, func(o *settings) {
				o.master, o.masterPort = c.master+":"+value.String(value.Int(m.port)), 1
				o.sourceAddress, o.sourceRequestPort = c.source, free.Addr().(*net.TCPAddr).Port
			})
			if from := sure(client.Request(t.Context(), "_file_envs", nil)); value.String(from) != free.Addr().String() {
				t.Errorf("the request came from %s, want %s", from, free.Addr())
			}
		})
	}
}

func TestRetryDelayIsShortAtFirstAndBounded(t *testing.T) {
	for range 100 {
		if short, long := retryDelay(time.Minute), retryDelay(48*time.Hour); short > 2*time.Second ||
			long < 5*time.Second || long > 15*time.Second {
			t.Fatalf("waits %s after a minute and %s after days", short, long)
		}
	}
}
