// Package yummod is the pkg module on the Red Hat family.
package yummod

import (
	"context"
	"errors"

	"pinch/internal/module"
	"pinch/internal/pkgjob"
	"pinch/internal/pkgspec"
	"pinch/internal/rpmname"
	"pinch/internal/value"
	"pinch/pkgmgr"
)

// Available holds on the Red Hat family.
func Available(env *module.Env) error {
	switch {
	case !pkgjob.IsFamily(env, "RedHat", "yumpkg"):
		return errors.New("Module yumpkg: no yum based system detected")
	case program() == "":
		return errors.New("DNF nor YUM found")
	}
	return nil
}

// Funcs lists the functions of the module.
func Funcs() []module.Func {
	return []module.Func{
		module.Def("available_version", latestVersion),
		module.Def("clean_metadata", refreshDB),
		module.Def("del_repo", delRepo),
		module.Def("file_dict", fileDict),
		module.Def("file_list", fileList),
		module.Def("get_locked_packages", listHolds),
		module.Def("get_repo", getRepo),
		module.Def("group_diff", groupDiff),
		module.Def("group_info", groupInfo),
		module.Def("group_install", groupInstall),
		module.Def("group_list", groupList),
		module.Def("groupinstall", groupInstall),
		module.Def("hold", hold),
		module.Def("info_installed", infoInstalled),
		module.Def("install", install),
		module.Def("latest_version", latestVersion),
		module.Def("list_downloaded", listDownloaded),
		module.Def("list_holds", listHolds),
		module.Def("list_pkgs", listPkgs),
		module.Def("list_repo_pkgs", listRepoPkgs),
		module.Def("list_repos", listRepos),
		module.Def("list_updates", listUpgrades),
		module.Def("list_upgrades", listUpgrades),
		module.Def("mod_repo", modRepo),
		module.Def("normalize_name", normalizeName),
		module.Def("owner", owner),
		module.Def("parse_arch", parseArch),
		module.Def("purge", remove),
		module.Def("refresh_db", refreshDB),
		module.Def("remove", remove),
		module.Def("unhold", unhold),
		module.Def("update", update),
		module.Def("upgrade", upgrade),
		module.Def("upgrade_available", upgradeAvailable),
		module.Def("verify", verify),
		module.Def("version", version),
		module.Def("version_cmp", versionCmp),
	}
}

func program() string { return pkgmgr.DNF{}.Program() }

func newDNF(ctx context.Context, env *module.Env) pkgmgr.DNF {
	return pkgmgr.DNF{Options: pkgjob.Options(ctx, env)}
}

// repoKeywords are the keywords by which most functions choose repositories.
type repoKeywords struct {
	FromRepo        value.Value `salt:"fromrepo,default=None"`
	Repo            value.Value `salt:"repo,default=None"`
	DisableRepo     value.Value `salt:"disablerepo,default=None"`
	EnableRepo      value.Value `salt:"enablerepo,default=None"`
	DisableExcludes string      `salt:"disableexcludes,default=None"`
	Branch          string      `salt:"branch,default=None"`
	SetOpt          value.Value `salt:"setopt,default=None"`
}

func (k repoKeywords) flags() []string {
	var flags []string
	add := func(flag string, settings ...string) {
		for _, setting := range settings {
			if setting != "" {
				flags = append(flags, "--"+flag+"="+setting)
			}
		}
	}
	if only := append(pkgjob.Split(k.FromRepo), pkgjob.Split(k.Repo)...); len(only) > 0 {
		add("disablerepo", "*")
		add("enablerepo", only...)
	} else {
		add("disablerepo", pkgjob.Split(k.DisableRepo)...)
		add("enablerepo", pkgjob.Split(k.EnableRepo)...)
	}
	add("disableexcludes", k.DisableExcludes)
	add("branch", k.Branch)
	add("setopt", pkgjob.Split(k.SetOpt)...)
	return flags
}

func flagIf(on bool, flags ...string) []string {
	if !on {
		return nil
	}
	return flags
}

func texts(args []value.Value) []string { return value.Strings(value.Tuple(args)) }

func nameOf(env *module.Env, p pkgmgr.Package) string {
	return rpmname.Of(p.Name, p.Arch, env.Grains.GetStr("osarch"))
}

func normalizer(env *module.Env) pkgspec.Normalizer {
	return func(name string) string { return rpmname.Normalize(name, env.Grains.GetStr("osarch")) }
}

// complaints is all that a failed run printed: dnf spreads a failure over both streams.
func complaints(result pkgmgr.Result, err error) []string {
	if result.Stdout != "" && result.Stderr != "" {
		result.Stderr = result.Stdout + "\n" + result.Stderr
	}
	return pkgjob.Complaints(result, err)
}

type nameArgs struct {
	Name string `salt:"name"`
}

// normalizeName drops the architecture from a package's name, unless it is a foreign one.
func normalizeName(_ context.Context, env *module.Env, a nameArgs) (value.Value, error) {
	return value.Str(normalizer(env)(a.Name)), nil
}

// parseArch splits a name such as "glibc.i686" into name and arch.
func parseArch(_ context.Context, _ *module.Env, a nameArgs) (value.Value, error) {
	name, arch := rpmname.Split(a.Name)
	return value.DictOf("name", name, "arch", value.StrOrNone(arch)), nil
}

// versionCmp returns -1, 0 or 1 as the first version is older than, equal to or newer than the second for rpm.
func versionCmp(_ context.Context, _ *module.Env, a pkgjob.CompareArgs) (value.Value, error) {
	return a.Order(pkgmgr.CompareRPM), nil
}
