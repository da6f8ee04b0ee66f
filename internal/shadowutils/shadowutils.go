// Package shadowutils runs useradd and its kin for the user, group and shadow modules.
// Those tools alone change the account files, so their locks are always honoured.
package shadowutils

import (
	"context"
	"errors"
	"io"

	"pinch/internal/host"
	"pinch/internal/module"
)

// System is the host's accounts, or those under another root.
type System struct {
	*host.Accounts

	env  *module.Env
	root string
}

// At returns the accounts under root, which is "" for the host's with its name service.
func At(env *module.Env, root string) System {
	if root == "" {
		return System{Accounts: env.Accounts, env: env}
	}
	return System{Accounts: &host.Accounts{Root: root}, env: env, root: root}
}

// Run runs a tool on the account name, and reports whether it succeeded. See Exec.
func (s System) Run(ctx context.Context, tool, name string, options ...string) (bool, error) {
	out, err := s.Exec(ctx, nil, tool, append(options, "--", name)...)
	return err == nil && out.Code == 0, err
}

// Exec runs a tool. As in Salt, its exit status is no error but becomes the job's, and its complaint is logged.
func (s System) Exec(ctx context.Context, stdin io.Reader, tool string, args ...string) (host.Output, error) {
	if host.Which(tool) == "" {
		return host.Output{}, module.Errorf("Command '%s' cannot be found", tool)
	}
	argv := []string{tool}
	if s.root != "" {
		argv = append(argv, "--root", s.root)
	}
	out, err := host.RunTool(ctx, host.Command{Argv: append(argv, args...), Stdin: stdin})
	if _, exited := errors.AsType[*host.ExitError](err); exited {
		s.env.Log.Error(err.Error())
		err = nil
	}
	s.env.SetRetcode(out.Code)
	return out, err
}
