// Package dpkgmod is the lowpkg module on Debian and its kin.
package dpkgmod

import (
	"context"
	"errors"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/pkgjob"
	"pinch/internal/systool"
	"pinch/internal/value"
	"pinch/pkgmgr"
)

// Available holds on the Debian family.
func Available(env *module.Env) error {
	if !pkgjob.IsFamily(env, "Debian", "aptpkg") {
		return errors.New("The dpkg execution module cannot be loaded: only works on Debian family systems.")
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
		module.Def("list_pkgs", listPkgs),
		module.Def("unpurge", unpurge),
	}
}

type binPkgArgs struct {
	Path    string `salt:"path"`
	Saltenv string `salt:"saltenv,default=base"`
}

// binPkgInfo returns the name, version and architecture of a .deb file, given by path or URL.
func binPkgInfo(ctx context.Context, env *module.Env, a binPkgArgs) (value.Value, error) {
	path, err := pkgjob.LocalFile(ctx, env, a.Path, a.Saltenv)
	if err != nil {
		return nil, err
	}
	p, err := pkgmgr.Apt{}.Inspect(ctx, path)
	if p.Arch != "all" && p.Arch != env.Grains.GetStr("osarch") {
		p.Name += ":" + p.Arch
	}
	return value.DictOf("name", p.Name, "version", p.Version, "arch", p.Arch), err
}

type unpurgeArgs struct {
	Packages []value.Value `salt:"*packages"`
}

// unpurge takes back the mark for purging from installed packages.
func unpurge(ctx context.Context, env *module.Env, a unpurgeArgs) (value.Value, error) {
	marked := func() (*value.Dict, error) {
		return systool.CallDict(ctx, env, "pkg.list_pkgs", module.Kw("purge_desired", true))
	}
	before, err := marked()
	if err == nil {
		err = pkgmgr.Apt{Options: pkgjob.Options(ctx, env)}.Select(ctx, "install", value.Strings(value.Tuple(a.Packages))...)
	}
	if err != nil {
		return nil, err
	}
	pkgjob.Forget(env)
	after, err := marked()
	return pkgjob.Changes(before, after), err
}

type packagesArgs struct {
	Packages []value.Value  `salt:"*packages"`
	_        module.Ignored `salt:"**kwargs"`
}

func (a packagesArgs) query(ctx context.Context, format string) (string, error) {
	return host.Tool(ctx, append([]string{"dpkg-query", "--show", "--showformat=" + format, "--"}, value.Strings(value.Tuple(a.Packages))...)...)
}

// withInstalled calls answer with the versions of those packages that are installed.
// As in Salt, dpkg's complaint about an unknown name is the return, not an error.
func (a packagesArgs) withInstalled(ctx context.Context, env *module.Env, answer func(map[string]string) (value.Value, error)) (value.Value, error) {
	out, err := a.query(ctx, "${db:Status-Status} ${binary:Package} ${Version}\n")
	if failed, ok := errors.AsType[*host.ExitError](err); ok {
		env.SetRetcode(failed.Code)
		return value.Str("Error:  " + failed.Reason()), nil
	} else if err != nil {
		return nil, err
	}
	versions := map[string]string{}
	for line := range strings.Lines(out) {
		if f := strings.Fields(line); len(f) == 3 && f[0] == "installed" {
			versions[f[1]] = f[2]
		}
	}
	return answer(versions)
}

// listPkgs maps the named installed packages, or all, to their versions.
func listPkgs(ctx context.Context, env *module.Env, a packagesArgs) (value.Value, error) {
	return a.withInstalled(ctx, env, func(versions map[string]string) (value.Value, error) { return value.Of(versions), nil })
}

// fileList returns the files of the named packages, or of all, in one sorted list.
func fileList(ctx context.Context, env *module.Env, a packagesArgs) (value.Value, error) {
	return a.withInstalled(ctx, env, func(versions map[string]string) (value.Value, error) {
		files, err := filesOf(ctx, slices.Collect(maps.Keys(versions))...)
		slices.Sort(files)
		return value.DictOf("errors", value.NewList(), "files", slices.Compact(files)), err
	})
}

// fileDict returns the files of each named package, or of all.
func fileDict(ctx context.Context, env *module.Env, a packagesArgs) (value.Value, error) {
	return a.withInstalled(ctx, env, func(versions map[string]string) (_ value.Value, err error) {
		files := map[string][]string{}
		for name := range versions {
			if files[name], err = filesOf(ctx, name); err != nil {
				return nil, err
			}
		}
		return value.DictOf("errors", value.NewList(), "packages", files), nil
	})
}

func filesOf(ctx context.Context, names ...string) ([]string, error) {
	if len(names) == 0 {
		return nil, nil
	}
	out, err := host.Tool(ctx, append([]string{"dpkg-query", "--listfiles", "--"}, names...)...)
	return pkgjob.Lines(out), err
}

type infoArgs struct {
	packagesArgs
	FailHard bool `salt:"failhard,default=True"`
}

const (
	endOfRecord = "\x1e"
	infoFormat  = "package:${Package}\nrevision:${binary:Revision}\narchitecture:${Architecture}\nmaintainer:${Maintainer}\n" +
		"summary:${Summary}\nsource:${source:Package}\nversion:${Version}\nsection:${Section}\nsize:${Size}\nMD5:${MD5sum}\n" +
		"SHA1:${SHA1}\nSHA256:${SHA256}\norigin:${Origin}\nhomepage:${Homepage}\nstatus:${db:Status-Abbrev}\n" +
		"install_date:${db-fsys:Last-Modified}\ndescription:${Description}\n" + endOfRecord
)

// info describes the named packages, or all. An unknown name is an error unless failhard is False.
func info(ctx context.Context, env *module.Env, a infoArgs) (value.Value, error) {
	out, err := a.query(ctx, infoFormat)
	if failed, ok := errors.AsType[*host.ExitError](err); ok {
		if a.FailHard {
			return nil, module.Errorf("Error getting packages information: %s", failed.Reason())
		}
		env.SetRetcode(failed.Code)
		err = nil
	}
	all := value.NewDict()
	for record := range strings.SplitSeq(out, endOfRecord) {
		if head, description, found := strings.Cut(record, "\ndescription:"); found {
			fields := parseFields(head)
			fields.Set("description", description)
			if license := licenseOf(fields.GetStr("package")); license != "" {
				fields.Set("license", license)
			}
			all.Set(fields.GetStr("package"), fields)
		}
	}
	return all, err
}

func parseFields(text string) *value.Dict {
	fields := value.NewDict()
	for line := range strings.Lines(text) {
		key, content, _ := strings.Cut(strings.TrimSpace(line), ":")
		if seconds, err := strconv.ParseInt(content, 10, 64); err == nil && key == "install_date" {
			content = time.Unix(seconds, 0).UTC().Format(time.RFC3339)
		}
		if content != "" {
			fields.Set(key, content)
		}
	}
	return fields
}

func licenseOf(name string) string {
	text, _ := os.ReadFile("/usr/share/doc/" + name + "/copyright") // not every package has one
	var licenses []string
	for line := range strings.Lines(string(text)) {
		if license, ok := strings.CutPrefix(line, "License:"); ok {
			licenses = append(licenses, strings.TrimSpace(license))
		}
	}
	slices.Sort(licenses)
	return strings.Join(slices.Compact(licenses), ", ")
}
