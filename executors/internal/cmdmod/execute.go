package cmdmod

import (
	"context"
	"errors"
	"io/fs"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"unicode"

	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/value"
)

// result is how a command ended.
type result struct {
	pid, code      int
	stdout, stderr string
	background     bool
}

func (r result) retcode() value.Value {
	if r.background {
		return value.None
	}
	return value.Int(r.code)
}

func (r result) dict() *value.Dict {
	return value.DictOf("pid", r.pid, "retcode", r.retcode(), "stdout", r.stdout, "stderr", r.stderr)
}

// execute runs the command that a function's arguments describe.
func execute(ctx context.Context, env *module.Env, args any) (result, error) {
	r, err := newRequest(ctx, env, args)
	if err != nil {
		return result{}, err
	}
	return r.execute(ctx, env)
}

func (r *request) execute(ctx context.Context, env *module.Env) (result, error) {
	if err := r.renderTemplates(ctx, env); err != nil {
		return result{}, err
	}
	if err := r.checkPermitted(ctx, env); err != nil {
		return result{}, err
	}
	return r.launch(ctx, env)
}

// launch runs a command that is rendered and permitted.
func (r *request) launch(ctx context.Context, env *module.Env) (result, error) {
	accepted, err := r.success()
	if err != nil {
		return result{}, err
	}
	s, err := r.openSession(ctx, env)
	if err != nil {
		return result{}, err
	}
	defer s.close()
	decode, err := s.decoder()
	if err != nil {
		return result{}, err
	}
	command, err := r.command(ctx, env, s)
	if err != nil {
		return result{}, err
	}

	log := r.newLog(env)
	log.starting(command)
	if r.Bg {
		return r.start(ctx, env, command)
	}
	out, err := host.Run(ctx, command)
	if errors.Is(err, host.ErrTimeout) {
		log.timedOut(command)
		return r.shown(result{pid: out.PID, code: 1, stdout: r.display() + " : Timed out after " + value.String(r.Timeout) + " seconds"}), nil
	}
	if err != nil {
		return result{}, r.startError(command, err)
	}

	res := result{pid: out.PID, code: out.Code, stdout: r.trim(decode(out.Stdout)), stderr: r.trim(s.plainErrors(decode(out.Stderr)))}
	if accepted.matches(res) {
		res.code = 0
	}
	if r.IgnoreRetcode {
		env.SetRetcode(0)
	} else {
		env.SetRetcode(res.code)
	}
	log.finished(ctx, res)
	return r.shown(res), nil
}

// start leaves out the input and the timeout, as Salt does for a command in the background.
func (r *request) start(ctx context.Context, env *module.Env, command host.Command) (result, error) {
	pid, err := host.Start(ctx, command)
	if err != nil {
		return result{}, r.startError(command, err)
	}
	env.SetRetcode(0)
	return result{pid: pid, background: true}, nil
}

func (r *request) shown(res result) result {
	if r.HideOutput {
		res.stdout, res.stderr = "", ""
	}
	return res
}

func (r *request) trim(text string) string {
	if !r.Rstrip {
		return text
	}
	// Python counts the ASCII separators as white space.
	return strings.TrimRightFunc(text, func(c rune) bool { return unicode.IsSpace(c) || '\x1c' <= c && c <= '\x1f' })
}

func (s success) matches(res result) bool {
	within := func(text string) func(string) bool {
		return func(part string) bool { return strings.Contains(text, part) }
	}
	return slices.Contains(s.codes, res.code) ||
		slices.ContainsFunc(s.stdout, within(res.stdout)) || slices.ContainsFunc(s.stderr, within(res.stderr))
}

// startError words a failure to start as Salt does, down to the arguments of Python's Popen.
func (r *request) startError(command host.Command, err error) error {
	errno, ok := errors.AsType[syscall.Errno](err)
	if !ok {
		return module.Errorf("%w", err)
	}
	const pipe, sameAsStdout = -1, -2
	popen := value.DictOf("cwd", command.Dir, "shell", *r.PythonShell, "stdout", pipe, "stderr", pipe,
		"with_communicate", true, "timeout", r.Timeout, "bg", r.Bg)
	if r.RedirectStderr {
		popen.Set("stderr", sameAsStdout)
	}
	if runtime.GOOS != "windows" {
		if *r.PythonShell {
			popen.Set("executable", r.shell())
		}
		popen.Set("close_fds", true)
	}
	shown := r.display()
	if r.quiet() {
		shown = "REDACTED"
	}
	return module.Errorf("Unable to run command '%s' with the context '%s', reason: %s",
		shown, value.Repr(popen), module.OSErrorText(&fs.PathError{Path: command.Argv[0], Err: errno}))
}
