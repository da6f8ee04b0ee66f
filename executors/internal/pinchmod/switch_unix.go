//go:build unix

package pinchmod

import (
	"context"
	"errors"
	"fmt"
	"time"

	"pinch/internal/module"
	"pinch/internal/value"
	"pinch/service"
)

const (
	packageName = "pinch"
	unitName    = "salt-minion.service"
	programPath = "/usr/bin/pinch"
	statusPoll  = 200 * time.Millisecond
)

func (u *upgrader) findInstalled(ctx context.Context) error {
	if u.Source != "" || u.SourceHash != "" {
		return module.Invalidf("source and source_hash are for Windows: here the package comes from a repository")
	}
	installed, err := u.env.Call(ctx, "pkg.version", packageName)
	if err != nil {
		return err
	}
	if !value.Truth(installed) {
		return module.Errorf("The package %s is not installed, so there is nothing to upgrade", packageName)
	}
	u.installed = value.String(installed)
	u.old, err = programVersion(ctx, programPath)
	return err
}

func (u *upgrader) checkRestartable(ctx context.Context) error {
	unit, err := service.Systemd{}.Show(ctx, unitName, "MainPID", "KillMode")
	if err != nil || unit["MainPID"] != fmt.Sprint(u.daemon.PID) {
		return module.Errorf("The daemon does not run as %s, so it cannot be restarted", unitName)
	}
	if unit["KillMode"] != "process" {
		return module.Errorf("%s needs KillMode=process, or its restart would end this job", unitName)
	}
	return nil
}

func (u *upgrader) perform(ctx context.Context, dir string) (value.Value, error) {
	if u.Refresh {
		if _, err := u.env.Call(ctx, "pkg.refresh_db"); err != nil {
			return nil, fmt.Errorf("Nothing was changed: %w", err)
		}
	}
	back, err := secureWayBack(ctx, u.env, dir, u.installed)
	if err != nil {
		return nil, fmt.Errorf("Nothing was changed, since the way back could not be secured: %w", err)
	}
	// From here on an interrupt would leave the host between two versions.
	return u.run(context.WithoutCancel(ctx), back), nil
}

// run switches to the wanted version, and back if that one does not work.
func (u *upgrader) run(ctx context.Context, back wayBack) *value.Dict {
	timeout := time.Duration(u.Timeout) * time.Second
	// The package can be the wanted one already: a rollback without the old package puts back only the program.
	reinstall := withoutRelease(u.installed) == u.wanted
	_, failure := u.env.Call(ctx, "pkg.install", packageName,
		module.Kw("version", u.Version, "fromrepo", u.FromRepo, "reinstall", reinstall))
	if failure == nil {
		failure = u.confirm(ctx, u.wanted, timeout)
	} else if u.untouched(ctx) {
		return u.reportUntouched(failure)
	}
	if failure == nil {
		return u.reportChanged()
	}

	u.env.Log.Error("Putting the old version of Pinch back", "version", u.old, "reason", failure)
	u.daemon, _ = u.env.Minion.Daemon(ctx) // if the failed version has one, it must go too
	remark, err := back.restore(ctx, u.env)
	if err == nil {
		err = u.confirm(ctx, u.old, max(timeout, leastRollbackWait))
	}
	if err != nil {
		now, _ := programVersion(ctx, programPath)
		return u.reportStuck(now, failure.Error(), err.Error())
	}
	return u.reportPutBack(remark, failure.Error())
}

func (u *upgrader) untouched(ctx context.Context) bool {
	installed, err := u.env.Call(ctx, "pkg.version", packageName)
	program, _ := programVersion(ctx, programPath)
	return err == nil && value.String(installed) == u.installed && program == u.old
}

// confirm checks that the installed program is of this version, and that a new daemon of it signs in.
func (u *upgrader) confirm(ctx context.Context, version string, timeout time.Duration) error {
	installed, err := programVersion(ctx, programPath)
	switch {
	case err != nil:
		return err
	case installed != version:
		return fmt.Errorf("%s is of version %s", programPath, installed)
	case !u.hasDaemon:
		return nil
	}

	systemd, start := service.Systemd{}, time.Now()
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	isNew := func(status module.DaemonStatus) bool { return status.PID != u.daemon.PID && status.Version == version }
	// The package's scripts restart a daemon that is running, but not one that has failed.
	if status, _ := u.env.Minion.Daemon(ctx); !isNew(status) {
		if err := systemd.Do(ctx, service.Restart, unitName); err != nil {
			return fmt.Errorf("the daemon did not start: %w", err)
		}
	}
	for ctx.Err() == nil {
		if status, _ := u.env.Minion.Daemon(ctx); isNew(status) && status.Ready {
			return nil
		}
		time.Sleep(statusPoll)
	}
	reason := fmt.Sprintf("the daemon did not sign in to the master within %s", timeout)
	if log := systemd.Journal(context.WithoutCancel(ctx), unitName, start); log != "" {
		reason += "\n" + log
	}
	return errors.New(reason)
}
