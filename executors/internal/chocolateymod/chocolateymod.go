//go:build windows

// Package chocolateymod is the chocolatey module, for Chocolatey 0.10.4 and later.
package chocolateymod

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/pypath"
	"pinch/internal/systool"
	"pinch/internal/value"
)

// Funcs lists the functions of the module.
func Funcs() []module.Func {
	return []module.Func{
		module.Def("add_source", addSource),
		module.Def("bootstrap", bootstrap),
		module.Def("chocolatey_version", chocolateyVersion),
		module.Def("disable_source", disableSource),
		module.Def("enable_source", enableSource),
		module.Def("install", install),
		module.Def("install_cygwin", installCygwin),
		module.Def("install_gem", installGem),
		module.Def("install_missing", installMissing),
		module.Def("install_python", installPython),
		module.Def("install_webpi", installWebPI),
		module.Def("install_windowsfeatures", installFeature),
		module.Def("list", list),
		module.Def("list_sources", listSources),
		module.Def("list_webpi", listWebPI),
		module.Def("list_windowsfeatures", listFeatures),
		module.Def("unbootstrap", unbootstrap),
		module.Def("uninstall", uninstall),
		module.Def("update", update),
		module.Def("upgrade", upgrade),
		module.Def("version", version),
	}
}

// homes are the folders in which Chocolatey may be.
func homes() []string {
	var folders []string
	for _, folder := range []string{os.Getenv("ChocolateyInstall"), os.Getenv("ProgramData") + `\Chocolatey`, os.Getenv("SystemDrive") + `\Chocolatey`} {
		if filepath.IsAbs(folder) {
			folders = append(folders, folder)
		}
	}
	return folders
}

// program looks beyond PATH, which a service has had since before Chocolatey came. Any user may create the usual
// folders, so it leaves out C:\Chocolatey, and checks the owner of what it finds in ProgramData.
func program() (string, error) {
	if path := filepath.Join(os.Getenv("ChocolateyInstall"), "bin", "choco.exe"); filepath.IsAbs(path) && pypath.Exists(path) {
		return path, nil
	}
	if path := os.Getenv("ProgramData") + `\Chocolatey\bin\choco.exe`; filepath.IsAbs(path) && pypath.Exists(path) {
		return path, host.CheckOwner(path)
	}
	if path := cmp.Or(host.Which("choco.exe"), host.Which("chocolatey.exe")); path != "" {
		return path, nil
	}
	return "", module.Errorf("Chocolatey not installed. Use chocolatey.bootstrap to install the Chocolatey package manager.")
}

// command is the arguments of one run of choco.
type command []string

// option adds a flag with its setting, unless that is empty.
func (c command) option(flag, setting string) command {
	if setting == "" {
		return c
	}
	return append(c, flag, setting)
}

func (c command) flag(flag string, wanted bool) command {
	if !wanted {
		return c
	}
	return append(c, flag)
}

// run returns the output. It logs no command line, since sources and installers take secrets there.
func (c command) run(ctx context.Context, env *module.Env, goodCodes ...int) (string, error) {
	path, err := program()
	if err != nil {
		return "", err
	}
	out, err := systool.RunWith(ctx, env, module.Kw("ignore_retcode", true, "output_loglevel", "quiet"), append([]string{path}, c...)...)
	if err == nil && out.Code != 0 && !slices.Contains(goodCodes, out.Code) {
		err = module.Errorf("Running chocolatey failed: %s", cmp.Or(out.Stdout, out.Stderr))
	}
	return out.Stdout, err
}

func (c command) output(ctx context.Context, env *module.Env, goodCodes ...int) (value.Value, error) {
	out, err := c.run(ctx, env, goodCodes...)
	return value.Str(out), err
}

// rows runs a query, and splits the lines that have at least so many fields.
func (c command) rows(ctx context.Context, env *module.Env, fields int) (rows [][]string, err error) {
	const nothingFound = 2
	out, err := append(c, "--limit-output").run(ctx, env, nothingFound)
	for line := range strings.Lines(out) {
		if row := strings.Split(strings.TrimSpace(line), "|"); len(row) >= fields {
			rows = append(rows, row)
		}
	}
	return rows, err
}

type versionKey struct{}

func ownVersion(ctx context.Context, env *module.Env) (string, error) {
	return module.Remember(env.Memo, versionKey{}, func() (string, error) { return command{"-v"}.run(ctx, env) })
}

type refreshArgs struct {
	Refresh bool `salt:"refresh,default=False"`
}

// chocolateyVersion returns the version of Chocolatey itself.
func chocolateyVersion(ctx context.Context, env *module.Env, a refreshArgs) (value.Value, error) {
	if a.Refresh {
		env.Memo.Forget(versionKey{})
	}
	text, err := ownVersion(ctx, env)
	return value.Str(text), err
}
