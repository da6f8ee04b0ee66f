package yummod

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"pinch/internal/module"
	"pinch/internal/pkgjob"
	"pinch/internal/pkgspec"
	"pinch/internal/value"
	"pinch/pkgmgr"
)

// upgradeChoice holds the first arguments of upgrade and update.
type upgradeChoice struct {
	Name       string      `salt:"name,default=None"`
	Pkgs       value.Value `salt:"pkgs,default=None"`
	Refresh    value.Value `salt:"refresh,default=True"`
	SkipVerify bool        `salt:"skip_verify,default=False"`
	Normalize  bool        `salt:"normalize,default=True"`
	Minimal    bool        `salt:"minimal,default=False"`
}

type upgradeArgs struct {
	upgradeChoice
	Obsoletes bool        `salt:"obsoletes,default=True"`
	DiffAttr  value.Value `salt:"diff_attr,default=None"`
	Kwargs    *value.Dict `salt:"**kwargs"`
	repoKeywords
}

// upgrade upgrades all packages, or those in name or pkgs, and returns the old and new version of all that changed.
// Further keywords become dnf's options, as in security=True or exclude='kernel*'.
func upgrade(ctx context.Context, env *module.Env, a upgradeArgs) (value.Value, error) {
	var normalize pkgspec.Normalizer
	if a.Normalize {
		normalize = normalizer(env)
	}
	targets, err := pkgjob.Request{Name: a.Name, Pkgs: a.Pkgs}.Targets(normalize)
	if err == nil {
		err = a.expireIf(ctx, env, a.Refresh)
	}
	if err != nil {
		return nil, err
	}
	before, err := listing(ctx, env, a.DiffAttr)
	if err != nil {
		return nil, err
	}
	result, runErr := newDNF(ctx, env).Run(ctx, append(a.command(), targets.Names()...)...)
	pkgjob.Forget(env)
	after, err := listing(ctx, env, a.DiffAttr)
	changes := pkgjob.Changes(before, after)
	return changes, cmp.Or(runErr, err, pkgjob.UpgradeFailure(result, changes))
}

func (a upgradeArgs) command() []string {
	verb := "upgrade"
	if !a.Obsoletes && program() == "yum" {
		verb = "update"
	}
	if a.Minimal {
		verb += "-minimal"
	}
	args := slices.Concat([]string{"--quiet", "-y"}, a.flags(), flagIf(a.SkipVerify, "--nogpgcheck"),
		flagIf(!a.Obsoletes && program() != "yum", "--setopt=obsoletes=False"), []string{verb})
	for option, setting := range a.Kwargs.Fields() {
		if text, isText := setting.(value.Str); strings.HasPrefix(option, "__") {
			continue
		} else if option == "exclude" && value.Truth(setting) { // to skip a list would upgrade what it names
			args = append(args, "--exclude="+strings.Join(value.Strings(setting), ","))
		} else if isText {
			args = append(args, "--"+option+"="+string(text))
		} else if setting == value.True {
			args = append(args, "--"+option)
		}
	}
	return args
}

type updateArgs struct {
	upgradeChoice
	Obsoletes bool        `salt:"obsoletes,default=False"`
	Kwargs    *value.Dict `salt:"**kwargs"`
	DiffAttr  value.Value `salt:"diff_attr,default=None"`
	repoKeywords
}

// update is upgrade, except that by default it does not replace obsolete packages.
func update(ctx context.Context, env *module.Env, a updateArgs) (value.Value, error) {
	return upgrade(ctx, env, upgradeArgs{a.upgradeChoice, a.Obsoletes, a.DiffAttr, a.Kwargs, a.repoKeywords})
}

type removeArgs struct {
	Name    string         `salt:"name,default=None"`
	Pkgs    value.Value    `salt:"pkgs,default=None"`
	_       module.Ignored `salt:"**kwargs"`
	Version string         `salt:"version,default=None"`
}

// remove removes packages, whose names may have wildcards, or only the given versions of them.
func remove(ctx context.Context, env *module.Env, a removeArgs) (value.Value, error) {
	targets, targetErr := pkgjob.Request{Name: a.Name, Version: a.Version, Pkgs: a.Pkgs}.Targets(normalizer(env))
	before, err := inventory(ctx, env)
	if err := cmp.Or(targetErr, err); err != nil {
		return nil, err
	}
	var specs []string
	matcher := pkgspec.Matcher{Compare: pkgmgr.CompareRPM}
	for _, t := range targets {
		for _, name := range before.Matching(t.Name) {
			for _, version := range before[name] {
				if matcher.Any([]string{version}, t.Version) {
					specs = append(specs, spec(pkgspec.Target{Name: name, Version: version}))
				}
			}
		}
	}
	if len(specs) == 0 {
		return value.NewDict(), nil
	}
	problems := pkgjob.Complaints(newDNF(ctx, env).Run(ctx, append([]string{"-y", "remove"}, specs...)...))
	pkgjob.Forget(env)
	after, err := inventory(ctx, env)
	changes := pkgjob.Changes(before.Dict(false), after.Dict(false))
	return changes, cmp.Or(err, pkgjob.Failure("Error occurred removing package(s)", problems, changes))
}
