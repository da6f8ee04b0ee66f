//go:build unix

// Package lab runs real Salt masters and minions on loopback for black-box tests. Everything lives under a temporary
// folder and ends with the test, even if the test binary is killed.
package lab

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// Patience is how long the lab waits for anything. It is generous, since tests run on loaded machines.
const Patience = 3 * time.Minute

// watchdog leaves a shell in the process group that kills the group when its input, a pipe from the test, ends.
const watchdog = `exec 9<&0
(trap '' HUP INT TERM; read -r _ <&9; kill -KILL 0) 3>&- 4>&- 5>&- &
exec "$@" </dev/null 9<&-`

// Process is a program in a process group of its own.
type Process struct {
	cmd      *exec.Cmd
	logPath  string
	lifeline *os.File
	exited   chan struct{}
	kill     sync.Once
}

// Spawn starts cmd with its output appended to logPath. It is killed when t ends, and its log shown if t has failed.
func Spawn(t testing.TB, cmd *exec.Cmd, logPath string) *Process {
	t.Helper()
	p := spawn(t, cmd, logPath)
	t.Cleanup(func() { p.finish(t) })
	return p
}

func spawn(t testing.TB, cmd *exec.Cmd, logPath string) *Process {
	t.Helper()
	log, err := os.OpenFile(logPath, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	must(t, err)
	defer log.Close()
	watched, lifeline, err := os.Pipe()
	must(t, err)
	defer watched.Close()

	cmd.Path, cmd.Args = "/bin/sh", append([]string{"sh", "-c", watchdog, "sh", cmd.Path}, cmd.Args[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = watched, log, log
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	must(t, cmd.Start())
	p := &Process{cmd: cmd, logPath: logPath, lifeline: lifeline, exited: make(chan struct{})}
	go func() {
		_ = cmd.Wait() // Wait reports the status
		close(p.exited)
	}()
	return p
}

// PID returns the id of the program, which is also that of its group.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Signal signals the program alone.
func (p *Process) Signal(signal syscall.Signal) error { return p.cmd.Process.Signal(signal) }

// Exited is closed once the program has ended.
func (p *Process) Exited() <-chan struct{} { return p.exited }

// Wait returns the program's exit code, or -1 if a signal ended it.
func (p *Process) Wait(t testing.TB) int {
	t.Helper()
	select {
	case <-p.exited:
	case <-time.After(Patience):
		t.Fatalf("the process that logs to %s does not exit", p.logPath)
	}
	return p.cmd.ProcessState.ExitCode()
}

// Kill ends the whole group at once.
func (p *Process) Kill() {
	p.kill.Do(func() {
		_ = syscall.Kill(-p.PID(), syscall.SIGKILL) // the watchdog keeps the group's id from being reused
		p.lifeline.Close()
		<-p.exited
	})
}

// Log returns what the program has written so far.
func (p *Process) Log() string {
	text, _ := os.ReadFile(p.logPath)
	return string(text)
}

func (p *Process) finish(t testing.TB) {
	p.Kill()
	if t.Failed() {
		lines := strings.Split(p.Log(), "\n")
		t.Logf("end of %s:\n%s", filepath.Base(p.logPath), strings.Join(lines[max(len(lines)-40, 0):], "\n"))
	}
}

// Eventually waits until done reports true.
func Eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(Patience); !done(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// TempDir is t.TempDir with a path short enough for Salt's Unix sockets.
func TempDir(t testing.TB) string {
	t.Helper()
	dir, err := os.MkdirTemp("", "lab")
	must(t, err)
	t.Cleanup(func() { os.RemoveAll(dir) })
	return dir
}

// WriteFile writes a file and the folders above it.
func WriteFile(t testing.TB, path, content string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte(content), 0o644))
}

func canListen(address string) bool {
	listener, err := net.Listen("tcp", address)
	if err == nil {
		listener.Close()
	}
	return err == nil
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
