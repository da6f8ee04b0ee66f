//go:build unix

package cmdmod

import (
	"context"
	"crypto/rand"
	"os"
	"strings"

	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/value"
)

func variableName(_ *value.Dict, name string) string { return name }

// environment returns all the command's variables.
func (s *session) environment(ctx context.Context, env *module.Env) ([]string, error) {
	r, user := s.request, s.account
	own := value.NewDict()
	if user != nil {
		own = r.loginVariables(ctx, env, *user)
	}
	own.Update(r.givenVariables(env))
	if user != nil {
		own.Set("USER", user.Name)
		own.Set("HOME", user.Home)
	}
	if r.ResetSystemLocale {
		for _, name := range []string{
			"LC_CTYPE", "LC_NUMERIC", "LC_TIME", "LC_COLLATE", "LC_MONETARY", "LC_MESSAGES", "LC_PAPER", "LC_NAME",
			"LC_ADDRESS", "LC_TELEPHONE", "LC_MEASUREMENT", "LC_IDENTIFICATION", "LANGUAGE",
		} {
			if !own.Has(name) {
				own.Set(name, "C")
			}
		}
	}

	all := value.NewDict()
	if !r.CleanEnv {
		all = parseVariables(os.Environ())
		all.Delete("NOTIFY_SOCKET") // a command must not report to systemd in the minion's name
	}
	all.Update(own)
	return r.entries(all), nil
}

// loginVariables returns what a user has after logging in, so that the command sees the PATH of that user's profile.
func (r *request) loginVariables(ctx context.Context, env *module.Env, user host.User) *value.Dict {
	fallback := value.DictOf("LOGNAME", user.Name)
	if _, named := env.Accounts.UserName(ctx, user.UID); !named || os.Geteuid() != 0 {
		return fallback // su would refuse, or ask for a password
	}
	marker := rand.Text() // a profile may print anything
	timeout, _ := r.timeout()
	out, err := host.Run(ctx, host.Command{
		Argv:    []string{"su", "-s", r.shell(), "-", user.Name, "-c", "printf " + marker + "; /usr/bin/env -0; printf " + marker},
		Timeout: timeout,
	})
	parts := strings.Split(out.Stdout, marker)
	if len(parts) != 3 {
		reason := strings.TrimSpace(out.Stderr)
		if err != nil {
			reason = err.Error()
		}
		env.Log.Error("Environment could not be retrieved for user '" + user.Name + "': " + reason)
		return fallback
	}
	return parseVariables(strings.Split(parts[1], "\x00"))
}
