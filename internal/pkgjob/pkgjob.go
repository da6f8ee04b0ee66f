// Package pkgjob is what the pkg modules for apt and dnf, and the pkg states, have in common within a job.
package pkgjob

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/nested"
	"pinch/internal/source"
	"pinch/internal/value"
	"pinch/pkgmgr"
)

const defaultLockWait = 15 * time.Minute

// Options returns how this minion runs its package manager.
func Options(ctx context.Context, env *module.Env) pkgmgr.Options {
	opts := pkgmgr.Options{Scope: true, LockWait: defaultLockWait, Log: env.Log}
	if scope, err := env.Call(ctx, "config.get", "systemd.scope", true); err == nil {
		opts.Scope = value.Truth(scope)
	}
	if !value.IsNone(env.Config.Get("pkg_lock_timeout")) {
		opts.LockWait = env.Config.Seconds("pkg_lock_timeout")
	}
	return opts
}

// Environment reads an env argument: a dict, or a list of dicts with one key.
func Environment(arg value.Value) []string {
	variables, ok := arg.(*value.Dict)
	if !ok {
		variables, _ = nested.RepackDictlist(arg)
	}
	var entries []string
	for name, content := range variables.All() {
		entries = append(entries, value.String(name)+"="+value.String(content))
	}
	return entries
}

type refreshKey struct{}

// WantRefresh notes that the package lists should be fetched before this run's next installation.
func WantRefresh(env *module.Env) { env.Memo.Store(refreshKey{}, true) }

// Refreshed notes that the package lists have been fetched.
func Refreshed(env *module.Env) { env.Memo.Forget(refreshKey{}) }

// NeedsRefresh settles a state's refresh argument: unless that decides, the first installation of a run refreshes.
func NeedsRefresh(env *module.Env, refresh value.Value) bool {
	_, wanted := env.Memo.Load(refreshKey{})
	return value.IsTrue(refresh) || (wanted && refresh != value.False)
}

// LocalFile returns the path of a package or key file, which it fetches first if it is given by URL.
func LocalFile(ctx context.Context, env *module.Env, location, saltenv string) (string, error) {
	if !strings.Contains(location, "://") {
		if _, err := os.Stat(location); err != nil || !filepath.IsAbs(location) {
			return "", module.Errorf("%s does not exist on minion", location)
		}
		return location, nil
	}
	path, err := env.Call(ctx, "cp.cache_file", location, saltenv)
	if err == nil && !value.Truth(path) {
		err = module.Errorf("Unable to retrieve %s from saltenv '%s'", source.Redact(location), saltenv)
	}
	return value.String(path), err
}

// Failure is the error of a change that went wrong, perhaps after changing something. It is nil without complaints.
func Failure(message string, complaints []string, changes *value.Dict) error {
	if len(complaints) == 0 {
		return nil
	}
	return module.ErrorWithInfo(message, value.DictOf("errors", complaints, "changes", changes))
}

// UpgradeFailure is Failure in the form that upgrades have.
func UpgradeFailure(result pkgmgr.Result, changes *value.Dict) error {
	if result.Code == 0 {
		return nil
	}
	run := value.DictOf("pid", result.PID, "retcode", result.Code, "stdout", result.Stdout, "stderr", result.Stderr)
	return module.ErrorWithInfo("Problem encountered upgrading packages", value.DictOf("changes", changes, "result", run))
}

// Complaints returns what a failed run has to say, or nothing.
func Complaints(result pkgmgr.Result, err error) []string {
	switch {
	case err != nil:
		return []string{err.Error()}
	case result.Code != 0:
		return []string{cmp.Or(result.Stderr, result.Stdout, fmt.Sprintf("exit code %d", result.Code))}
	}
	return nil
}

// OneOrAll returns the only value of answers, or else all of them: Salt's return for one or more names.
func OneOrAll(answers *value.Dict) value.Value {
	switch answers.Len() {
	case 0:
		return value.Str("")
	case 1:
		only, _ := answers.Lookup(answers.Keys()[0])
		return only
	}
	return answers
}

// Query returns the output of a tool whose exit code tells nothing more, such as one asked about a missing package.
func Query(ctx context.Context, argv ...string) (string, error) {
	out, err := host.Tool(ctx, argv...)
	if _, failed := errors.AsType[*host.ExitError](err); failed {
		err = nil
	}
	return strings.TrimRight(out, "\n"), err
}

// Lines splits a tool's output. No output has no lines.
func Lines(out string) []string {
	return strings.FieldsFunc(out, func(r rune) bool { return r == '\n' })
}

// Split reads an argument that is a list, or text with commas.
func Split(arg value.Value) []string {
	text, ok := arg.(value.Str)
	if !ok {
		return value.Strings(arg)
	}
	var parts []string
	for part := range strings.SplitSeq(string(text), ",") {
		if part = strings.TrimSpace(part); part != "" {
			parts = append(parts, part)
		}
	}
	return parts
}
