//go:build linux

package lab

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pinch/internal/value"
	"pinch/test/internal/tools"
)

// Pinch is a Pinch minion of a lab master. Its Process is the daemon, once launched.
type Pinch struct {
	*Process
	Master   *Master
	ID, Root string
	t        testing.TB
}

// NewPinch makes a minion's folder, and starts nothing.
func (m *Master) NewPinch(t testing.TB, id string, config Config) *Pinch {
	return &Pinch{Master: m, ID: id, Root: m.MinionDir(t, id, config), t: t}
}

// StartPinch returns a minion that is ready for jobs. The master must accept keys by itself.
func (m *Master) StartPinch(t testing.TB, id string, config Config) *Pinch {
	t.Helper()
	p := m.NewPinch(t, id, config)
	p.Start()
	return p
}

// On returns the same minion, to be driven through another master.
func (p *Pinch) On(master *Master) *Pinch {
	other := *p
	other.Master = master
	return &other
}

// Command prepares salt-call or salt-minion with this minion's config.
func (p *Pinch) Command(name string, args ...string) *exec.Cmd {
	return exec.Command(filepath.Join(tools.Pinch(p.t), name), append([]string{"-c", p.Path("etc")}, args...)...)
}

// Run runs a Command to its end.
func (p *Pinch) Run(name string, args ...string) (output string, code int) {
	p.t.Helper()
	cmd := p.Command(name, args...)
	out, err := cmd.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		p.t.Fatal(err)
	}
	return string(out), cmd.ProcessState.ExitCode()
}

// Launch starts the daemon, and does not wait for it.
func (p *Pinch) Launch() {
	p.Process = Spawn(p.t, p.Command("salt-minion", "-l", "info"), p.Path("console.log"))
}

// StartEvents returns the minion's start events so far.
func (p *Pinch) StartEvents() []Event { return p.Master.Events("salt/minion/" + p.ID + "/start") }

// Start launches the daemon and waits for its start event.
func (p *Pinch) Start() {
	p.t.Helper()
	before := len(p.StartEvents())
	p.Launch()
	Eventually(p.t, "the start event of "+p.ID, func() bool { return len(p.StartEvents()) > before })
}

// AwaitLog waits until the daemon has logged a text.
func (p *Pinch) AwaitLog(text string) {
	p.t.Helper()
	Eventually(p.t, "the log to say "+text, func() bool { return strings.Contains(p.Log(), text) })
}

// Path returns a path under the minion's root.
func (p *Pinch) Path(name string) string { return filepath.Join(p.Root, name) }

// Read returns a file under the minion's root, or "".
func (p *Pinch) Read(name string) string {
	content, _ := os.ReadFile(p.Path(name))
	return string(content)
}

// Publish sends the minion a job, and does not wait for it.
func (p *Pinch) Publish(fun string, args ...any) (jid string) {
	return p.Master.Publish(p.t, Job{Target: p.ID, Fun: fun, Args: args})
}

// Call returns what a function returns.
func (p *Pinch) Call(fun string, args ...any) value.Value {
	p.t.Helper()
	return p.Master.Call(p.t, p.ID, fun, args...).Get("return")
}

// Expect checks what a function returns.
func (p *Pinch) Expect(want any, fun string, args ...any) {
	p.t.Helper()
	if got := p.Call(fun, args...); !value.Equal(got, value.Of(want)) {
		p.t.Errorf("%s %v = %s, want %s", fun, args, value.Repr(got), value.Repr(value.Of(want)))
	}
}

// Returns gives the minion's returns to a job so far.
func (p *Pinch) Returns(jid string) []Event {
	return p.Master.Events("salt/job/" + jid + "/ret/" + p.ID)
}

// ExpectEnd waits for a job's return, which must have this retcode and hold this text.
func (p *Pinch) ExpectEnd(jid string, retcode int, text string) {
	p.t.Helper()
	load := p.Master.Return(p.t, jid, p.ID)
	if !value.Equal(load.Get("retcode"), value.Of(retcode)) || !strings.Contains(load.GetStr("return"), text) {
		p.t.Errorf("got %.500s, want retcode %d and %q", value.Repr(load), retcode, text)
	}
}
