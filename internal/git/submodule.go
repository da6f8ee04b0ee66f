package git

import (
	"context"
	"path"
	"slices"
	"strings"

	"pinch/internal/module"
	"pinch/internal/pypath"
)

// Submodule runs a command of git submodule. The credentials in the URL of "add" or "set-url" reach neither git's
// arguments nor .gitmodules, and are remembered in the submodule's own git folder.
func (r Repo) Submodule(ctx context.Context, command string, opts []string) (string, error) {
	at := slices.IndexFunc(opts, func(opt string) bool { return ParseAddress(opt).Login.given() })
	if at < 0 || command != "add" && command != "set-url" {
		return r.Run(ctx, append([]string{"submodule", command}, opts...)...)
	}
	address := ParseAddress(opts[at])
	name := path.Base(strings.TrimSuffix(strings.TrimRight(address.URL, "/"), ".git"))
	if command == "set-url" {
		name = opts[max(at-1, 0)]
	} else if at+1 < len(opts) {
		name = opts[at+1]
	}
	checkout := r.In(pypath.Join(r.Dir, name))
	if command == "set-url" && !pypath.Exists(pypath.Join(checkout.Dir, ".git")) {
		return "", module.Errorf("The submodule '%s' is not checked out, so there is no place to keep the credentials of its URL", Redact(name))
	}
	r.Login = address.Login
	out, err := r.Run(ctx, slices.Concat([]string{"submodule", command}, opts[:at], []string{address.URL}, opts[at+1:])...)
	if err != nil {
		return out, err
	}
	return out, checkout.Remember(ctx, address)
}
