package aptmod

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"pinch/internal/module"
	"pinch/internal/pkgjob"
	"pinch/internal/pkgspec"
	"pinch/internal/value"
	"pinch/pkgmgr"
)

// getKeywords are the keywords that install and upgrade share.
type getKeywords struct {
	ForceYes     bool `salt:"force_yes,default=False"`
	ForceConfNew bool `salt:"force_conf_new,default=False"`
	freshness
}

func (k getKeywords) flags(skipVerify, downloadOnly bool) []string {
	flags := []string{"-q", "-y", "-o", "DPkg::Options::=--force-confold", "-o", "DPkg::Options::=--force-confdef"}
	if k.ForceConfNew {
		flags = []string{"-q", "-y", "-o", "DPkg::Options::=--force-confnew"}
	}
	return slices.Concat(flags, flagIf(k.ForceYes, "--force-yes"), flagIf(skipVerify, "--allow-unauthenticated"), flagIf(downloadOnly, "--download-only"))
}

func flagIf(on bool, flag ...string) []string {
	if !on {
		return nil
	}
	return flag
}

type installArgs struct {
	Name         string         `salt:"name,default=None"`
	Refresh      value.Value    `salt:"refresh,default=False"`
	FromRepo     string         `salt:"fromrepo,default=None"`
	SkipVerify   bool           `salt:"skip_verify,default=False"`
	Debconf      string         `salt:"debconf,default=None"`
	Pkgs         value.Value    `salt:"pkgs,default=None"`
	Sources      value.Value    `salt:"sources,default=None"`
	Reinstall    bool           `salt:"reinstall,default=False"`
	DownloadOnly bool           `salt:"downloadonly,default=False"`
	IgnoreEpoch  bool           `salt:"ignore_epoch,default=False"`
	Normalize    bool           `salt:"normalize,default=True"`
	_            module.Ignored `salt:"**kwargs"`
	Version      string         `salt:"version,default=None"`
	Repo         string         `salt:"repo,default=None"`
	Saltenv      string         `salt:"saltenv,default=base"`
	Recommends   *bool          `salt:"install_recommends,default=None"`
	OnlyUpgrade  bool           `salt:"only_upgrade,default=False"`
	Env          value.Value    `salt:"env,default=None"`
	Timeout      float64        `salt:"timeout,default=None"`
	getKeywords
}

// install installs packages from the repositories (name or pkgs) or from files (sources), and returns the old and
// new version of all that changed. A held package is changed too, and stays held.
func install(ctx context.Context, env *module.Env, a installArgs) (value.Value, error) {
	request := pkgjob.Request{Name: a.Name, Version: a.Version, Pkgs: a.Pkgs, Sources: a.Sources}
	targets, err := request.Targets(normalizer(env))
	if err != nil || len(targets) == 0 {
		return value.NewDict(), err
	}
	apt := newApt(ctx, env)
	apt.Env, apt.Timeout = pkgjob.Environment(a.Env), time.Duration(a.Timeout*float64(time.Second))
	if err := a.prepare(ctx, env, apt, targets); err != nil {
		return nil, err
	}
	before, err := inventory(ctx, env, isInstalled)
	if err != nil {
		return nil, err
	}
	targets, complaints := a.pinRanges(ctx, apt, targets)
	newer, older, again := a.sortOut(targets, before)
	err = withoutHolds(ctx, env, apt, targets, func() {
		complaints = slices.Concat(complaints, a.get(ctx, apt, newer), a.get(ctx, apt, older, "--allow-downgrades"), a.get(ctx, apt, again, "--reinstall"))
	})
	if err != nil {
		complaints = append(complaints, err.Error())
	}
	changes, err := changesSince(ctx, env, before, again.Names()...)
	return changes, cmp.Or(err, pkgjob.Failure("Problem encountered installing package(s)", complaints, changes))
}

// prepare answers debconf's questions, and fetches the package files and lists that are needed.
func (a installArgs) prepare(ctx context.Context, env *module.Env, apt pkgmgr.Apt, targets pkgspec.Targets) error {
	if a.Debconf != "" {
		if _, err := env.Call(ctx, "debconf.set_file", a.Debconf); err != nil {
			return err
		}
	}
	if value.IsTrue(a.Refresh) && !allAreCandidates(ctx, apt, targets) {
		if err := a.refreshIf(ctx, env, a.Refresh); err != nil {
			return err
		}
	}
	return pkgjob.Fetch(ctx, env, targets, a.Saltenv, inspector(ctx, env))
}

// allAreCandidates reports whether the present lists already offer exactly the versions that are asked for.
func allAreCandidates(ctx context.Context, apt pkgmgr.Apt, targets pkgspec.Targets) bool {
	if slices.ContainsFunc(targets, func(t pkgspec.Target) bool { return t.Version == "" }) {
		return false
	}
	candidates, err := apt.Candidates(ctx, "", targets.Names()...)
	return err == nil && !slices.ContainsFunc(targets, func(t pkgspec.Target) bool { return candidates[t.Name] != t.Version })
}

// pinRanges replaces each condition such as ">=1" by the newest version that meets it, since apt takes none.
func (a installArgs) pinRanges(ctx context.Context, apt pkgmgr.Apt, targets pkgspec.Targets) (pinned pkgspec.Targets, complaints []string) {
	matcher := pkgspec.Matcher{Compare: pkgmgr.CompareDeb, IgnoreEpoch: &a.IgnoreEpoch}
	for _, t := range targets {
		if !pkgspec.IsRange(t.Version) {
			t.Version = strings.TrimLeft(t.Version, "=")
			pinned = append(pinned, t)
			continue
		}
		known, err := knownVersions(ctx, apt, t.Name)
		bare, _ := splitArch(t.Name)
		if version, found := matcher.First(known[bare], t.Version); found {
			pinned = append(pinned, pkgspec.Target{Name: t.Name, Version: version})
		} else if err != nil {
			complaints = append(complaints, err.Error())
		} else {
			complaints = append(complaints, fmt.Sprintf("No version matching '%s%s' could be found (available: %s)",
				t.Name, t.Version, cmp.Or(strings.Join(known[bare], ", "), "None")))
		}
	}
	return pinned, complaints
}

