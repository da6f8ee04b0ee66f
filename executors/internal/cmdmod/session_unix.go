//go:build unix

package cmdmod

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/pypath"
	"pinch/internal/value"
)

// session is the part of running a command that depends on the platform.
type session struct {
	*request
	account *host.User // nil for ourselves
	words   []string
}

func (r *request) openSession(ctx context.Context, env *module.Env) (s *session, err error) {
	s = &session{request: r}
	if s.words, err = r.argv(); err == nil {
		s.account, err = r.user(ctx, env)
	}
	return s, err
}

func (*session) close() {}

func (s *session) command() (host.Command, error) {
	return host.Command{Argv: s.words, User: s.Runas, Group: s.Group}, nil
}

func (s *session) decoder() (func(string) string, error) { return decoder(s.OutputEncoding) }

func (*session) plainErrors(stderr string) string { return stderr }

func splitWords(line string) ([]string, error) { return host.SplitWords(line) }

func (r *request) shell() string { return cmp.Or(r.Shell, os.Getenv("SHELL"), "/bin/sh") }

func (r *request) argv() ([]string, error) {
	// A launcher may take the shell from another root.
	if shell := r.shell(); r.launcher == nil && (!strings.Contains(shell, "/") || host.Which(shell) == "") {
		return nil, module.Errorf("The shell %s is not available", shell)
	}
	words, err := r.words()
	switch {
	case err != nil:
		return nil, module.Errorf("Unable to split the command into words: %w", err)
	case len(words) == 0:
		return nil, module.Invalidf("The command is empty")
	case *r.PythonShell:
		return slices.Concat(r.launcher, []string{r.shell(), "-c"}, words), nil
	}
	return slices.Concat(r.launcher, words), nil
}

// user returns who the command runs as, or nil for ourselves.
func (r *request) user(ctx context.Context, env *module.Env) (*host.User, error) {
	var user *host.User
	if r.Runas != "" {
		found, ok := env.Accounts.Resolve(ctx, r.Runas)
		if !ok {
			return nil, module.Errorf("User '%s' is not available", r.Runas)
		}
		user = &found
	}
	if r.Group != "" {
		if _, ok := env.Accounts.GID(ctx, r.Group); !ok {
			return nil, module.Errorf("Group '%s' is not available", r.Group)
		}
	}
	return user, nil
}

func (s *session) home(ctx context.Context, env *module.Env) string {
	home, err := os.UserHomeDir()
	if s.account != nil {
		home = s.account.Home
	} else if err != nil {
		self, _ := env.Accounts.UserByID(ctx, os.Getuid())
		home = self.Home
	}
	if filepath.IsAbs(home) && pypath.IsDir(home) {
		return home
	}
	return "/"
}

func (r *request) words() ([]string, error) {
	if _, isList := value.Items(r.Cmd); isList {
		return value.Strings(r.Cmd), nil
	}
	if *r.PythonShell {
		return []string{text(r.Cmd)}, nil
	}
	return host.SplitWords(text(r.Cmd))
}

// display is the command as Salt's messages show it: a line for a shell, or else a list of words.
func (r *request) display() string {
	if _, isList := value.Items(r.Cmd); *r.PythonShell && !isList {
		return value.String(r.Cmd)
	}
	words, _ := r.words() // this was checked before the command ran
	return value.Repr(value.Of(words))
}

func (r *request) prepareScript(file string, content []byte) {
	if r.Bg {
		// The script must outlast us, so the shell that waits for it removes it.
		r.launcher = []string{"/bin/sh", "-c", `"$@"; rm -f -- "$0"`, file}
	}
	if !bytes.HasPrefix(content, []byte("#!")) && !bytes.HasPrefix(content, []byte("\x7fELF")) {
		r.launcher = append(r.launcher, r.shell())
	}
}

func (r *request) storeProgram(ctx context.Context, env *module.Env, file string, content []byte) error {
	user, err := r.user(ctx, env)
	if err != nil {
		return err
	}
	opts := host.WriteOptions{Mode: 0o500, Exclusive: true, NoSync: true}
	if user != nil {
		opts.Owner = &host.Ownership{UID: user.UID, GID: -1}
	}

	// A child forked meanwhile by a parallel state would hold the file open, and running it would fail as "busy".
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	if err := host.WriteFile(file, content, opts); err != nil {
		return module.Errorf("Unable to write the script: %s", module.OSErrorText(err))
	}
	return nil
}

func (*request) programFolder() (dir string, remove func(), err error) {
	return os.TempDir(), func() {}, nil
}
