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

// environment returns all the command's variables.
func (r *request) environment(ctx context.Context, env *module.Env, user *host.User) []string {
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
	if r.PrependPath != "" {
		separator := string(os.PathListSeparator)
		all.Set("PATH", strings.TrimSuffix(r.PrependPath+separator+all.GetStr("PATH"), separator))
	}

	entries := make([]string, 0, all.Len())
	for name, content := range all.Fields() {
		entries = append(entries, name+"="+text(content))
	}
	return entries
}

// givenVariables reads the env argument: a dict, or a list of them.
func (r *request) givenVariables(env *module.Env) *value.Dict {
	given := value.NewDict()
	for _, item := range value.Listify(r.Env) {
		variables, ok := item.(*value.Dict)
		if !ok && value.Truth(item) {
			env.Log.Error("Ignoring a part of env that is not a dictionary but a " + value.TypeName(item))
		}
		for name, content := range variables.Fields() {
			if value.IsNone(content) {
				env.Log.Error("Environment variable '" + name + "' passed without a value. Setting value to an empty string")
				content = value.Str("")
			}
			given.Set(name, content)
		}
	}
	return given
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

func parseVariables(entries []string) *value.Dict {
	variables := value.NewDict()
	for _, entry := range entries {
		if name, content, ok := strings.Cut(entry, "="); ok && name != "" {
			variables.Set(name, content)
		}
	}
	return variables
}