// sortOut divides the targets by the permission that apt needs for them.
func (a installArgs) sortOut(targets pkgspec.Targets, installed pkgjob.Inventory) (newer, older, again pkgspec.Targets) {
	for _, t := range targets {
		current := installed.Joined(t.Name)
		order := pkgmgr.CompareDeb(cmp.Or(t.Version, current), current)
		switch {
		case current != "" && a.Reinstall && order == 0:
			again = append(again, t)
		case order < 0:
			older = append(older, t)
		default:
			newer = append(newer, t)
		}
	}
	return newer, older, again
}

func (a installArgs) get(ctx context.Context, apt pkgmgr.Apt, targets pkgspec.Targets, extra ...string) (complaints []string) {
	if len(targets) == 0 {
		return nil
	}
	release := cmp.Or(a.FromRepo, a.Repo)
	args := slices.Concat(a.flags(a.SkipVerify, a.DownloadOnly), extra,
		flagIf(a.Recommends != nil && *a.Recommends, "--install-recommends"),
		flagIf(a.Recommends != nil && !*a.Recommends, "--no-install-recommends"),
		flagIf(a.OnlyUpgrade, "--only-upgrade"),
		flagIf(release != "" && targets[0].Source == "", "-t", release),
		[]string{"install"})
	for _, t := range targets {
		args = append(args, cmp.Or(t.Source, t.String()))
	}
	return pkgjob.Complaints(apt.Get(ctx, args...))
}

// withoutHolds lifts the holds on the targets while change runs.
func withoutHolds(ctx context.Context, env *module.Env, apt pkgmgr.Apt, targets pkgspec.Targets, change func()) error {
	packages, err := pkgjob.Installed(ctx, env, apt)
	if err != nil {
		return err
	}
	var held []string
	for _, p := range packages {
		// A library that is installed for two architectures has no bare name.
		if name := p.Name + ":" + p.Arch; isHeld(p) && hasTarget(targets, normalizer(env)(name)) {
			held = append(held, name)
		}
	}
	if len(held) == 0 {
		change()
		return nil
	}
	if err := apt.Select(ctx, "install", held...); err != nil {
		return err
	}
	change()
	return apt.Select(context.WithoutCancel(ctx), "hold", held...)
}

// hasTarget also finds a package whose name has a version or a release attached, as in "a=1.0" or "a/stable".
func hasTarget(targets pkgspec.Targets, name string) bool {
	return slices.ContainsFunc(targets, func(t pkgspec.Target) bool {
		return t.Name == name || strings.HasPrefix(t.Name, name+"=") || strings.HasPrefix(t.Name, name+"/")
	})
}

func changesSince(ctx context.Context, env *module.Env, before pkgjob.Inventory, reinstalled ...string) (*value.Dict, error) {
	pkgjob.Forget(env)
	after, err := inventory(ctx, env, isInstalled)
	return pkgjob.Changes(before.Dict(false), after.Dict(false), reinstalled...), err
}

type upgradeArgs struct {
	Refresh         value.Value    `salt:"refresh,default=True"`
	DistUpgrade     bool           `salt:"dist_upgrade,default=False"`
	_               module.Ignored `salt:"**kwargs"`
	Name            string         `salt:"name,default=None"`
	Pkgs            value.Value    `salt:"pkgs,default=None"`
	SkipVerify      bool           `salt:"skip_verify,default=False"`
	DownloadOnly    bool           `salt:"downloadonly,default=False"`
	DownloadOnlyToo bool           `salt:"download_only,default=False"`
	AllowDowngrades bool           `salt:"allow_downgrades,default=False"`
	getKeywords
}

// upgrade upgrades all packages, or only those in name or pkgs, and returns the old and new version of all that
// changed. With dist_upgrade it may also add and remove packages.
func upgrade(ctx context.Context, env *module.Env, a upgradeArgs) (value.Value, error) {
	targets, err := pkgjob.Request{Name: a.Name, Pkgs: a.Pkgs}.Targets(normalizer(env))
	if err == nil {
		err = a.refreshIf(ctx, env, a.Refresh)
	}
	if err != nil {
		return nil, err
	}
	before, err := inventory(ctx, env, isInstalled)
	if err != nil {
		return nil, err
	}
	command := []string{"upgrade"}
	if len(targets) > 0 {
		held, err := inventory(ctx, env, isHeld)
		if err != nil {
			return nil, err
		}
		free := slices.DeleteFunc(targets.Names(), func(name string) bool { return held[name] != nil })
		command = append([]string{"--only-upgrade", "install"}, free...)
	} else if a.DistUpgrade {
		command = []string{"dist-upgrade"}
	}
	flags := append(a.flags(a.SkipVerify, a.DownloadOnly || a.DownloadOnlyToo), flagIf(a.AllowDowngrades, "--allow-downgrades")...)
	result, runErr := newApt(ctx, env).Get(ctx, append(flags, command...)...)
	changes, err := changesSince(ctx, env, before)
	return changes, cmp.Or(runErr, err, pkgjob.UpgradeFailure(result, changes))
}
