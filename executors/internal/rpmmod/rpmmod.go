// Package rpmmod is the lowpkg module on the Red Hat family.
package rpmmod

import (
	"context"
	"errors"
	"strings"

	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/pkgjob"
	"pinch/internal/rpmname"
	"pinch/internal/value"
	"pinch/pkgmgr"
)

// Available holds on the Red Hat family.
func Available(env *module.Env) error {
	if !pkgjob.IsFamily(env, "RedHat", "yumpkg") || host.Which("rpm") == "" {
		return errors.New("The rpm execution module failed to load: only available on redhat/suse type systems.")
	}
	return nil
}

// Funcs lists the functions of the module.
func Funcs() []module.Func {
	return []module.Func{
		module.Def("bin_pkg_info", binPkgInfo),
		module.Def("file_dict", fileDict),
		module.Def("file_list", fileList),
		module.Def("info", info),
		module.Def("owner", owner),
		module.Def("verify", verify),
		module.Def("version_cmp", versionCmp),
	}
}

type compareArgs struct {
	Ver1        string `salt:"ver1"`
	Ver2        string `salt:"ver2"`
	IgnoreEpoch bool   `salt:"ignore_epoch,default=False"`
}

// versionCmp returns -1, 0 or 1 as the first version is older than, equal to or newer than the second for rpm.
func versionCmp(_ context.Context, _ *module.Env, a compareArgs) (value.Value, error) {
	return pkgjob.CompareArgs{Pkg1: a.Ver1, Pkg2: a.Ver2, IgnoreEpoch: a.IgnoreEpoch}.Order(pkgmgr.CompareRPM), nil
}

type binPkgArgs struct {
	Path    string `salt:"path"`
	Saltenv string `salt:"saltenv,default=base"`
}

// binPkgInfo returns the name, version and architecture of an .rpm file, given by path or URL.
func binPkgInfo(ctx context.Context, env *module.Env, a binPkgArgs) (value.Value, error) {
	path, err := pkgjob.LocalFile(ctx, env, a.Path, a.Saltenv)
	if err != nil {
		return nil, err
	}
	p, err := pkgmgr.DNF{}.Inspect(ctx, path)
	return value.DictOf("name", rpmname.Of(p.Name, p.Arch, env.Grains.GetStr("osarch")), "version", p.Version, "arch", p.Arch,
		"repoid", "none", "install_date", nil, "install_date_time_t", nil), err
}

type packagesArgs struct {
	Packages []value.Value  `salt:"*packages"`
	_        module.Ignored `salt:"**kwargs"`
	Root     string         `salt:"root,default=None"`
}

// argv is rpm's command line for the named packages, or all.
func (a packagesArgs) argv(options ...string) []string {
	argv := append(rpm(a.Root), options...)
	if len(a.Packages) == 0 {
		return append(argv, "--all")
	}
	return append(append(argv, "--"), value.Strings(value.Tuple(a.Packages))...)
}

func rpm(root string) []string {
	if root == "" {
		return []string{"rpm"}
	}
	return []string{"rpm", "--root", root}
}

// fileList returns the files of the named packages, or of all, in one list.
func fileList(ctx context.Context, _ *module.Env, a packagesArgs) (value.Value, error) {
	out, err := pkgjob.Query(ctx, a.argv("--query", "--list")...)
	return value.DictOf("errors", value.NewList(), "files", pkgjob.Lines(out)), err
}

// fileDict returns the files of each named package, or of all.
func fileDict(ctx context.Context, _ *module.Env, a packagesArgs) (value.Value, error) {
	out, err := pkgjob.Query(ctx, a.argv("--query", "--queryformat=\t%{NAME}\n[%{FILENAMES}\n]")...)
	var complaints []string
	files := map[string][]string{}
	var name string
	for _, line := range pkgjob.Lines(out) {
		switch line[0] {
		case '\t':
			name = line[1:]
			files[name] = nil
		case '/':
			files[name] = append(files[name], line)
		default:
			complaints = append(complaints, line)
		}
	}
	return value.DictOf("errors", complaints, "packages", files), err
}

type ownerArgs struct {
	Paths []value.Value  `salt:"*paths"`
	_     module.Ignored `salt:"**kwargs"`
	Root  string         `salt:"root,default=None"`
}

// owner returns the package that a file belongs to, or "". For several paths it returns a dict.
func owner(ctx context.Context, env *module.Env, a ownerArgs) (value.Value, error) {
	owners := value.NewDict()
	for _, path := range value.Strings(value.Tuple(a.Paths)) {
		out, err := pkgjob.Query(ctx, append(rpm(a.Root), "--query", "--file", "--queryformat=%{NAME}\n", "--", path)...)
		if err != nil {
			return nil, err
		}
		name, _, _ := strings.Cut(out, "\n")
		if strings.Contains(name, " ") { // "file ... is not owned by any package"
			name = ""
		}
		if name == "" {
			env.SetRetcode(1)
		} else {
			env.SetRetcode(0) // as in Salt, the last path decides
		}
		owners.Set(path, name)
	}
	return pkgjob.OneOrAll(owners), nil
}
