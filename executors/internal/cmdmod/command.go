package cmdmod

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"pinch/internal/glob"
	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/pypath"
	"pinch/internal/value"
)

// command checks the options, and turns them into what the host runs.
func (r *request) command(ctx context.Context, env *module.Env, s *session) (c host.Command, err error) {
	if c, err = s.command(); err != nil {
		return c, err
	}
	c.MergeStderr, c.OutputLimit, c.CleanEnv = r.RedirectStderr, r.outputLimit(env), true
	if c.Umask, err = r.umask(); err != nil {
		return c, err
	}
	if c.Timeout, err = r.timeout(); err != nil {
		return c, err
	}
	if c.Dir = cmp.Or(r.Cwd, s.home(ctx, env)); !filepath.IsAbs(c.Dir) || !pypath.IsDir(c.Dir) {
		return c, module.Errorf("Specified cwd '%s' either not absolute or does not exist", c.Dir)
	}
	if !value.IsNone(r.Stdin) {
		c.Stdin = strings.NewReader(r.input())
	}
	c.Env, err = s.environment(ctx, env)
	return c, err
}

// input turns each \n into a line break, since that is hard to type as an argument.
func (r *request) input() string {
	if r.StdinRawNewlines {
		return text(r.Stdin)
	}
	return strings.ReplaceAll(text(r.Stdin), `\n`, "\n")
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

// text is str(v), except that bytes stand for themselves.
func text(v value.Value) string {
	if content, ok := value.AsText(v); ok {
		return content
	}
	return value.String(v)
}
