package yummod

import (
	"context"
	"slices"
	"strings"

	"pinch/internal/module"
	"pinch/internal/pkgjob"
	"pinch/internal/rpmname"
	"pinch/internal/value"
	"pinch/pkgmgr"
)

func inventory(ctx context.Context, env *module.Env) (pkgjob.Inventory, error) {
	packages, err := pkgjob.Installed(ctx, env, pkgmgr.DNF{})
	inv := pkgjob.Inventory{}
	for _, p := range packages {
		name := nameOf(env, p)
		inv[name] = append(inv[name], p.Version)
	}
	return inv, err
}

// listing is the return of list_pkgs: versions between commas or, with attr, lists of those attributes.
func listing(ctx context.Context, env *module.Env, attr value.Value) (*value.Dict, error) {
	wanted := pkgjob.Split(attr)
	if len(wanted) == 0 {
		inv, err := inventory(ctx, env)
		return inv.Dict(false), err
	}
	packages, err := pkgjob.Installed(ctx, env, pkgmgr.DNF{})
	byName := value.NewDict()
	for _, p := range packages {
		picked := value.NewDict()
		for key, content := range attributesOf(p).Fields() {
			if wanted[0] == "all" || key == "version" || key == "arch" || slices.Contains(wanted, key) {
				picked.Set(key, content)
			}
		}
		name, _ := rpmname.Split(nameOf(env, p))
		byName.Set(name, append(value.Listify(byName.Get(name)), picked))
	}
	return byName, err
}

func attributesOf(p pkgmgr.Package) *value.Dict {
	epoch, rest, hasEpoch := strings.Cut(p.Version, ":")
	if !hasEpoch {
		epoch, rest = "", p.Version
	}
	upstream, release, _ := strings.Cut(rest, "-")
	return value.DictOf("epoch", value.StrOrNone(epoch), "version", upstream, "release", value.StrOrNone(release), "arch", p.Arch,
		"install_date", p.InstallTime.UTC().Format("2006-01-02T15:04:05+00:00Z"), "install_date_time_t", p.InstallTime.Unix())
}

type listPkgsArgs struct {
	AsList       value.Value    `salt:"versions_as_list,default=False"`
	_            module.Ignored `salt:"**kwargs"`
	Removed      value.Value    `salt:"removed,default=False"`
	PurgeDesired value.Value    `salt:"purge_desired,default=False"`
	Attr         value.Value    `salt:"attr,default=None"`
}

// listPkgs maps each installed package to its versions or, with attr, to those attributes of each version.
func listPkgs(ctx context.Context, env *module.Env, a listPkgsArgs) (value.Value, error) {
	switch {
	case value.IsTrue(a.Removed) || value.IsTrue(a.PurgeDesired):
		return value.NewDict(), nil
	case value.Truth(a.Attr):
		return listing(ctx, env, a.Attr)
	}
	inv, err := inventory(ctx, env)
	return inv.Dict(value.IsTrue(a.AsList)), err
}

type versionArgs struct {
	Names  []value.Value  `salt:"*names"`
	_      module.Ignored `salt:"**kwargs"`
	AsList value.Value    `salt:"versions_as_list,default=False"`
}

// version returns the installed version of a package, or "". For several names, or a wildcard, it returns a dict.
func version(ctx context.Context, env *module.Env, a versionArgs) (value.Value, error) {
	inv, err := inventory(ctx, env)
	return inv.Lookup(texts(a.Names), value.IsTrue(a.AsList)), err
}

type namesArgs struct {
	Names  []value.Value `salt:"*names"`
	Kwargs *value.Dict   `salt:"**kwargs"`
}

// verify says how each file of the named packages, or of all, differs from what was installed.
func verify(ctx context.Context, env *module.Env, a namesArgs) (value.Value, error) {
	return env.CallArgs(ctx, "lowpkg.verify", module.Args{Positional: a.Names, Keywords: a.Kwargs})
}

// infoInstalled describes the named installed packages, or all. attr picks fields, and all_versions gives a list
// for each package.
func infoInstalled(ctx context.Context, env *module.Env, a namesArgs) (value.Value, error) {
	info, err := env.CallArgs(ctx, "lowpkg.info", module.Args{Positional: a.Names, Keywords: a.Kwargs})
	byName, _ := info.(*value.Dict)
	for _, versions := range byName.All() {
		for _, version := range value.Listify(versions) {
			if fields, ok := version.(*value.Dict); ok && fields.Has("source_rpm") {
				fields.Set("source", fields.Delete("source_rpm"))
			}
		}
	}
	return info, err
}

type packagesArgs struct {
	Packages []value.Value  `salt:"*packages"`
	_        module.Ignored `salt:"**kwargs"`
}

// fileList returns the files of the named packages, or of all, in one list.
func fileList(ctx context.Context, env *module.Env, a packagesArgs) (value.Value, error) {
	return env.CallArgs(ctx, "lowpkg.file_list", module.Args{Positional: a.Packages})
}

// fileDict returns the files of each named package, or of all.
func fileDict(ctx context.Context, env *module.Env, a packagesArgs) (value.Value, error) {
	return env.CallArgs(ctx, "lowpkg.file_dict", module.Args{Positional: a.Packages})
}

type ownerArgs struct {
	Paths []value.Value  `salt:"*paths"`
	_     module.Ignored `salt:"**kwargs"`
}

// owner returns the package that a file belongs to, or "". For several paths it returns a dict.
func owner(ctx context.Context, env *module.Env, a ownerArgs) (value.Value, error) {
	return env.CallArgs(ctx, "lowpkg.owner", module.Args{Positional: a.Paths})
}

type downloadedArgs struct {
	_ module.Ignored `salt:"**kwargs"`
}

// listDownloaded describes the package files in dnf's cache, by name and version.
func listDownloaded(ctx context.Context, env *module.Env, _ downloadedArgs) (value.Value, error) {
	return downloaded(ctx, env), nil
}

func downloaded(ctx context.Context, env *module.Env) *value.Dict {
	return pkgjob.Downloaded("/var/cache/"+strings.Replace(program(), "dnf5", "libdnf5", 1), ".rpm", inspector(ctx, env))
}

func inspector(ctx context.Context, env *module.Env) func(string) (pkgmgr.Package, error) {
	return func(path string) (pkgmgr.Package, error) {
		p, err := pkgmgr.DNF{}.Inspect(ctx, path)
		p.Name = nameOf(env, p)
		return p, err
	}
}
