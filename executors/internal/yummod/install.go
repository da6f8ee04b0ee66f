package yummod

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"pinch/internal/module"
	"pinch/internal/pkgjob"
	"pinch/internal/pkgspec"
	"pinch/internal/rpmname"
	"pinch/internal/value"
	"pinch/pkgmgr"
)

type installArgs struct {
	Name         string             `salt:"name,default=None"`
	Refresh      value.Value        `salt:"refresh,default=False"`
	SkipVerify   bool               `salt:"skip_verify,default=False"`
	Pkgs         value.Value        `salt:"pkgs,default=None"`
	Sources      value.Value        `salt:"sources,default=None"`
	DownloadOnly bool               `salt:"downloadonly,default=False"`
	Reinstall    value.Value        `salt:"reinstall,default=False"`
	Normalize    module.Ignored     `salt:"normalize,default=True"`
	UpdateHolds  bool               `salt:"update_holds,default=False"`
	Saltenv      string             `salt:"saltenv,default=base"`
	IgnoreEpoch  bool               `salt:"ignore_epoch,default=False"`
	_            module.Ignored     `salt:"**kwargs"`
	Version      string             `salt:"version,default=None"`
	DiffAttr     value.Value        `salt:"diff_attr,default=None"`
	AdvisoryIDs  module.Unsupported `salt:"advisory_ids,default=None"`
	repoKeywords
}

// install installs packages from the repositories (name or pkgs) or from files (sources), and returns the old and
// new version of all that changed. A held package is changed only with update_holds.
func install(ctx context.Context, env *module.Env, a installArgs) (value.Value, error) {
	// An architecture stays in the name, since dnf may have the package for several.
	targets, err := pkgjob.Request{Name: a.Name, Version: a.Version, Pkgs: a.Pkgs, Sources: a.Sources}.Targets(nil)
	if err != nil || len(targets) == 0 {
		return value.NewDict(), err
	}
	if err := a.expireIf(ctx, env, a.Refresh); err != nil {
		return nil, err
	}
	if err := pkgjob.Fetch(ctx, env, targets, a.Saltenv, inspector(ctx, env)); err != nil {
		return nil, err
	}
	before, listErr := a.snapshot(ctx, env)
	installed, err := inventory(ctx, env)
	if err := cmp.Or(listErr, err); err != nil {
		return nil, err
	}

	var reinstalled []string
	problems := a.withoutLocks(ctx, env, targets, func(targets pkgspec.Targets) []string {
		targets, problems := a.pin(ctx, env, targets)
		byCommand := map[string]pkgspec.Targets{}
		for _, t := range targets {
			name := normalizer(env)(t.Name)
			command := a.commandFor(t, installed[name])
			byCommand[command] = append(byCommand[command], t)
			if command == "reinstall" {
				reinstalled = append(reinstalled, name)
			}
		}
		for _, command := range []string{"install", "downgrade", "reinstall"} {
			problems = append(problems, a.run(ctx, env, command, byCommand[command])...)
		}
		return problems
	})
	pkgjob.Forget(env)
	after, err := a.snapshot(ctx, env)
	changes := pkgjob.Changes(before, after, reinstalled...)
	message := "Error occurred installing package(s)"
	if len(reinstalled) > 0 {
		message = "Error occurred installing/reinstalling package(s)"
	}
	return changes, cmp.Or(err, pkgjob.Failure(message, problems, changes))
}

func (a installArgs) snapshot(ctx context.Context, env *module.Env) (*value.Dict, error) {
	if a.DownloadOnly {
		return downloaded(ctx, env), nil
	}
	return listing(ctx, env, a.DiffAttr)
}

// pin replaces each version with an operator or a wildcard by the newest that meets it.
func (a installArgs) pin(ctx context.Context, env *module.Env, targets pkgspec.Targets) (pinned pkgspec.Targets, problems []string) {
	var open pkgspec.Targets
	for _, t := range targets {
		if pkgspec.IsRange(t.Version) || strings.Contains(t.Version, "*") {
			open = append(open, t)
		} else {
			t.Version = strings.TrimLeft(t.Version, "=")
			pinned = append(pinned, t)
		}
	}
	if len(open) == 0 {
		return pinned, nil
	}
	packages, err := a.everyVersion(ctx, env, open.Names()...)
	if err != nil {
		return pinned, []string{err.Error()}
	}
	known, matcher := versionsByName(env, packages), pkgspec.Matcher{Compare: pkgmgr.CompareRPM}
	if a.IgnoreEpoch {
		matcher.IgnoreEpoch = &a.IgnoreEpoch
	}
	for _, t := range open {
		versions := known[normalizer(env)(t.Name)]
		if version, found := matcher.First(versions, t.Version); found {
			pinned = append(pinned, pkgspec.Target{Name: t.Name, Version: version})
		} else {
			problems = append(problems, noMatch(t, strings.Join(versions, ", ")))
		}
	}
	return pinned, problems
}

