//go:build windows

// Package winpkgmod is the pkg module on Windows: installers that winrepo definitions describe, and the software
// that the registry lists.
package winpkgmod

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strconv"
	"strings"

	"pinch/internal/glob"
	"pinch/internal/module"
	"pinch/internal/pkgjob"
	"pinch/internal/pkgspec"
	"pinch/internal/value"
)

// Funcs lists the functions of the module.
func Funcs() []module.Func {
	return []module.Func{
		module.Def("compare_versions", compareVersions),
		module.Def("genrepo", genrepo),
		module.Def("get_package_info", getPackageInfo),
		module.Def("get_repo_data", getRepoData),
		module.Def("install", install),
		module.Def("latest_version", latestVersion),
		module.Def("list_available", listAvailable),
		module.Def("list_pkgs", listPkgs),
		module.Def("list_repo_pkgs", listRepoPkgs),
		module.Def("list_upgrades", listUpgrades),
		module.Def("normalize_name", normalizeName),
		module.Def("purge", remove),
		module.Def("refresh_db", refreshDB),
		module.Def("remove", remove),
		module.Def("upgrade", upgrade),
		module.Def("upgrade_available", upgradeAvailable),
		module.Def("version", version),
	}
}

type listArgs struct {
	AsLists      value.Value    `salt:"versions_as_list,default=False"`
	Components   bool           `salt:"include_components,default=True"`
	Updates      bool           `salt:"include_updates,default=True"`
	_            module.Ignored `salt:"**kwargs"`
	Saltenv      string         `salt:"saltenv,default=None"`
	Refresh      value.Value    `salt:"refresh,default=False"`
	Removed      value.Value    `salt:"removed,default=False"`
	PurgeDesired value.Value    `salt:"purge_desired,default=False"`
}

// listPkgs maps the installed software to its versions. What a definition's full_name matches has that package's name.
func listPkgs(ctx context.Context, env *module.Env, a listArgs) (value.Value, error) {
	if value.IsTrue(a.Removed) || value.IsTrue(a.PurgeDesired) {
		return value.NewDict(), nil
	}
	db, err := repoOf(env, a.Saltenv).open(ctx, value.IsTrue(a.Refresh))
	if err != nil {
		return nil, err
	}
	return db.name(registered(filter{components: a.Components, updates: a.Updates})).Dict(value.IsTrue(a.AsLists)), nil
}

type versionArgs struct {
	Names   []value.Value  `salt:"*names"`
	_       module.Ignored `salt:"**kwargs"`
	Saltenv string         `salt:"saltenv,default=None"`
	Refresh value.Value    `salt:"refresh,default=False"`
}

// version returns the installed version of a package, or "". For several names it returns a dict.
func version(ctx context.Context, env *module.Env, a versionArgs) (value.Value, error) {
	db, err := repoOf(env, a.Saltenv).open(ctx, value.IsTrue(a.Refresh))
	if err != nil || len(a.Names) == 0 {
		return value.NewDict(), err
	}
	installed := db.installed()
	return answerEach(a.Names, installed.Joined), nil
}

func answerEach(names []value.Value, answer func(name string) string) value.Value {
	answers := value.NewDict()
	for _, name := range value.Strings(value.Tuple(names)) {
		answers.Set(name, answer(name))
	}
	return pkgjob.OneOrAll(answers)
}

type latestArgs struct {
	Names   []value.Value  `salt:"*names"`
	_       module.Ignored `salt:"**kwargs"`
	Saltenv string         `salt:"saltenv,default=None"`
	Refresh value.Value    `salt:"refresh,default=True"`
}

// latestVersion returns the newest defined version of a package, or "" if none is newer than the installed one.
// For several names it returns a dict.
func latestVersion(ctx context.Context, env *module.Env, a latestArgs) (value.Value, error) {
	db, err := repoOf(env, a.Saltenv).open(ctx, value.IsTrue(a.Refresh))
	if err != nil {
		return nil, err
	}
	installed := db.installed()
	return answerEach(a.Names, func(name string) string { return db.upgradeOf(name, installed[name]) }), nil
}

// upgradeOf returns the newest defined version, if it is newer than all that are installed.
func (db database) upgradeOf(name string, installed []string) string {
	newest := db.newest(name)
	if slices.ContainsFunc(installed, func(version string) bool { return order(newest, version) <= 0 }) {
		return ""
	}
	return newest
}

type upgradeAvailableArgs struct {
	Name    value.Value    `salt:"name"`
	_       module.Ignored `salt:"**kwargs"`
	Saltenv string         `salt:"saltenv,default=None"`
	Refresh value.Value    `salt:"refresh,default=True"`
}

// upgradeAvailable reports whether a version of a package is defined that is newer than the installed one.
func upgradeAvailable(ctx context.Context, env *module.Env, a upgradeAvailableArgs) (value.Value, error) {
	newer, err := latestVersion(ctx, env, latestArgs{Names: []value.Value{a.Name}, Saltenv: a.Saltenv, Refresh: a.Refresh})
	return value.Bool(value.Truth(newer)), err
}

