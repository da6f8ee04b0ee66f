// Package service controls a host's services: systemd's units, SysV init scripts, and Windows services.
package service

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"pinch/internal/host"
)

// Action is something that a service can be told to do.
type Action string

// The actions, spelled as systemctl and init scripts spell them.
const (
	Start       Action = "start"
	Stop        Action = "stop"
	Restart     Action = "restart"
	Reload      Action = "reload"
	ForceReload Action = "force-reload" // reload if the service can, and else restart
)

// Error says that the service manager refused a request, or that the service failed to carry it out.
// Its text is in the manager's words. Any other error means that the manager could not be asked.
type Error struct{ message string }

func (e *Error) Error() string { return e.message }

// run returns a tool's output. If the tool fails, its complaint comes as an *Error.
func run(ctx context.Context, argv ...string) (string, error) {
	out, err := host.RunTool(ctx, host.Command{Argv: argv, Env: []string{"SYSTEMD_COLORS=0"}})
	if failed, ok := errors.AsType[*host.ExitError](err); ok {
		err = &Error{cmp.Or(failed.Reason(), failed.Error())}
	}
	return strings.TrimSpace(out.Stdout), err
}

// succeeded turns a refusal into a plain no.
func succeeded(err error) (bool, error) {
	if _, refused := errors.AsType[*Error](err); refused {
		return false, nil
	}
	return err == nil, err
}