func noMatch(t pkgspec.Target, available string) string {
	if pkgspec.IsRange(t.Version) {
		return fmt.Sprintf("No version matching '%s%s' could be found (available: %s)", t.Name, t.Version, cmp.Or(available, "None"))
	}
	return fmt.Sprintf("No version matching '%s' found for package '%s' (available: %s)", t.Version, t.Name, cmp.Or(available, "none"))
}

// commandFor picks install, downgrade or reinstall for a target of which these versions are installed.
func (a installArgs) commandFor(t pkgspec.Target, installed []string) string {
	order := func(version string) int {
		if a.IgnoreEpoch || (t.Source == "" && !strings.Contains(t.Version, ":")) {
			return pkgmgr.CompareRPM(pkgspec.WithoutEpoch(t.Version), pkgspec.WithoutEpoch(version))
		}
		return pkgmgr.CompareRPM(t.Version, version)
	}
	switch {
	case len(installed) == 0:
		return "install"
	case value.IsTrue(a.Reinstall) && slices.ContainsFunc(installed, func(v string) bool { return t.Version == "" || order(v) == 0 }):
		return "reinstall"
	case t.Version == "" || order(installed[0]) >= 0 || t.Name == "kernel" || t.Name == "kernel-devel":
		return "install" // kernels are installed side by side
	}
	return "downgrade"
}

func (a installArgs) run(ctx context.Context, env *module.Env, command string, targets pkgspec.Targets) []string {
	if len(targets) == 0 {
		return nil
	}
	args := slices.Concat([]string{"-y"}, a.flags(), flagIf(a.SkipVerify, "--nogpgcheck"), []string{command},
		flagIf(command == "install" && program() != "yum", "--best", "--allowerasing"), flagIf(a.DownloadOnly, "--downloadonly"))
	for _, t := range targets {
		args = append(args, cmp.Or(t.Source, spec(t)))
	}
	return complaints(newDNF(ctx, env).Run(ctx, args...))
}

// spec is a target as dnf takes it: name-version.arch.
func spec(t pkgspec.Target) string {
	if t.Version == "" {
		return t.Name
	}
	name, arch := rpmname.Split(t.Name)
	return strings.TrimSuffix(name+"-"+pkgspec.WithoutEpoch(t.Version)+"."+arch, ".")
}

// withoutLocks calls change with the targets that may be changed. With update_holds that is all of them: their
// locks are lifted meanwhile, and then put on the new versions.
func (a installArgs) withoutLocks(ctx context.Context, env *module.Env, targets pkgspec.Targets, change func(pkgspec.Targets) []string) []string {
	locks, _ := currentLocks(ctx, env) // without the plugin there are none, and any other trouble will show in the change
	isLocked := func(name string) bool { return len(locks.on(normalizer(env)(name))) > 0 }
	var held []string
	for _, t := range targets {
		if isLocked(t.Name) {
			held = append(held, normalizer(env)(t.Name)) // a lock names no architecture
		}
	}
	switch {
	case len(held) == 0:
		return change(targets)
	case !a.UpdateHolds:
		return append(change(slices.DeleteFunc(targets, func(t pkgspec.Target) bool { return isLocked(t.Name) })),
			"The following package(s) could not be updated because they are being held: "+strings.Join(held, ", ")+
				". Set 'update_holds' to True to temporarily unhold these packages so that they can be updated.")
	}
	if err := versionlock(ctx, env, "delete", locks.toDelete(held...)...); err != nil {
		return []string{err.Error()}
	}
	problems := change(targets)
	if err := versionlock(context.WithoutCancel(ctx), env, "add", held...); err != nil {
		problems = append(problems, err.Error())
	}
	return problems
}
