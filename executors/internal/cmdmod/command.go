package cmdmod

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pinch/internal/glob"
	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/value"
)

// command checks the options, and turns them into what the host runs.
func (r *request) command(ctx context.Context, env *module.Env) (c host.Command, err error) {
	c = host.Command{User: r.Runas, Group: r.Group, MergeStderr: r.RedirectStderr, OutputLimit: r.outputLimit(env), CleanEnv: true}
	if c.Argv, err = r.argv(); err != nil {
		return c, err
	}
	user, err := r.user(ctx, env)
	if err != nil {
		return c, err
	}
	if c.Umask, err = r.umask(); err != nil {
		return c, err
	}
	if c.Timeout, err = r.timeout(); err != nil {
		return c, err
	}
	if c.Dir = cmp.Or(r.Cwd, homeOrRoot(ctx, env, user)); !filepath.IsAbs(c.Dir) || !isDir(c.Dir) {
		return c, module.Errorf("Specified cwd '%s' either not absolute or does not exist", c.Dir)
	}
	if !value.IsNone(r.Stdin) {
		c.Stdin = strings.NewReader(r.input())
	}
	c.Env = r.environment(ctx, env, user)
	return c, nil
}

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

func (r *request) words() ([]string, error) {
	if _, isList := value.Items(r.Cmd); isList {
		return value.Strings(r.Cmd), nil
	}
	if *r.PythonShell {
		return []string{text(r.Cmd)}, nil
	}
	return host.SplitWords(text(r.Cmd))
}

// input turns each \n into a line break, since that is hard to type as an argument.
func (r *request) input() string {
	if r.StdinRawNewlines {
		return text(r.Stdin)
	}
	return strings.ReplaceAll(text(r.Stdin), `\n`, "\n")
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

func homeOrRoot(ctx context.Context, env *module.Env, user *host.User) string {
	home, err := os.UserHomeDir()
	if user != nil {
		home = user.Home
	} else if err != nil {
		self, _ := env.Accounts.UserByID(ctx, os.Getuid())
		home = self.Home
	}
	if filepath.IsAbs(home) && isDir(home) {
		return home
	}
	return "/"
}

// checkPermitted applies cmd_blacklist_glob and cmd_whitelist_glob, which hold only for a job's own command.
func (r *request) checkPermitted(ctx context.Context, env *module.Env) error {
	if !r.isJob() {
		return nil
	}
	denied, err := env.Call(ctx, "config.get", "cmd_blacklist_glob", value.NewList())
	if err != nil {
		return err
	}
	allowed, err := env.Call(ctx, "config.get", "cmd_whitelist_glob", value.NewList())
	if err != nil {
		return err
	}
	line := strings.Join(value.Strings(r.Cmd), " ")
	listedIn := func(patterns value.Value) bool {
		return slices.ContainsFunc(value.Strings(patterns), func(pattern string) bool { return glob.Match(pattern, line) })
	}
	if listedIn(denied) || value.Truth(allowed) && !listedIn(allowed) {
		return module.Errorf(`The shell command "%s" is not permitted`, value.String(r.Cmd))
	}
	return nil
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// text is str(v), except that bytes stand for themselves.
func text(v value.Value) string {
	if content, ok := value.AsText(v); ok {
		return content
	}
	return value.String(v)
}
