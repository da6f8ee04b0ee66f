package doctor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"slices"
	"strings"
	"testing"

	"pinch/internal/config"
	"pinch/internal/minion"
	"pinch/internal/module"
	"pinch/internal/value"
	"pinch/transport"
)

// wantFinding takes "CHECK STATUS: TEXT", where the text is in the message or the advice.
func wantFinding(t *testing.T, report Report, want string) {
	t.Helper()
	verdict, text, _ := strings.Cut(want, ": ")
	if !slices.ContainsFunc(report, func(f Finding) bool {
		return f.Check+" "+f.Status == verdict && strings.Contains(f.Message+" "+f.Advice, text)
	}) {
		t.Errorf("no %q in\n%s", want, report.Text())
	}
}

func newExam(t *testing.T, daemon daemonState, pythonPID int) *exam {
	cfg := config.Defaults().With(value.DictOf("id", "web", "master_type", "failover", "pki_dir", t.TempDir(), "cachedir", t.TempDir()))
	return &exam{
		Options: Options{PythonMinion: func(string) int { return pythonPID }},
		Minion:  &minion.Minion{Config: cfg, Log: slog.New(slog.DiscardHandler)}, masters: []string{"a", "b"}, daemon: daemon,
	}
}

func TestVerdictsOnAMaster(t *testing.T) {
	signIn := func(cause error, advice string) transport.Diagnosis {
		return transport.Diagnosis{SignInErr: fmt.Errorf("%w: %s", cause, advice)}
	}
	for want, diagnosis := range map[string]transport.Diagnosis{
		"name failed: DNS servers":           {LookUpErr: errors.New("no such host")},
		"key failed: Raise that setting":     signIn(transport.ErrMasterFull, "raise that setting"),
		"key failed: as root":                signIn(fs.ErrPermission, "minion.pem"),
		"key skipped":                        signIn(transport.ErrNoAnswer, "timed out"),
		"protocol failed: overloaded":        signIn(transport.ErrNoAnswer, "timed out"),
		"protocol failed: It does not allow": signIn(transport.ErrRefused, "it does not allow the signing_algorithm"),
		"protocol failed: Not signed":        signIn(transport.ErrUntrusted, "not signed (protocol 1)"),
		"fingerprint skipped":                signIn(transport.ErrUntrusted, "not signed (protocol 1)"),
		"protocol warning: Upgrade":          {Protocol: 1},
		"protocol failed: a request failed":  {Protocol: 3, RequestErr: transport.ErrNoAnswer},
		"clock skipped":                      {Protocol: 3, RequestErr: transport.ErrNoAnswer},
		"clock failed: request_server_ttl":   {Protocol: 3, RequestErr: transport.ErrNotDelivered, Stale: true},
		"protocol ok: version 3":             {Protocol: 3, RequestErr: transport.ErrNotDelivered, Stale: true},
		"publish_port failed: firewall":      {Protocol: 2, PublishPort: 4505, SubscribeErr: context.DeadlineExceeded},
	} {
		wantFinding(t, visit{newExam(t, daemonState{}, 0), diagnosis}.findings(), want)
	}
}

func TestVerdictsOnTheDaemon(t *testing.T) {
	running := func(ready, connected bool, more ...any) daemonState {
		health := value.DictOf(append(more, "id", "web", "connected", value.DictOf("a", connected, "b", false))...)
		return daemonState{DaemonStatus: module.DaemonStatus{PID: 7, Ready: ready}, health: health}
	}
	for want, daemon := range map[string]daemonState{
		"daemon failed: not connected":         running(true, false),
		"link failed: does not hear":           running(true, false),
		"link ok: in reserve":                  running(true, true),
		"daemon failed: until it has a pillar": running(false, true),
		"daemon warning: minion_blackout":      running(true, true, "blackout", true),
		"daemon warning: 2 queued, 1 running":  running(true, true, "queued", 2, "running", 1),
		"daemon failed: as root":               {err: fmt.Errorf("%w: %w", module.ErrNoDaemon, fs.ErrPermission)},
		"daemon warning: as process 99":        {err: module.ErrNoDaemon},
	} {
		e := newExam(t, daemon, 99)
		wantFinding(t, append(e.checkDaemon(), e.checkLink("b")), want)
	}
}

func TestAReturnThatWaitsIsAWarning(t *testing.T) {
	e := newExam(t, daemonState{}, 0)
	if err := e.Spool().Put("a", value.DictOf("jid", "1")); err != nil {
		t.Fatal(err)
	}
	wantFinding(t, Report{e.checkSpool()}, "spool warning: Returns wait for a master: 1,")
}
