package pkgjob

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"

	"pinch/internal/module"
	"pinch/internal/pkgspec"
	"pinch/internal/value"
	"pinch/pkgmgr"
)

// Request holds the arguments by which a call names packages.
type Request struct {
	Name, Version string
	Pkgs, Sources value.Value
}

// Targets returns the packages that are asked for.
func (r Request) Targets(normalize pkgspec.Normalizer) (targets pkgspec.Targets, err error) {
	switch {
	case value.Truth(r.Pkgs) && value.Truth(r.Sources):
		return nil, module.Invalidf(`Only one of "pkgs" and "sources" can be used.`)
	case value.Truth(r.Pkgs):
		targets, err = pkgspec.FromPkgs(r.Pkgs, normalize)
	case value.Truth(r.Sources):
		targets = pkgspec.FromSources(r.Sources, normalize)
	default:
		targets = pkgspec.FromName(r.Name, r.Version, normalize)
		return targets, CheckNames(targets.Names()...)
	}
	if err == nil && len(targets) == 0 {
		err = module.Invalidf("pkgs must be a list of names or of name: version, and sources a list of name: source")
	}
	return targets, cmp.Or(err, CheckNames(targets.Names()...))
}

// CheckNames refuses a name that the package manager would read as an option, or as more than one line.
// Not every release of dnf heeds "--".
func CheckNames(names ...string) error {
	for _, name := range names {
		if strings.HasPrefix(name, "-") || strings.Contains(name, "\n") {
			return module.Invalidf("%s cannot be the name of a package", value.Repr(value.Str(name)))
		}
	}
	return nil
}

// Fetch makes the Source of each target that has one a local file, and takes Name and Version from that file.
func Fetch(ctx context.Context, env *module.Env, targets pkgspec.Targets, saltenv string, inspect func(path string) (pkgmgr.Package, error)) error {
	for i, t := range targets {
		if t.Source == "" {
			continue
		}
		if !strings.Contains(t.Source, "://") && !filepath.IsAbs(t.Source) {
			return module.Invalidf("Path %s for package %s is either not absolute or an invalid protocol", t.Source, t.Name)
		}
		path, err := LocalFile(ctx, env, t.Source, saltenv)
		if err != nil {
			return err
		}
		p, err := inspect(path)
		if err != nil {
			return err
		}
		targets[i] = pkgspec.Target{Name: p.Name, Version: p.Version, Source: path}
	}
	return nil
}

// HoldArgs are the first arguments of hold and unhold.
type HoldArgs struct {
	Name    string      `salt:"name,default=None"`
	Pkgs    value.Value `salt:"pkgs,default=None"`
	Sources value.Value `salt:"sources,default=None"`
}

// Each calls decide for each package that is named, and collects the results as hold and unhold return them.
func (a HoldArgs) Each(decide func(name string) module.Result) (value.Value, error) {
	list := a.Pkgs
	switch {
	case value.Truth(a.Pkgs) && value.Truth(a.Sources):
		return nil, module.Invalidf("Only one of pkgs or sources can be specified.")
	case value.Truth(a.Sources):
		list = a.Sources
	case value.Truth(a.Pkgs):
	case a.Name == "":
		return nil, module.Invalidf("One of name, pkgs, or sources must be specified.")
	default:
		list = value.Str(a.Name)
	}
	var names value.Tuple
	for _, item := range value.Listify(list) {
		if withDetail, ok := item.(*value.Dict); ok {
			names = append(names, withDetail.Keys()...)
		} else {
			names = append(names, item)
		}
	}
	if err := CheckNames(value.Strings(names)...); err != nil {
		return nil, err
	}
	results := value.NewDict()
	for _, name := range names {
		results.Set(value.String(name), decide(value.String(name)).With("name", name).Dict())
	}
	return results, nil
}

// IsDryRun reports whether hold and unhold, which look at the test flag themselves, must change nothing.
func IsDryRun(env *module.Env) bool { return env.Test || (env.Low == nil && env.Config.Bool("test")) }

// CompareArgs are the arguments of version_cmp.
type CompareArgs struct {
	Pkg1        string         `salt:"pkg1"`
	Pkg2        string         `salt:"pkg2"`
	IgnoreEpoch bool           `salt:"ignore_epoch,default=False"`
	_           module.Ignored `salt:"**kwargs"`
}

// Order is the return of version_cmp.
func (a CompareArgs) Order(compare func(a, b string) int) value.Value {
	if a.IgnoreEpoch {
		a.Pkg1, a.Pkg2 = pkgspec.WithoutEpoch(a.Pkg1), pkgspec.WithoutEpoch(a.Pkg2)
	}
	return value.Int(compare(a.Pkg1, a.Pkg2))
}

// IsFamily reports whether the host's package manager is the one of an OS family, or providers names its module.
func IsFamily(env *module.Env, family, provider string) bool {
	if chosen := env.Config.Dict().GetDict("providers").GetStr("pkg"); chosen != "" {
		return chosen == provider
	}
	return env.Grains.GetStr("os_family") == family
}
