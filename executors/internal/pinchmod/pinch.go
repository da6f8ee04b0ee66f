// Package pinchmod is the pinch execution module: what Pinch has and Salt does not.
package pinchmod

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/value"
	"pinch/internal/version"
)

// leastRollbackWait keeps a short timeout from also condemning the version that is known to work.
const leastRollbackWait = time.Minute

// Funcs lists the module's functions.
func Funcs() []module.Func {
	return []module.Func{
		module.Def("upgrade", upgrade),
		module.Def("version", ownVersion),
	}
}

// ownVersion returns the version of Pinch that runs this job. For the Salt release that it matches, see test.version.
func ownVersion(context.Context, *module.Env, module.NoArgs) (value.Value, error) {
	return value.Str(version.Pinch), nil
}

type upgradeArgs struct {
	Version    string      `salt:"version"`
	Timeout    int         `salt:"timeout,default=120"`
	Refresh    bool        `salt:"refresh,default=True"`
	FromRepo   value.Value `salt:"fromrepo,default=None"`
	Test       bool        `salt:"test,default=False"`
	Source     string      `salt:"source,default=None"`
	SourceHash string      `salt:"source_hash,default=None"`
}

// upgrade installs a version of the pinch package, newer or older, and restarts the daemon. If the new daemon has not
// signed in to the master within timeout seconds, the old version is put back and the job fails with the reason.
// On Windows the version comes from source, a zip or a pinch.exe, by default salt://pinch/pinch-VERSION-windows-ARCH.zip.
func upgrade(ctx context.Context, env *module.Env, a upgradeArgs) (value.Value, error) {
	dir := filepath.Join(env.Config.StateDir(), "upgrade")
	if err := host.MakePrivateDir(dir); err != nil {
		return nil, err
	}
	lock, err := host.TryLock(dir + ".lock")
	if errors.Is(err, host.ErrLocked) {
		return nil, module.Errorf("Another upgrade of Pinch is running")
	} else if err != nil {
		return nil, err
	}
	defer lock.Unlock()

	u, err := plan(ctx, env, a)
	if err != nil {
		return nil, err
	}
	switch {
	case u.old == u.wanted && (!u.hasDaemon || u.daemon.Version == u.wanted):
		return u.report(true, u.old, "Pinch %s is already installed", u.old), nil
	case a.Test:
		return u.report(nil, u.wanted, "Pinch would be changed from %s to %s", u.old, u.wanted), nil
	}
	return u.perform(ctx, dir)
}

type upgrader struct {
	upgradeArgs
	env         *module.Env
	installed   string // as the package manager writes it
	old, wanted string // as the program does
	hasDaemon   bool
	daemon      module.DaemonStatus
}

func withoutRelease(packageVersion string) string {
	version, _, _ := strings.Cut(packageVersion, "-")
	return version
}

// plan looks at the host, and refuses an upgrade that could not be judged or undone.
func plan(ctx context.Context, env *module.Env, a upgradeArgs) (*upgrader, error) {
	if a.Version == "" || a.Version[0] < '0' || a.Version[0] > '9' || strings.Contains(a.Version, "*") {
		return nil, module.Invalidf("version must name one version exactly, such as 1.2.0")
	}
	u := &upgrader{upgradeArgs: a, env: env, wanted: withoutRelease(a.Version)}
	err := u.findInstalled(ctx)
	if err != nil {
		return nil, err
	}

	u.daemon, err = env.Minion.Daemon(ctx)
	if u.hasDaemon = !errors.Is(err, module.ErrNoDaemon); !u.hasDaemon {
		return u, nil
	} else if err != nil {
		return nil, fmt.Errorf("Nothing was changed, since a new version could not be judged: %w", err)
	}
	if !u.daemon.Ready {
		return nil, module.Errorf("The daemon is not signed in to its master, so a new version could not be judged")
	}
	return u, u.checkRestartable(ctx)
}

func programVersion(ctx context.Context, program string) (string, error) {
	out, err := host.RunTool(ctx, host.Command{Argv: []string{program, "version"}, Timeout: time.Minute})
	if words := strings.Fields(out.Stdout); err == nil && len(words) > 1 {
		return words[1], nil
	} else if err == nil {
		err = errors.New("it printed no version")
	}
	return "", fmt.Errorf("%s cannot start: %w", program, err)
}

func (u *upgrader) reportChanged() *value.Dict {
	return u.report(true, u.wanted, "Pinch was changed from %s to %s", u.old, u.wanted)
}

func (u *upgrader) reportUntouched(failure error) *value.Dict {
	return u.report(false, u.old, "Pinch %s could not be installed, and nothing was changed: %s", u.wanted, failure)
}

func (u *upgrader) reportPutBack(remark, failure string) *value.Dict {
	return u.report(false, u.old, "Pinch %s failed, and %s was put back%s: %s", u.wanted, u.old, remark, failure)
}

func (u *upgrader) reportStuck(now, failure, rollbackFailure string) *value.Dict {
	return u.report(false, now, "Pinch %s failed: %s\nGoing back to %s failed too: %s", u.wanted, failure, u.old, rollbackFailure)
}

func (u *upgrader) report(result any, now, format string, args ...any) *value.Dict {
	return value.DictOf("result", result, "old", u.old, "new", now, "comment", fmt.Sprintf(format, args...))
}
