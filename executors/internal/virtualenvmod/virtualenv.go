// Package virtualenvmod is Salt's virtualenv execution module.
package virtualenvmod

import (
	"cmp"
	"context"
	"path/filepath"
	"runtime"
	"strings"

	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/pypath"
	"pinch/internal/systool"
	"pinch/internal/value"
)

// Funcs lists the module's functions.
func Funcs() []module.Func {
	return []module.Func{
		module.Def("create", create),
		module.Def("get_distribution_path", getDistributionPath),
		module.Def("get_site_packages", getSitePackages),
	}
}

type createArgs struct {
	Path               string         `salt:"path"`
	VenvBin            string         `salt:"venv_bin,default=None"`
	SystemSitePackages bool           `salt:"system_site_packages,default=False"`
	_                  module.Ignored `salt:"distribute,default=False"`
	Clear              bool           `salt:"clear,default=False"`
	Python             string         `salt:"python,default=None"`
	ExtraSearchDir     []string       `salt:"extra_search_dir,default=None"`
	NeverDownload      *bool          `salt:"never_download,default=None"`
	Prompt             string         `salt:"prompt,default=None"`
	Pip                bool           `salt:"pip,default=False"`
	Symlinks           *bool          `salt:"symlinks,default=None"`
	Upgrade            *bool          `salt:"upgrade,default=None"`
	User               value.Value    `salt:"user,default=None"`
	_                  module.Ignored `salt:"use_vt,default=False"`
	_                  module.Ignored `salt:"saltenv,default=base"`
	Kwargs             *value.Dict    `salt:"**kwargs"`
}

// create makes a virtual environment with the virtualenv program, or with the host's python3 if venv_bin is "venv".
// It returns the program's retcode, stdout and stderr.
func create(ctx context.Context, env *module.Env, a createArgs) (value.Value, error) {
	a.VenvBin = cmp.Or(a.VenvBin, env.Pillar.GetStr("venv_bin"), "virtualenv")
	if configured := env.Config.Get("venv_bin"); a.VenvBin == "virtualenv" && value.Truth(configured) {
		a.VenvBin = value.String(configured)
	}
	build := a.virtualenvCommand
	if strings.Contains(filepath.Base(a.VenvBin), "venv") {
		build = a.venvCommand
	}
	argv, err := build()
	if err != nil {
		return nil, err
	}
	if a.Clear {
		argv = append(argv, "--clear")
	}
	if a.SystemSitePackages {
		argv = append(argv, "--system-site-packages")
	}
	result, err := a.run(ctx, env, append(argv, a.Path)...)
	if err == nil && !result.GetBool("retcode") && a.Pip && !pypath.Exists(program(a.Path, "pip")) {
		return a.run(ctx, env, program(a.Path, "python"), "-m", "ensurepip", "--default-pip")
	}
	return result, err
}

func (a createArgs) run(ctx context.Context, env *module.Env, argv ...string) (*value.Dict, error) {
	return systool.CallDict(ctx, env, "cmd.run_all", argv, module.Kwargs{Dict: a.Kwargs}, module.Kw("runas", a.User, "python_shell", false))
}

func (a createArgs) unsupported(option string) error {
	return module.Errorf("The `%s`(`--%s`) option is not supported by '%s'", option, strings.ReplaceAll(option, "_", "-"), a.VenvBin)
}

func (a createArgs) virtualenvCommand() ([]string, error) {
	switch {
	case a.Upgrade != nil:
		return nil, a.unsupported("upgrade")
	case a.Symlinks != nil:
		return nil, a.unsupported("symlinks")
	case host.Which(a.VenvBin) == "":
		return nil, module.CommandNotFoundf("'%s' was not found; install it, or set venv_bin to 'venv'", a.VenvBin)
	case a.Python != "" && host.Which(a.Python) == "":
		return nil, module.Errorf("Cannot find requested python (%s).", a.Python)
	}
	argv := []string{a.VenvBin}
	if a.Python != "" {
		argv = append(argv, "--python="+a.Python)
	}
	for dir := range strings.FieldsFuncSeq(strings.Join(a.ExtraSearchDir, ","), func(r rune) bool { return r == ',' }) {
		argv = append(argv, "--extra-search-dir="+strings.TrimSpace(dir))
	}
	if a.NeverDownload != nil && *a.NeverDownload {
		argv = append(argv, "--never-download")
	} else if a.NeverDownload != nil {
		argv = append(argv, "--download")
	}
	if a.Prompt != "" {
		argv = append(argv, "--prompt="+a.Prompt)
	}
	return argv, nil
}

func (a createArgs) venvCommand() ([]string, error) {
	switch {
	case a.Python != "":
		return nil, a.unsupported("python")
	case len(a.ExtraSearchDir) > 0:
		return nil, a.unsupported("extra_search_dir")
	case a.NeverDownload != nil:
		return nil, a.unsupported("never_download")
	case a.Prompt != "":
		return nil, a.unsupported("prompt")
	}
	argv := []string{a.VenvBin}
	if a.VenvBin == "venv" {
		argv = []string{cmp.Or(host.Which("python3"), "python"), "-m", "venv"}
	}
	if a.Upgrade != nil && *a.Upgrade {
		argv = append(argv, "--upgrade")
	}
	if a.Symlinks != nil && *a.Symlinks {
		argv = append(argv, "--symlinks")
	}
	return argv, nil
}

func program(venv, name string) string {
	if runtime.GOOS == "windows" {
		return filepath.Join(venv, "Scripts", name+".exe")
	}
	return filepath.Join(venv, "bin", name)
}

// ask runs a line of Python in an environment.
func ask(ctx context.Context, venv, code string, args ...string) (value.Value, error) {
	python := program(venv, "python")
	if !pypath.Exists(python) {
		return nil, module.Errorf("Path '%s' does not appear to be a virtualenv: '%s' not found.", venv, python)
	}
	out, err := host.Tool(ctx, append([]string{python, "-I", "-c", code}, args...)...)
	return value.Str(strings.TrimSpace(out)), err
}

type venvArgs struct {
	Venv string `salt:"venv"`
}

// getSitePackages returns the folder that an environment's packages are installed in.
func getSitePackages(ctx context.Context, _ *module.Env, a venvArgs) (value.Value, error) {
	return ask(ctx, a.Venv, "import sysconfig; print(sysconfig.get_paths()['purelib'])")
}

type distributionArgs struct {
	venvArgs
	Distribution string `salt:"distribution"`
}

// getDistributionPath returns the folder that one of an environment's packages is installed in.
func getDistributionPath(ctx context.Context, _ *module.Env, a distributionArgs) (value.Value, error) {
	return ask(ctx, a.Venv, "import importlib.metadata as m, sys; print(m.distribution(sys.argv[1]).locate_file(''))", a.Distribution)
}
