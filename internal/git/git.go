// Package git runs the git program for the git modules, and keeps credentials out of its arguments and of messages.
package git

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"

	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/value"
)

// Available says why the git modules cannot work.
func Available(*module.Env) error {
	if host.Which("git") == "" {
		return module.Errorf("The git execution module cannot be loaded: git unavailable.")
	}
	return nil
}

// Repo is a place to run git in, and the way to do so. It is copied to vary a setting.
type Repo struct {
	Env            *module.Env
	Dir            string // "" for none
	User, Password string // who runs git
	Encoding       string
	Options        []string // those of git itself, before the subcommand
	IgnoreRetcode  bool     // a failure leaves the job's return code alone
	MergeStderr    bool

	// Identities are SSH keys, each a path or a salt:// URL, that are tried in turn.
	Identities []string
	Saltenv    string
	Login      Login

	environment *value.Dict // further variables, for what must stay out of the arguments
}

// Error says that git ran and failed.
type Error struct {
	Command, Output string
	Code            int
}

func (e *Error) Error() string {
	if e.Output == "" {
		return "Command '" + e.Command + "' failed"
	}
	return "Command '" + e.Command + "' failed: " + e.Output
}

// Reason returns the text of an error without the command line.
func Reason(err error) string {
	if failure, ok := errors.AsType[*Error](err); ok && failure.Output != "" {
		return failure.Output
	}
	return err.Error()
}

// Code returns git's exit status: 0 for no error, and -1 if git did not run.
func Code(err error) int {
	if failure, ok := errors.AsType[*Error](err); ok {
		return failure.Code
	} else if err != nil {
		return -1
	}
	return 0
}

var userInfo = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)(https?://)\S*@`) })

// Redact hides the user and password of every http(s) URL in a text.
func Redact(text string) string { return userInfo().ReplaceAllString(text, "$1<redacted>@") }

// Merged returns r with git's two streams as one, for subcommands that report on the standard error.
func (r Repo) Merged() Repo {
	r.MergeStderr = true
	return r
}

// In returns r for another folder.
func (r Repo) In(dir string) Repo {
	r.Dir = dir
	return r
}

// Run runs a subcommand and returns its output, which also comes with an *Error.
func (r Repo) Run(ctx context.Context, args ...string) (string, error) {
	reachesOut := slices.Contains([]string{"clone", "fetch", "ls-remote", "pull", "push", "submodule"}, args[0])
	if len(r.Identities) > 0 && reachesOut {
		return r.runWithIdentities(ctx, args)
	}
	return r.run(ctx, args, "")
}

func (r Repo) run(ctx context.Context, args []string, identity string) (string, error) {
	shown := Redact(strings.Join(slices.Concat([]string{"git"}, r.Options, args), " "))
	if slices.Contains([]string{"clone", "fetch", "ls-remote", "pull", "push"}, args[0]) {
		args = slices.Clone(args)
		for i, arg := range args {
			if address := ParseAddress(arg); address.Login.given() {
				args[i], r.Login = address.URL, address.Login
			}
		}
	}
	environment := value.DictOf("GIT_TERMINAL_PROMPT", "0")
	environment.Update(r.environment)
	if identity != "" {
		environment.Set("GIT_SSH_COMMAND", sshCommand(identity))
	}
	argv := slices.Concat([]string{"git"}, r.Login.offer(environment), r.Options, args)
	keywords := module.Kw("env", environment, "python_shell", false, "ignore_retcode", r.IgnoreRetcode,
		"redirect_stderr", r.MergeStderr, "output_loglevel", "quiet")
	for _, pair := range [][2]string{{"cwd", r.Dir}, {"runas", r.User}, {"password", r.Password}, {"output_encoding", r.Encoding}} {
		if pair[1] != "" {
			keywords.Dict.Set(pair[0], pair[1])
		}
	}
	ret, err := r.Env.Call(ctx, "cmd.run_all", argv, keywords)
	if err != nil {
		return "", err
	}
	result, _ := ret.(*value.Dict)
	out, complaint := result.GetStr("stdout"), result.GetStr("stderr")
	if r.MergeStderr {
		complaint = out
	}
	if code, _ := value.AsInt(result.Get("retcode")); code != 0 {
		return out, &Error{shown, Redact(complaint), int(code)}
	}
	return out, nil
}

// Do is Run for a subcommand whose output does not matter.
func (r Repo) Do(ctx context.Context, args ...string) error {
	_, err := r.Run(ctx, args...)
	return err
}

// Ask is Run for a question whose failure means "there is none", which gives "".
func (r Repo) Ask(ctx context.Context, args ...string) string {
	r.IgnoreRetcode = true
	if out, err := r.Run(ctx, args...); err == nil {
		return out
	}
	return ""
}

// lines is Run for output that is a list.
func (r Repo) lines(ctx context.Context, args ...string) ([]string, error) {
	out, err := r.Run(ctx, args...)
	if out == "" {
		return []string{}, err
	}
	return strings.Split(out, "\n"), err
}
