// Package host is how Pinch touches the machine: it runs commands, looks up accounts and writes files.
package host

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"strings"
	"time"
)

// Command describes a program to run. No shell is involved unless Argv names one.
type Command struct {
	// Argv is the program and its arguments. A bare name is looked up in the command's own PATH, then as Which does.
	Argv []string
	Dir  string

	// Env holds NAME=value entries that go on top of this process's environment, or stand alone if CleanEnv is set.
	Env      []string
	CleanEnv bool

	// Stdin is what the command reads. Nil is an empty input.
	Stdin io.Reader
	// Stdout, if set, receives the standard output as it comes, in place of Output.Stdout.
	Stdout io.Writer
	// MergeStderr sends the standard error to where the standard output goes.
	MergeStderr bool
	// OutputLimit bounds the bytes kept of both streams together. Zero means defaultOutputLimit, and a negative number no limit.
	OutputLimit int

	// User and Group are names or numbers. A user brings its groups and, unless CleanEnv is set, HOME, USER and LOGNAME.
	User, Group string
	// Umask replaces the inherited one for this command alone.
	Umask *int
	// Timeout, if not zero, ends the command and all its children.
	Timeout time.Duration

	Native Native
}

// Output is what a command left behind.
type Output struct {
	Stdout, Stderr string
	// Code is the exit status, or minus the number of the signal that ended the command.
	Code int
	PID  int
	// Cut says that a stream passed the limit, and that a mark stands for its middle.
	Cut bool
}

// ErrTimeout is what Run's error matches when Command.Timeout has passed.
var ErrTimeout = errors.New("timed out")

// termGrace is how long a process group has between TERM and KILL.
const termGrace = 2 * time.Second

// Run runs a command in a process group of its own, until it has exited and closed its output.
//
// An exit status other than zero is not an error. When the timeout passes or ctx ends, the whole group is ended,
// and the output so far comes with the error. A program that is missing gives an error that matches fs.ErrNotExist.
func Run(ctx context.Context, c Command) (Output, error) {
	defer noteChange()
	return run(ctx, c)
}

func run(ctx context.Context, c Command) (Output, error) {
	if c.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, c.Timeout, fmt.Errorf("%w after %s", ErrTimeout, c.Timeout))
		defer cancel()
	}
	cmd, err := c.prepare(ctx)
	if err != nil {
		return Output{}, err
	}
	stdout, stderr := newCapture(c.OutputLimit), newCapture(c.OutputLimit)
	pipes, err := c.connect(cmd, stdout, stderr)
	defer pipes.close()
	if err != nil {
		return Output{}, err
	}
	group, err := startGroup(cmd, c.Umask)
	if err != nil {
		return Output{}, err
	}
	defer group.release()

	err = supervise(ctx, cmd, group, pipes)
	if err != nil {
		err = fmt.Errorf("%s: %w", c.Argv[0], err)
	}
	outText, outCut := stdout.text(stderr)
	errText, errCut := stderr.text(stdout)
	return Output{Stdout: outText, Stderr: errText, Code: exitCode(cmd.ProcessState), PID: cmd.Process.Pid, Cut: outCut || errCut}, err
}

// supervise waits for a started command, or ends it when ctx does.
func supervise(ctx context.Context, cmd *exec.Cmd, group processGroup, pipes *pipes) error {
	var pumpErr error
	done := make(chan struct{})
	go func() {
		defer close(done)
		// Reaping comes last, so that the group's id cannot be given away while we may still signal it.
		pumpErr = pipes.pump()
		_ = cmd.Wait() // the status is in ProcessState
	}()

	select {
	case <-done:
		return pumpErr
	case <-ctx.Done():
	}
	group.end()
	select {
	case <-done:
	case <-time.After(termGrace):
		pipes.close() // a daemon has left the group and holds them
		<-done
	}
	return context.Cause(ctx)
}

// Start runs a command in the background and returns its pid. It outlives this process, so it has no input, output
// or timeout.
func Start(ctx context.Context, c Command) (int, error) {
	defer noteChange()
	cmd, err := c.prepare(ctx)
	if err != nil {
		return 0, err
	}
	detach(cmd)
	group, err := startGroup(cmd, c.Umask)
	if err != nil {
		return 0, err
	}
	go func() {
		defer group.release()
		_ = cmd.Wait() // nobody is left to tell
	}()
	return cmd.Process.Pid, nil
}

func (c Command) prepare(ctx context.Context) (*exec.Cmd, error) {
	if len(c.Argv) == 0 {
		return nil, errors.New("the command is empty")
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if c.Dir != "" {
		// Left to exec, this failure would be blamed on the program.
		if _, err := os.Stat(c.Dir); err != nil {
			return nil, err
		}
	}
	attrs, userEnv, err := processAttributes(ctx, c.User, c.Group)
	if err != nil {
		return nil, err
	}
	env := []string{} // nil would mean "inherit"
	if !c.CleanEnv {
		env = append(os.Environ(), userEnv...)
	}
	env = append(env, c.Env...)

	program := c.Argv[0]
	if !strings.ContainsAny(program, "/"+string(os.PathSeparator)) {
		if program = whichIn(program, lastValue(env, "PATH")); program == "" {
			return nil, &fs.PathError{Op: "exec", Path: c.Argv[0], Err: errNoProgram}
		}
	}
	cmd := &exec.Cmd{Path: program, Args: c.Argv, Dir: c.Dir, Env: env, SysProcAttr: attrs}
	return cmd, c.Native.apply(cmd)
}

func lastValue(env []string, name string) string {
	var found string
	for _, entry := range env {
		if key, text, _ := strings.Cut(entry, "="); sameEnvName(key, name) {
			found = text
		}
	}
	return found
}
