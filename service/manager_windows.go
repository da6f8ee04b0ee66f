package service

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sys/windows"

	"pinch/internal/scm"
)

// Windows controls the services of the Windows service control manager. The zero value is ready to use.
type Windows struct{}

// Do starts, stops or restarts a service, and waits until it has done so or ctx ends. A service that is already as
// wanted is no error. One that does not get there gives an *Error; a refusal of the manager is a syscall.Errno.
func (w Windows) Do(ctx context.Context, action Action, name string) error {
	switch action {
	case Start:
		return w.start(ctx, name)
	case Stop:
		return w.stop(ctx, name)
	case Restart, ForceReload:
		if err := w.stop(ctx, name); err != nil {
			return err
		}
		return w.start(ctx, name)
	}
	return &Error{fmt.Sprintf("A Windows service cannot %s", action)}
}

// Running reports whether a service runs, which it does until it has finished stopping.
func (Windows) Running(name string) (bool, error) {
	status, err := scm.QueryStatus(name)
	return status.CurrentState == windows.SERVICE_RUNNING || status.CurrentState == windows.SERVICE_STOP_PENDING, err
}

func (Windows) start(ctx context.Context, name string) error {
	// One that is still stopping would refuse, as already running.
	if _, err := waitWhile(ctx, name, windows.SERVICE_STOP_PENDING); err != nil {
		return err
	}
	if err := scm.Start(name); err != nil && !errors.Is(err, windows.ERROR_SERVICE_ALREADY_RUNNING) {
		return err
	}
	status, err := waitWhile(ctx, name, windows.SERVICE_START_PENDING)
	if err != nil || status.CurrentState == windows.SERVICE_RUNNING {
		return err
	}
	message := fmt.Sprintf("%s is not running after its start", name)
	if code := windows.Errno(status.Win32ExitCode); code == windows.ERROR_SERVICE_SPECIFIC_ERROR {
		message += fmt.Sprintf(": it gave the code %d", status.ServiceSpecificExitCode)
	} else if code != 0 {
		message += ": " + code.Error()
	}
	return &Error{message}
}

func (Windows) stop(ctx context.Context, name string) error {
	// One that is on its way accepts no request.
	status, err := waitWhile(ctx, name, windows.SERVICE_START_PENDING, windows.SERVICE_STOP_PENDING)
	if err != nil || status.CurrentState == windows.SERVICE_STOPPED {
		return err
	}
	if err := scm.Stop(name); err != nil && !errors.Is(err, windows.ERROR_SERVICE_NOT_ACTIVE) {
		return err
	}
	_, err = waitWhile(ctx, name, windows.SERVICE_RUNNING, windows.SERVICE_PAUSED, windows.SERVICE_STOP_PENDING)
	if errors.Is(err, windows.ERROR_SERVICE_DOES_NOT_EXIST) {
		return nil // it was marked for deletion
	}
	return err
}

// waitWhile returns the first status in none of the states.
func waitWhile(ctx context.Context, name string, states ...uint32) (scm.Status, error) {
	for pause := 10 * time.Millisecond; ; pause = min(2*pause, 500*time.Millisecond) {
		status, err := scm.QueryStatus(name)
		if err != nil || !slices.Contains(states, status.CurrentState) {
			return status, err
		}
		select {
		case <-ctx.Done():
			return status, &Error{fmt.Sprintf("Gave up waiting for %s: %v", name, ctx.Err())}
		case <-time.After(pause):
		}
	}
}
