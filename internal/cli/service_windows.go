package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/windows"
	"golang.org/x/sys/windows/svc"

	"pinch/internal/host"
	"pinch/internal/winsetup"
)

const (
	// startPatience is how long a start can still fail as a start. Windows lets nobody stop a service until it runs.
	startPatience = 15 * time.Second
	// stopPatience is how long the daemon has to stop, before the service ends without it.
	stopPatience = 5 * time.Second
	// maxErrorLog is the size at which the service's standard error starts afresh.
	maxErrorLog = 1 << 20
)

// runService runs the daemon for the service manager. It takes the arguments of salt-minion.
func runService(args []string) error {
	err := svc.Run(host.ServiceName, minionService{args})
	if errors.Is(err, windows.ERROR_FAILED_SERVICE_CONTROLLER_CONNECT) {
		return exitf(exitUsage, "pinch service is for the service manager: use 'pinch install', or 'pinch minion' to run in this window")
	}
	return err
}

type minionService struct{ args []string }

// Execute reports the service as running before it has signed in, since a key may stay pending for days.
func (s minionService) Execute(_ []string, requests <-chan svc.ChangeRequest, report chan<- svc.Status) (ownCode bool, code uint32) {
	report <- svc.Status{State: svc.StartPending, WaitHint: uint32(2 * startPatience.Milliseconds())}
	keepStandardError()
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	started, ended := make(chan struct{}), make(chan error, 1)
	go func() { ended <- serveAsService(ctx, s.args, func() { close(started) }) }()

	select {
	case err := <-ended:
		return serviceFailure(err)
	case <-started:
	case <-time.After(startPatience):
	}
	running := svc.Status{State: svc.Running, Accepts: svc.AcceptStop | svc.AcceptShutdown}
	report <- running
	for {
		select {
		case err := <-ended:
			return serviceFailure(err)
		case request := <-requests:
			if request.Cmd != svc.Stop && request.Cmd != svc.Shutdown {
				report <- running
				continue
			}
			report <- svc.Status{State: svc.StopPending, WaitHint: uint32(2 * stopPatience.Milliseconds())}
			stop()
			select {
			case <-ended:
			case <-time.After(stopPatience):
			}
			return false, 0
		}
	}
}

// serveAsService keeps the console's log quiet, as Salt's service does, so that only crashes reach standard error.
func serveAsService(ctx context.Context, args []string, started func()) error {
	c := newMinionCommand()
	if err := c.parse(append([]string{"--log-level=quiet"}, args...)); err != nil {
		return err
	}
	d, err := startDaemon(ctx, c)
	if err != nil {
		return err
	}
	defer writePIDFile(d.Config.Str("pidfile"), d.Log)()
	started()
	return runDaemon(ctx, d)
}

// serviceFailure returns the exit code that sets off the recovery actions.
func serviceFailure(err error) (ownCode bool, code uint32) {
	code, reason := exitFailure, "see the minion's log"
	if exit, ok := errors.AsType[*exitError](err); ok {
		code = uint32(cmp.Or(exit.code, exitFailure))
	}
	if err != nil {
		reason = cmp.Or(err.Error(), reason)
	}
	message := fmt.Sprintf("The minion has stopped with the code %d: %s", code, reason)
	fmt.Fprintln(os.Stderr, time.Now().Format(time.DateTime), message)
	winsetup.ReportError(message)
	return true, code
}

// keepStandardError gives the service, which has none, a file for it. Without one it only loses the text of a crash.
func keepStandardError() {
	path, flags := winsetup.ErrorLog(), os.O_WRONLY|os.O_CREATE|os.O_APPEND
	_ = os.MkdirAll(filepath.Dir(path), 0o755)
	if info, err := os.Stat(path); err == nil && info.Size() > maxErrorLog {
		_ = os.Truncate(path, 0)
	}
	if file, err := os.OpenFile(path, flags, 0o644); err == nil {
		os.Stderr = file
		_ = windows.SetStdHandle(windows.STD_ERROR_HANDLE, windows.Handle(file.Fd())) // where the runtime writes
	}
}
