//go:build unix

// Package wire tests the transport and the file client against real masters.
package wire

import (
	"context"
	"errors"
	"path/filepath"
	"testing"

	"pinch/internal/config"
	"pinch/internal/value"
	"pinch/test/internal/lab"
	"pinch/transport"
)

// minion is a transport client with a configuration of its own.
type minion struct {
	*transport.Client
	id, root string
	cfg      *config.Config
	master   *lab.Master
}

func newMinion(t *testing.T, m *lab.Master, id string, extra lab.Config) *minion {
	t.Helper()
	root := m.MinionDir(t, id, extra)
	cfg, err := config.Load(filepath.Join(root, "etc"), nil)
	must(t, err)
	return (&minion{id: id, root: root, cfg: cfg, master: m}).with(t, nil, nil)
}

// with returns another client on the same keys, as a worker or a restarted daemon would make.
func (n minion) with(t *testing.T, changes lab.Config, session *value.Dict) *minion {
	t.Helper()
	n.cfg = n.cfg.With(value.Of(changes).(*value.Dict))
	patient := n.cfg.With(value.DictOf("auth_timeout", lab.Patience.Seconds(), "auth_tries", 1, "request_channel_timeout", lab.Patience.Seconds()))
	var err error
	n.Client, err = transport.NewClient(patient, transport.Options{Master: n.cfg.Str("master"), Grains: value.DictOf("uuid", "let-me-in"), Session: session})
	must(t, err)
	t.Cleanup(n.Close)
	return &n
}

// join has the minion's key accepted, and signs in.
func (n *minion) join(t *testing.T) *minion {
	t.Helper()
	wantError(t, n.SignIn(t.Context()), transport.ErrKeyPending)
	n.master.AcceptKey(t, n.id)
	must(t, n.SignIn(t.Context()))
	return n
}

// subscribe also makes a round trip, as the daemon does for its pillar, so the publisher has had time to take it in.
func (n *minion) subscribe(t *testing.T) *transport.Subscription {
	t.Helper()
	jobs, err := n.Subscribe(t.Context())
	must(t, err)
	t.Cleanup(jobs.Close)
	_, err = n.Pillar(t.Context(), value.DictOf("grains", value.DictOf("role", "web")))
	must(t, err)
	return jobs
}

func (n *minion) request(t *testing.T, cmd string, fields ...any) value.Value {
	t.Helper()
	answer, err := n.Request(t.Context(), cmd, value.DictOf(fields...))
	must(t, err)
	return answer
}

// echo publishes a job to the minion, answers it, and checks what reaches the master's bus.
func (n *minion) echo(t *testing.T, jobs *transport.Subscription, job lab.Job) {
	t.Helper()
	job.Fun, job.Args = "test.echo", []any{"héllo"}
	jid := n.master.Publish(t, job)
	load := next(t, jobs)
	if load.GetStr("jid") != jid {
		t.Fatalf("got %s, want job %s", value.Repr(load), jid)
	}
	n.request(t, "_return", "jid", jid, "fun", "test.echo", "return", load.Get("arg"), "retcode", 0)
	wantRepr(t, n.master.Return(t, jid, n.id).Get("return"), "['héllo']")
}

func next(t *testing.T, jobs *transport.Subscription) *value.Dict {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), lab.Patience)
	defer cancel()
	load, err := jobs.Next(ctx)
	must(t, err)
	return load
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got the error %v, want %v", err, want)
	}
}

func wantRepr(t *testing.T, got any, want string) {
	t.Helper()
	if text := value.Repr(value.Of(got)); text != want {
		t.Errorf("got %s, want %s", text, want)
	}
}
