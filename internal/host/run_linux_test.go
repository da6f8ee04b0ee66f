package host

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"pinch/internal/testenv"
)

func sh(script string) []string { return []string{"sh", "-c", script} }

func TestRun(t *testing.T) {
	t.Setenv("INHERITED", "yes")
	for name, test := range map[string]struct {
		command Command
		want    Output
	}{
		"streams":      {Command{Argv: sh("echo out; echo err >&2; exit 3")}, Output{Stdout: "out\n", Stderr: "err\n", Code: 3}},
		"merged":       {Command{Argv: sh("echo 1; echo 2 >&2; echo 3"), MergeStderr: true}, Output{Stdout: "1\n2\n3\n"}},
		"signal":       {Command{Argv: sh("kill -9 $$")}, Output{Code: -9}},
		"input":        {Command{Argv: []string{"cat"}, Stdin: strings.NewReader("in")}, Output{Stdout: "in"}},
		"no input":     {Command{Argv: []string{"cat"}}, Output{}},
		"unread input": {Command{Argv: []string{"true"}, Stdin: strings.NewReader(strings.Repeat("x", 1<<20))}, Output{}},
		"env":          {Command{Argv: sh("echo $INHERITED $A"), Env: []string{"A=1"}}, Output{Stdout: "yes 1\n"}},
		"clean env":    {Command{Argv: []string{"env"}, CleanEnv: true}, Output{}},
		"dir":          {Command{Argv: sh("pwd -P"), Dir: "/dev"}, Output{Stdout: "/dev\n"}},
		"at the limit": {Command{Argv: sh("printf 1234567; printf 890 >&2"), OutputLimit: 10}, Output{Stdout: "1234567", Stderr: "890"}},
		"over the limit": {
			Command{Argv: sh("printf 0123456789; printf ab >&2"), OutputLimit: 8},
			Output{Stdout: "012\n[... 4 bytes of output cut ...]\n789", Stderr: "ab", Cut: true},
		},
		"cut between characters": {
			Command{Argv: sh("printf ééééé"), OutputLimit: 6},
			Output{Stdout: "é\n[... 6 bytes of output cut ...]\né", Cut: true},
		},
	} {
		got, err := Run(t.Context(), test.command)
		if got.PID = 0; err != nil || got != test.want {
			t.Errorf("%s: got %+v, %v; want %+v", name, got, err, test.want)
		}
	}
}

func TestRunNamesWhatIsMissing(t *testing.T) {
	for missing, command := range map[string]Command{
		"no-such-program": {Argv: []string{"no-such-program"}},
		"/no/such/folder": {Argv: []string{"true"}, Dir: "/no/such/folder"},
	} {
		if _, err := Run(t.Context(), command); !errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), missing) {
			t.Errorf("%s: got %v", missing, err)
		}
	}
}

func TestHugeOutputTakesLittleMemory(t *testing.T) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	out, err := Run(t.Context(), Command{Argv: sh("printf start; head -c 100000000 /dev/zero; printf end"), OutputLimit: 1 << 20})
	runtime.ReadMemStats(&after)
	if err != nil || !out.Cut || !strings.HasPrefix(out.Stdout, "start") || !strings.HasSuffix(out.Stdout, "end") {
		t.Fatalf("got %d bytes, %v", len(out.Stdout), err)
	}
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 30<<20 {
		t.Errorf("allocated %d bytes in all", allocated)
	}
}

// cancelOnceStarted runs a script that writes a child's pid to the file $1, then cancels it.
func cancelOnceStarted(t *testing.T, script string) (Output, Process) {
	t.Helper()
	pidFile := filepath.Join(t.TempDir(), "pid")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	done := make(chan Output, 1)
	go func() {
		out, err := Run(ctx, Command{Argv: append(sh(script), "sh", pidFile)})
		if !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
		done <- out
	}()
	var child Process
	testenv.Eventually(t, "the child runs", func() (found bool) {
		text, _ := os.ReadFile(pidFile)
		pid, _ := strconv.Atoi(strings.TrimSpace(string(text)))
		child, found = FindProcess(pid)
		return found
	})
	cancel()
	return <-done, child
}