type upgradesArgs struct {
	Refresh value.Value    `salt:"refresh,default=True"`
	_       module.Ignored `salt:"**kwargs"`
	Saltenv string         `salt:"saltenv,default=None"`
}

// listUpgrades maps each installed package that has a newer definition to that version.
func listUpgrades(ctx context.Context, env *module.Env, a upgradesArgs) (value.Value, error) {
	db, err := repoOf(env, a.Saltenv).open(ctx, value.IsTrue(a.Refresh))
	if err != nil {
		return nil, err
	}
	upgrades, installed := value.NewDict(), db.installed()
	for _, name := range installed.Names() {
		if newer := db.upgradeOf(name, installed[name]); newer != "" {
			upgrades.Set(name, newer)
		}
	}
	return upgrades, nil
}

type upgradeArgs struct {
	_ module.Ignored `salt:"**kwargs"`
}

// upgrade changes nothing on Windows, as in Salt, so that an upgrade of a mixed fleet leaves these hosts alone.
// Use pkg.install or pkg.latest.
func upgrade(_ context.Context, env *module.Env, _ upgradeArgs) (value.Value, error) {
	env.Log.Warn("pkg.upgrade does nothing on Windows: use pkg.install or pkg.latest")
	return value.NewDict(), nil
}

type availableArgs struct {
	Names      []value.Value  `salt:"*names"`
	_          module.Ignored `salt:"**kwargs"`
	Saltenv    string         `salt:"saltenv,default=None"`
	Refresh    value.Value    `salt:"refresh,default=False"`
	AlwaysDict value.Value    `salt:"return_dict_always,default=False"`
	Reverse    value.Value    `salt:"reverse_sort,default=False"`
}

// listAvailable returns the defined versions of a package, oldest first. For several names it returns a dict.
func listAvailable(ctx context.Context, env *module.Env, a availableArgs) (value.Value, error) {
	db, err := repoOf(env, a.Saltenv).open(ctx, value.IsTrue(a.Refresh))
	if err != nil {
		return nil, err
	}
	all := value.NewDict()
	for _, name := range value.Strings(value.Tuple(a.Names)) {
		if versions := db.versions(name); len(versions) > 0 {
			if value.IsTrue(a.Reverse) {
				slices.Reverse(versions)
			}
			all.Set(name, versions)
		}
	}
	if len(a.Names) == 0 || len(a.Names) == 1 && !value.IsTrue(a.AlwaysDict) {
		return pkgjob.OneOrAll(all), nil
	}
	return all, nil
}

type repoPkgsArgs struct {
	Patterns []value.Value  `salt:"*args"`
	Saltenv  string         `salt:"saltenv,default=base"`
	_        module.Ignored `salt:"**kwargs"`
}

// listRepoPkgs maps the defined packages, or those that match a glob or name=version, to their versions, newest first.
func listRepoPkgs(ctx context.Context, env *module.Env, a repoPkgsArgs) (value.Value, error) {
	db, err := repoOf(env, a.Saltenv).load(ctx)
	if err != nil {
		return nil, err
	}
	patterns := value.Strings(value.Tuple(a.Patterns))
	if len(patterns) == 0 {
		patterns = []string{"*"}
	}
	found := value.NewDict()
	for _, pattern := range patterns {
		pattern, wanted, _ := strings.Cut(pattern, "=")
		for name := range db.packages().Fields() {
			if !glob.MatchCase(strings.ToLower(pattern), strings.ToLower(name)) {
				continue
			}
			versions := db.versions(name)
			if slices.Reverse(versions); slices.Contains(versions, wanted) {
				versions = []string{wanted}
			}
			found.Set(name, append(value.Strings(found.Get(name)), versions...))
		}
	}
	return found, nil
}

type nameArgs struct {
	Name value.Value `salt:"name"`
}

// normalizeName returns the name as it is, since Windows packages have no architecture in theirs.
func normalizeName(_ context.Context, _ *module.Env, a nameArgs) (value.Value, error) {
	return a.Name, nil
}

type compareArgs struct {
	First    string `salt:"ver1,default=''"`
	Operator string `salt:"oper,default==="`
	Second   string `salt:"ver2,default=''"`
}

// compareVersions reports whether ver1 oper ver2 holds. "latest" is above every version, and "Not Found" is zero.
func compareVersions(_ context.Context, _ *module.Env, a compareArgs) (value.Value, error) {
	switch {
	case a.First == "":
		return nil, module.Invalidf("compare_version, ver1 is blank")
	case a.Second == "":
		return nil, module.Invalidf("compare_version, ver2 is blank")
	}
	holding := [][]string{{"<", "<=", "!="}, {"<=", "==", ">="}, {">", ">=", "!="}}
	return value.Bool(slices.Contains(holding[1+cmp.Compare(order(a.First, a.Second), 0)], a.Operator)), nil
}

func order(a, b string) int {
	plain := func(version string) string {
		switch version {
		case latest:
			return strconv.Itoa(math.MaxInt64)
		case unknownVersion:
			return "0.0.0.0.0"
		}
		return pkgspec.WithoutEpoch(version)
	}
	return pkgspec.CompareLoosely(plain(a), plain(b))
}
