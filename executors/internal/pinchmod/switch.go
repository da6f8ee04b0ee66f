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
	statusPoll = 200 * time.Millisecond
	// leastRollbackWait keeps a short timeout from also condemning the version that is known to work.
	leastRollbackWait = time.Minute
)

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
		return u.report(false, u.old, "Pinch %s could not be installed, and nothing was changed: %s", u.wanted, failure)
	}
	if failure == nil {
		return u.report(true, u.wanted, "Pinch was changed from %s to %s", u.old, u.wanted)
	}

	u.env.Log.Error("Putting the old version of Pinch back", "version", u.old, "reason", failure)
	u.daemon, _ = u.env.Minion.Daemon(ctx) // if the failed version has one, it must go too
	remark, err := back.restore(ctx, u.env)
	if err == nil {
		err = u.confirm(ctx, u.old, max(timeout, leastRollbackWait))
	}
	if err != nil {
		now, _ := programVersion(ctx)
		return u.report(false, now, "Pinch %s failed: %s\nGoing back to %s failed too: %s", u.wanted, failure, u.old, err)
	}
	return u.report(false, u.old, "Pinch %s failed, and %s was put back%s: %s", u.wanted, u.old, remark, failure)
}

func (u *upgrader) untouched(ctx context.Context) bool {
	installed, err := u.env.Call(ctx, "pkg.version", packageName)
	program, _ := programVersion(ctx)
	return err == nil && value.String(installed) == u.installed && program == u.old
}

// confirm checks that the installed program is of this version, and that a new daemon of it signs in.
func (u *upgrader) confirm(ctx context.Context, version string, timeout time.Duration) error {
	installed, err := programVersion(ctx)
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
