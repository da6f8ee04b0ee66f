// Package aptmod is the pkg module on Debian and its kin.
package aptmod

import (
	"context"
	"errors"
	"strings"

	"pinch/internal/module"
	"pinch/internal/pkgjob"
	"pinch/internal/pkgspec"
	"pinch/internal/value"
	"pinch/pkgmgr"
)

// Available holds on the Debian family.
func Available(env *module.Env) error {
	if !pkgjob.IsFamily(env, "Debian", "aptpkg") {
		return errors.New("The pkg module could not be loaded: unsupported OS family")
	}
	return nil
}

// Funcs lists the functions of the module.
func Funcs() []module.Func {
	return []module.Func{
		module.Def("add_repo_key", addRepoKey),
		module.Def("autoremove", autoremove),
		module.Def("available_version", latestVersion),
		module.Def("del_repo", delRepo),
		module.Def("del_repo_key", delRepoKey),
		module.Def("file_dict", fileDict),
		module.Def("file_list", fileList),
		module.Def("get_repo", getRepo),
		module.Def("get_repo_keys", getRepoKeys),
		module.Def("get_selections", getSelections),
		module.Def("hold", hold),
		module.Def("info_installed", infoInstalled),
		module.Def("install", install),
		module.Def("latest_version", latestVersion),
		module.Def("list_downloaded", listDownloaded),
		module.Def("list_pkgs", listPkgs),
		module.Def("list_repo_pkgs", listRepoPkgs),
		module.Def("list_repos", listRepos),
		module.Def("list_upgrades", listUpgrades),
		module.Def("mod_repo", modRepo),
		module.Def("normalize_name", normalizeName),
		module.Def("owner", owner),
		module.Def("parse_arch", parseArch),
		module.Def("purge", purge),
		module.Def("refresh_db", refreshDB),
		module.Def("remove", remove),
		module.Def("set_selections", setSelections),
		module.Def("show", show),
		module.Def("unhold", unhold),
		module.Def("upgrade", upgrade),
		module.Def("upgrade_available", upgradeAvailable),
		module.Def("version", version),
		module.Def("version_cmp", versionCmp),
		module.Def("which", which),
	}
}

func newApt(ctx context.Context, env *module.Env) pkgmgr.Apt {
	return pkgmgr.Apt{Options: pkgjob.Options(ctx, env)}
}

func splitArch(name string) (bare, arch string) {
	if i := strings.LastIndexByte(name, ':'); i >= 0 {
		return name[:i], name[i+1:]
	}
	return name, ""
}

// normalizer drops an architecture that is the host's own.
func normalizer(env *module.Env) pkgspec.Normalizer {
	return func(name string) string {
		if bare, arch := splitArch(name); arch == env.Grains.GetStr("osarch") || arch == "all" || arch == "any" {
			return bare
		}
		return name
	}
}

type nameArgs struct {
	Name string `salt:"name"`
}

// normalizeName drops the architecture from a package's name, unless it is a foreign one.
func normalizeName(_ context.Context, env *module.Env, a nameArgs) (value.Value, error) {
	return value.Str(normalizer(env)(a.Name)), nil
}

// parseArch splits a name such as "libc6:i386" into name and arch.
func parseArch(_ context.Context, _ *module.Env, a nameArgs) (value.Value, error) {
	name, arch := splitArch(a.Name)
	if arch == "" {
		return value.DictOf("name", name, "arch", nil), nil
	}
	return value.DictOf("name", name, "arch", arch), nil
}

// versionCmp returns -1, 0 or 1 as the first version is older than, equal to or newer than the second for dpkg.
func versionCmp(_ context.Context, _ *module.Env, a pkgjob.CompareArgs) (value.Value, error) {
	return a.Order(pkgmgr.CompareDeb), nil
}
