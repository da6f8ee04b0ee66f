// Package pkgmgr drives a host's package manager: apt with dpkg, or dnf or yum with rpm.
package pkgmgr

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"pinch/internal/host"
	"pinch/internal/poll"
	"pinch/service"
)

// Package is one version of a package, installed or not.
type Package struct {
	// Version is complete: it has the epoch, unless that is zero, and the release.
	Name, Version, Arch string
	// Repo is where dnf finds or found the package.
	Repo string
	// Selection and Status are dpkg's: what should become of the package ("install", "hold", "deinstall", "purge"),
	// and how far that has got ("installed", "config-files", "half-configured" and so on).
	Selection, Status string
	// InstallTime is known to rpm only.
	InstallTime time.Time
}

// Options say how the package manager is run.
type Options struct {
	// Scope runs each change in a systemd scope of its own, so that a package that restarts the caller's service
	// does not kill its own installation. It has no effect without systemd, or for a user other than root.
	Scope bool
	// LockWait is how long to keep trying while another process holds the package manager's lock.
	LockWait time.Duration
	// Timeout, if not zero, ends a run that takes longer.
	Timeout time.Duration
	// Env holds further NAME=value entries.
	Env []string
	// Log, if set, is told of waits.
	Log *slog.Logger
}

// Result is what a run of the package manager left. Its failure is a Code other than zero, not an error.
type Result struct {
	Stdout, Stderr string
	Code, PID      int
}

const lockRetryInterval = time.Second

// invocation is one run of a tool.
type invocation struct {
	argv, env []string
	stdin     string
	// changes marks a run that may execute packages' scripts.
	changes bool
	// lockedOut reports whether the tool gave up, before doing anything, on a lock.
	lockedOut func(Result) bool
}

func (o Options) run(ctx context.Context, in invocation) (Result, error) {
	deadline := time.Now().Add(o.LockWait)
	for attempt := 0; ; attempt++ {
		result, err := o.runOnce(ctx, in)
		if err != nil || result.Code == 0 || !in.lockedOut(result) {
			return result, err
		}
		if !time.Now().Before(deadline) {
			result.Stderr = strings.TrimSpace(fmt.Sprintf("%s\nGave up after waiting %s for the lock.", result.Stderr, o.LockWait))
			return result, nil
		}
		if attempt == 0 && o.Log != nil {
			o.Log.Warn("Waiting for another process to release the package manager's lock", "limit", o.LockWait)
		}
		if err := poll.Pause(ctx, lockRetryInterval); err != nil {
			return result, err
		}
	}
}

func (o Options) runOnce(ctx context.Context, in invocation) (Result, error) {
	cmd := host.Command{
		Argv:    in.argv,
		Env:     slices.Concat([]string{"LC_ALL=C", "LANGUAGE=C", "PATH=" + fullPath()}, in.env, o.Env),
		Stdin:   strings.NewReader(in.stdin),
		Timeout: o.Timeout,
		Dir:     "/",
	}
	if in.changes {
		if err := ctx.Err(); err != nil {
			return Result{}, err
		}
		ctx = context.WithoutCancel(ctx) // a transaction that is cut short leaves a broken system
		if o.Scope && service.SystemdBooted() && os.Geteuid() == 0 {
			cmd.Argv = append([]string{"systemd-run", "--scope", "--quiet", "--"}, cmd.Argv...)
		}
	}
	out, err := host.Run(ctx, cmd)
	if err != nil {
		err = fmt.Errorf("running %s: %w", in.argv[0], err)
	}
	return Result{strings.TrimRight(out.Stdout, " \r\n"), strings.TrimRight(out.Stderr, " \r\n"), out.Code, out.PID}, err
}

// fullPath has the sbin folders, without which dpkg refuses to work and which cron's PATH lacks.
func fullPath() string {
	dirs := filepath.SplitList(os.Getenv("PATH"))
	for _, dir := range host.SystemPath() {
		if !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	return strings.Join(dirs, string(os.PathListSeparator))
}

// stamp sums up the state of files, whether they exist or not.
func stamp(paths ...string) string {
	var sum strings.Builder
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			fmt.Fprintln(&sum, path, info.Size(), info.ModTime().UnixNano())
		}
	}
	return sum.String()
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