func TestCancelEndsTheWholeGroup(t *testing.T) {
	t.Parallel()
	out, child := cancelOnceStarted(t, `echo early; sh -c 'trap "" TERM; echo $$ >"$0"; exec sleep 600 >&- 2>&-' "$1" & wait`)
	if out.Stdout != "early\n" || out.Code != -int(syscall.SIGTERM) {
		t.Errorf("got %+v", out)
	}
	testenv.Eventually(t, "the child that ignores TERM is gone", func() bool { return !child.Alive() })
}

func TestCancelDoesNotWaitForADaemon(t *testing.T) {
	t.Parallel()
	_, daemon := cancelOnceStarted(t, `setsid sh -c 'echo $$ >"$0"; exec sleep 600' "$1" & wait`)
	if !daemon.Alive() {
		t.Fatal("a process outside the group was ended")
	}
	_ = syscall.Kill(daemon.PID, syscall.SIGKILL)
}

func TestTimeout(t *testing.T) {
	if _, err := Run(t.Context(), Command{Argv: []string{"sleep", "600"}, Timeout: 50 * time.Millisecond}); !errors.Is(err, ErrTimeout) {
		t.Errorf("got %v", err)
	}
}

func TestUmaskIsPerCommand(t *testing.T) {
	own, _ := Tool(t.Context(), sh("umask")...)
	var wg sync.WaitGroup
	for mask := range 8 {
		wg.Go(func() {
			if out, err := Run(t.Context(), Command{Argv: sh("umask"), Umask: new(0o70 + mask)}); out.Stdout != fmt.Sprintf("007%d\n", mask) {
				t.Errorf("mask %d: got %q, %v", mask, out.Stdout, err)
			}
			if got, _ := Tool(t.Context(), sh("umask")...); got != own {
				t.Errorf("a command without a umask got %q, want %q", got, own)
			}
		})
	}
	wg.Wait()

	var out strings.Builder
	cmd := exec.Command("sh", "-c", `umask; echo "$0"`, "a b")
	cmd.Stdout = &out
	if err := errors.Join(startThroughShell(cmd, new(0o27)), cmd.Wait()); err != nil || out.String() != "0027\na b\n" {
		t.Errorf("through a shell: got %q, %v", out.String(), err)
	}
}

func TestRunAsANamelessUser(t *testing.T) {
	testenv.NeedRoot(t)
	out, err := Run(t.Context(), Command{Argv: sh("id -u; id -G; echo $HOME"), User: "377000001", Group: "377000002", Dir: "/"})
	if want := "377000001\n377000002 377000001\n/\n"; err != nil || out.Stdout != want {
		t.Errorf("got %q, %v; want %q", out.Stdout, err, want)
	}
}

func TestAUsersFolderMayLieBelowAClosedOne(t *testing.T) {
	testenv.NeedRoot(t)
	closed := t.TempDir()
	must(t, errors.Join(os.Chmod(closed, 0o700), os.Mkdir(closed+"/open", 0o755), os.Mkdir(closed+"/open/seen", 0o755)))
	if out, err := Run(t.Context(), Command{Argv: []string{"ls"}, User: "377000001", Dir: closed + "/open"}); out.Stdout != "seen\n" {
		t.Errorf("got %+v, %v", out, err)
	}
}

func TestStart(t *testing.T) {
	file := filepath.Join(t.TempDir(), "out")
	pid, err := Start(t.Context(), Command{Argv: append(sh(`echo up >"$0"; exec sleep 600`), file)})
	process, ok := FindProcess(pid)
	if err != nil || !ok {
		t.Fatal(ok, err)
	}
	testenv.Eventually(t, "it runs", func() bool { text, _ := os.ReadFile(file); return string(text) == "up\n" })
	if (Process{PID: pid, Start: "another"}).Alive() {
		t.Error("an earlier process with the same pid counts as alive")
	}
	_ = syscall.Kill(pid, syscall.SIGKILL)
	testenv.Eventually(t, "it is gone", func() bool { return !process.Alive() })
}

func TestTool(t *testing.T) {
	out, err := Tool(t.Context(), sh("echo $LC_ALL; echo why >&2; exit 2 # secret")...)
	if out != "C\n" || err == nil || err.Error() != "sh exited with status 2: why" {
		t.Errorf("got %q, %v", out, err)
	}
	if _, err := RunTool(t.Context(), Command{Argv: sh("echo 12345"), OutputLimit: 2}); err == nil {
		t.Error("cut output was handed on for parsing")
	}
}
