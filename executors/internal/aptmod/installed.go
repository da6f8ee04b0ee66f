package aptmod

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"

	"pinch/internal/module"
	"pinch/internal/pkgjob"
	"pinch/internal/value"
	"pinch/pkgmgr"
)

func isInstalled(p pkgmgr.Package) bool { return p.Status == "installed" }
func isRemoved(p pkgmgr.Package) bool   { return !isInstalled(p) && p.Selection == "deinstall" }
func isHeld(p pkgmgr.Package) bool      { return p.Selection == "hold" }
func awaitsPurge(p pkgmgr.Package) bool { return isInstalled(p) && p.Selection == "purge" }

// inventory returns those of dpkg's packages that fit, with the architecture in the name of a foreign one.
func inventory(ctx context.Context, env *module.Env, fits func(pkgmgr.Package) bool) (pkgjob.Inventory, error) {
	packages, err := pkgjob.Installed(ctx, env, pkgmgr.Apt{})
	inv, normalize := pkgjob.Inventory{}, normalizer(env)
	for _, p := range packages {
		if fits(p) {
			inv[normalize(p.Name+":"+p.Arch)] = []string{p.Version}
		}
	}
	return inv, err
}

type listing struct {
	AsList       value.Value `salt:"versions_as_list,default=False"`
	Removed      value.Value `salt:"removed,default=False"`
	PurgeDesired value.Value `salt:"purge_desired,default=False"`
}

func (l listing) read(ctx context.Context, env *module.Env) (pkgjob.Inventory, error) {
	switch {
	case value.IsTrue(l.Removed):
		return inventory(ctx, env, isRemoved)
	case value.IsTrue(l.PurgeDesired):
		return inventory(ctx, env, awaitsPurge)
	}
	return inventory(ctx, env, isInstalled)
}

type listPkgsArgs struct {
	listing
	_ module.Ignored `salt:"**kwargs"`
}

// listPkgs maps each installed package to its version. With removed it lists those that left their configuration
// behind, and with purge_desired those marked for purging.
func listPkgs(ctx context.Context, env *module.Env, a listPkgsArgs) (value.Value, error) {
	inv, err := a.read(ctx, env)
	return inv.Dict(value.IsTrue(a.AsList)), err
}

type namesArgs struct {
	Names []value.Value  `salt:"*names"`
	_     module.Ignored `salt:"**kwargs"`
}

func texts(args []value.Value) []string { return value.Strings(value.Tuple(args)) }

type versionArgs struct {
	namesArgs
	listing
}

// version returns the installed version of a package, or "". For several names, or a wildcard, it returns a dict.
func version(ctx context.Context, env *module.Env, a versionArgs) (value.Value, error) {
	inv, err := a.read(ctx, env)
	return inv.Lookup(texts(a.Names), value.IsTrue(a.AsList)), err
}

type ownerArgs struct {
	Paths []value.Value  `salt:"*paths"`
	_     module.Ignored `salt:"**kwargs"`
}

// owner returns the package that a file belongs to, or "". For several paths it returns a dict.
func owner(ctx context.Context, _ *module.Env, a ownerArgs) (value.Value, error) {
	owners := value.NewDict()
	for _, path := range texts(a.Paths) {
		name, err := ownerOf(ctx, path)
		if err != nil {
			return nil, err
		}
		owners.Set(path, name)
	}
	return pkgjob.OneOrAll(owners), nil
}

func ownerOf(ctx context.Context, path string) (string, error) {
	out, err := pkgjob.Query(ctx, "dpkg-query", "--search", "--", path)
	for _, line := range pkgjob.Lines(out) {
		if !strings.HasPrefix(line, "diversion by ") && !strings.HasPrefix(line, "local diversion ") {
			name, _, _ := strings.Cut(line, ":")
			return name, err
		}
	}
	return "", err
}

type whichArgs struct {
	Path string `salt:"path"`
}

// which is owner for one absolute path, and returns False if there is no such file.
func which(ctx context.Context, _ *module.Env, a whichArgs) (value.Value, error) {
	if _, err := os.Stat(a.Path); err != nil || !filepath.IsAbs(a.Path) {
		return value.False, nil
	}
	name, err := ownerOf(ctx, a.Path)
	return value.Str(name), err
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

type infoArgs struct {
	namesArgs
	FailHard bool `salt:"failhard,default=True"`
}

// infoInstalled describes the named installed packages, or all. An unknown name is an error unless failhard is False.
func infoInstalled(ctx context.Context, env *module.Env, a infoArgs) (value.Value, error) {
	low, err := env.CallArgs(ctx, "lowpkg.info", module.Args{Positional: a.Names, Keywords: value.DictOf("failhard", a.FailHard)})
	all, _ := low.(*value.Dict)
	renamed := map[string]string{"package": "name", "origin": "vendor", "section": "group", "maintainer": "packager", "homepage": "url"}
	installed := value.NewDict()
	for name := range all.Fields() {
		fields := all.GetDict(name)
		if status := value.String(fields.Delete("status")); len(status) < 2 || status[1] != 'i' {
			continue
		}
		info := value.NewDict()
		for key, content := range fields.Fields() {
			info.Set(cmp.Or(renamed[key], key), content)
		}
		installed.Set(name, info)
	}
	return installed, err
}

type downloadedArgs struct {
	Root string         `salt:"root,default=None"`
	_    module.Ignored `salt:"**kwargs"`
}

// listDownloaded describes the package files in apt's cache, by name and version.
func listDownloaded(ctx context.Context, env *module.Env, a downloadedArgs) (value.Value, error) {
	return pkgjob.Downloaded(filepath.Join(a.Root, "/var/cache/apt"), ".deb", inspector(ctx, env)), nil
}

func inspector(ctx context.Context, env *module.Env) func(string) (pkgmgr.Package, error) {
	return func(path string) (pkgmgr.Package, error) {
		p, err := pkgmgr.Apt{}.Inspect(ctx, path)
		p.Name = normalizer(env)(p.Name + ":" + p.Arch)
		return p, err
	}
}
