package yummod

import (
	"context"
	"slices"
	"strings"

	"pinch/internal/module"
	"pinch/internal/pkgjob"
	"pinch/internal/value"
	"pinch/pkgmgr"
)

type refreshArgs struct {
	_           module.Ignored `salt:"**kwargs"`
	CheckUpdate bool           `salt:"check_update,default=True"`
	repoKeywords
}

// refreshDB fetches the repositories' metadata. It returns True if there are updates, None if there are none and
// False if it failed.
func refreshDB(ctx context.Context, env *module.Env, a refreshArgs) (value.Value, error) {
	if err := a.expireIf(ctx, env, value.True); err != nil || !a.CheckUpdate {
		return value.True, err
	}
	const updatesPending = 100
	result, err := newDNF(ctx, env).Query(ctx, append(a.flags(), "--quiet", "--assumeyes", "check-update")...)
	switch result.Code {
	case 0:
		return value.None, err
	case updatesPending:
		return value.True, err
	}
	env.Log.Error("Cannot refresh the package lists", "error", result.Stderr)
	return value.False, err
}

// expireIf makes dnf's next run fetch the metadata again, which saves the run that refresh_db would take.
func (k repoKeywords) expireIf(ctx context.Context, env *module.Env, wanted value.Value) error {
	if !value.IsTrue(wanted) {
		return nil
	}
	pkgjob.Refreshed(env)
	_, err := newDNF(ctx, env).Query(ctx, append(k.flags(), "--quiet", "--assumeyes", "clean", "expire-cache")...)
	return err
}

// list runs the list command on one of its sets, "available" or "upgrades", or on all for "".
func (k repoKeywords) list(ctx context.Context, env *module.Env, set string, args ...string) ([]pkgmgr.Package, error) {
	flags := append(k.flags(), "--assumeyes") // a signed repository may ask to import its key
	switch {
	case set == "":
	case program() == "yum":
		flags = append(flags, strings.Replace(set, "upgrades", "updates", 1))
	default:
		flags = append(flags, "--"+set)
	}
	return newDNF(ctx, env).List(ctx, append(flags, args...)...)
}

type latestArgs struct {
	Names   []value.Value  `salt:"*names"`
	_       module.Ignored `salt:"**kwargs"`
	Refresh value.Value    `salt:"refresh,default=True"`
	repoKeywords
}

// latestVersion returns the newest version in the repositories, or "" if that is installed or there is none.
// For several names it returns a dict.
func latestVersion(ctx context.Context, env *module.Env, a latestArgs) (value.Value, error) {
	names := texts(a.Names)
	if len(names) == 0 {
		return value.Str(""), nil
	}
	if err := pkgjob.CheckNames(names...); err != nil {
		return nil, err
	}
	if err := a.expireIf(ctx, env, a.Refresh); err != nil {
		return nil, err
	}
	installed, err := inventory(ctx, env)
	if err != nil {
		return nil, err
	}
	available, err := a.list(ctx, env, "available", names...)
	latest := value.NewDict()
	for _, name := range names {
		latest.Set(name, "")
		normal := normalizer(env)(name)
		i := slices.IndexFunc(available, func(p pkgmgr.Package) bool { return nameOf(env, p) == normal })
		if i >= 0 && !slices.ContainsFunc(installed[normal], func(v string) bool { return pkgmgr.CompareRPM(v, available[i].Version) >= 0 }) {
			latest.Set(name, available[i].Version)
		}
	}
	return pkgjob.OneOrAll(latest), err
}

type upgradeAvailableArgs struct {
	Name   string      `salt:"name"`
	Kwargs *value.Dict `salt:"**kwargs"`
}

// upgradeAvailable reports whether a newer version of a package can be installed.
func upgradeAvailable(ctx context.Context, env *module.Env, a upgradeAvailableArgs) (value.Value, error) {
	latest, err := env.Call(ctx, "pkg.latest_version", a.Name, module.Kwargs{Dict: a.Kwargs})
	return value.Bool(value.Truth(latest)), err
}

type listUpgradesArgs struct {
	Refresh value.Value    `salt:"refresh,default=True"`
	_       module.Ignored `salt:"**kwargs"`
	repoKeywords
}

// listUpgrades maps each package that has an upgrade to its new version.
func listUpgrades(ctx context.Context, env *module.Env, a listUpgradesArgs) (value.Value, error) {
	if err := a.expireIf(ctx, env, a.Refresh); err != nil {
		return nil, err
	}
	packages, err := a.list(ctx, env, "upgrades")
	upgrades := map[string]string{}
	for _, p := range slices.Backward(packages) {
		upgrades[nameOf(env, p)] = p.Version
	}
	return value.Of(upgrades), err
}

type listRepoPkgsArgs struct {
	Names     []value.Value  `salt:"*args"`
	_         module.Ignored `salt:"**kwargs"`
	ByRepo    bool           `salt:"byrepo,default=False"`
	CacheOnly bool           `salt:"cacheonly,default=False"`
	repoKeywords
}

// listRepoPkgs lists the versions that the repositories have of the named packages, or of all, the newest first.
// With byrepo it does so for each repository.
func listRepoPkgs(ctx context.Context, env *module.Env, a listRepoPkgsArgs) (value.Value, error) {
	if err := pkgjob.CheckNames(texts(a.Names)...); err != nil {
		return nil, err
	}
	packages, err := a.everyVersion(ctx, env, append(flagIf(a.CacheOnly, "--cacheonly"), texts(a.Names)...)...)
	if !a.ByRepo {
		return value.Of(versionsByName(env, packages)), err
	}
	inRepo := map[string][]pkgmgr.Package{}
	for _, p := range packages {
		inRepo[p.Repo] = append(inRepo[p.Repo], p)
	}
	byRepo := map[string]map[string][]string{}
	for repo, its := range inRepo {
		byRepo[repo] = versionsByName(env, its)
	}
	return value.Of(byRepo), err
}

// everyVersion leaves out what was installed from no repository.
func (k repoKeywords) everyVersion(ctx context.Context, env *module.Env, args ...string) ([]pkgmgr.Package, error) {
	packages, err := k.list(ctx, env, "", append([]string{"--showduplicates"}, args...)...)
	return slices.DeleteFunc(packages, func(p pkgmgr.Package) bool {
		return slices.Contains([]string{"System", "@System", "@commandline", "commandline", "installed"}, p.Repo)
	}), err
}

func versionsByName(env *module.Env, packages []pkgmgr.Package) map[string][]string {
	versions := map[string][]string{}
	for _, p := range packages {
		if name := nameOf(env, p); !slices.Contains(versions[name], p.Version) {
			versions[name] = append(versions[name], p.Version)
		}
	}
	return versions
}
