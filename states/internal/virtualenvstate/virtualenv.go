// Package virtualenvstate is Salt's virtualenv state module.
package virtualenvstate

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/pep440"
	"pinch/internal/pypath"
	"pinch/internal/source"
	"pinch/internal/value"
)

// Funcs lists the module's functions.
func Funcs() []module.Func {
	return []module.Func{
		module.DefState("manage", managed),
		module.DefState("managed", managed),
	}
}

type managedArgs struct {
	Name                   string         `salt:"name"`
	VenvBin                value.Value    `salt:"venv_bin,default=None"`
	Requirements           value.Value    `salt:"requirements,default=None"`
	SystemSitePackages     bool           `salt:"system_site_packages,default=False"`
	_                      module.Ignored `salt:"distribute,default=False"`
	UseWheel               bool           `salt:"use_wheel,default=False"`
	Clear                  bool           `salt:"clear,default=False"`
	Python                 value.Value    `salt:"python,default=None"`
	ExtraSearchDir         value.Value    `salt:"extra_search_dir,default=None"`
	NeverDownload          value.Value    `salt:"never_download,default=None"`
	Prompt                 value.Value    `salt:"prompt,default=None"`
	User                   value.Value    `salt:"user,default=None"`
	Cwd                    value.Value    `salt:"cwd,default=None"`
	IndexURL               value.Value    `salt:"index_url,default=None"`
	ExtraIndexURL          value.Value    `salt:"extra_index_url,default=None"`
	PreReleases            bool           `salt:"pre_releases,default=False"`
	NoDeps                 bool           `salt:"no_deps,default=False"`
	PipDownload            value.Value    `salt:"pip_download,default=None"`
	PipDownloadCache       value.Value    `salt:"pip_download_cache,default=None"`
	PipExistsAction        value.Value    `salt:"pip_exists_action,default=None"`
	PipIgnoreInstalled     bool           `salt:"pip_ignore_installed,default=False"`
	Proxy                  value.Value    `salt:"proxy,default=None"`
	_                      module.Ignored `salt:"use_vt,default=False"`
	EnvVars                value.Value    `salt:"env_vars,default=None"`
	NoUseWheel             bool           `salt:"no_use_wheel,default=False"`
	PipUpgrade             bool           `salt:"pip_upgrade,default=False"`
	PipPkgs                value.Value    `salt:"pip_pkgs,default=None"`
	PipNoCacheDir          bool           `salt:"pip_no_cache_dir,default=False"`
	PipCacheDir            value.Value    `salt:"pip_cache_dir,default=None"`
	ProcessDependencyLinks bool           `salt:"process_dependency_links,default=False"`
	NoBinary               value.Value    `salt:"no_binary,default=None"`
	Kwargs                 *value.Dict    `salt:"**kwargs"`
}

func (a managedArgs) python() string {
	if runtime.GOOS == "windows" {
		return filepath.Join(a.Name, "Scripts", "python.exe")
	}
	return filepath.Join(a.Name, "bin", "python")
}

// oldStyleVersion is what Python prints to the standard error for -V, which Salt reports. Python 3 prints nothing there.
func (a managedArgs) oldStyleVersion(ctx context.Context) string {
	out, _ := host.Run(ctx, host.Command{Argv: []string{a.python(), "-V"}, User: a.userName()})
	return strings.TrimSpace(out.Stderr)
}

func (a managedArgs) userName() string {
	if value.Truth(a.User) {
		return value.String(a.User)
	}
	return ""
}

// managed makes a virtual environment if there is none, and installs requirements and pip_pkgs into it.
func managed(ctx context.Context, env *module.Env, a managedArgs) (module.Result, error) {
	if name := value.String(a.Requirements); source.Parse(name).Scheme == source.Salt {
		if _, err := source.Cache(ctx, env, name, ""); errors.Is(err, fs.ErrNotExist) {
			return module.Failedf("pip requirements file '%s' not found", name), nil
		}
	}
	exists, changes := pypath.Exists(a.python()), value.NewDict()
	if exists && a.Clear {
		packages, err := a.freeze(ctx, env)
		if err != nil {
			return module.Result{}, err
		}
		changes = value.DictOf("cleared_packages", packages, "old", a.oldStyleVersion(ctx))
	}
	result := module.Changed("virtualenv exists", changes)
	switch {
	case env.Test && !exists:
		return module.Pending("Virtualenv "+a.Name+" is set to be created", nil), nil
	case env.Test && a.Clear:
		return module.Pending("Virtualenv "+a.Name+" is set to be cleared", changes), nil
	case env.Test:
		return module.Unchanged("Virtualenv " + a.Name + " is already created"), nil
	case !exists || a.Clear:
		if result = a.create(ctx, env, changes); result.Outcome == module.Failure {
			return result, nil
		}
	}
	if err := a.fill(ctx, env, &result); err != nil {
		result.Outcome, result.Comment = module.Failure, err.Error()
	}
	return result, nil
}

func (a managedArgs) create(ctx context.Context, env *module.Env, changes *value.Dict) module.Result {
	ret, err := env.Call(ctx, "virtualenv.create", a.Name, module.Kwargs{Dict: a.Kwargs}, module.Kw(
		"venv_bin", a.VenvBin, "system_site_packages", a.SystemSitePackages, "clear", a.Clear, "python", a.Python,
		"extra_search_dir", a.ExtraSearchDir, "never_download", a.NeverDownload, "prompt", a.Prompt, "user", a.User))
	if err != nil {
		return module.Failedf("Failed to create virtualenv: %v", err)
	}
	if run, _ := ret.(*value.Dict); run.GetBool("retcode") {
		return module.Failed(run.GetStr("stdout") + run.GetStr("stderr")).WithChanges(changes)
	}
	changes.Set("new", a.oldStyleVersion(ctx))
	if a.Clear {
		return module.Changed("Cleared existing virtualenv", changes)
	}
	return module.Changed("Created new virtualenv", changes)
}

func (a managedArgs) freeze(ctx context.Context, env *module.Env) ([]string, error) {
	lines, err := env.Call(ctx, "pip.freeze", a.Name, a.User)
	return value.Strings(lines), err
}

// fill installs the packages, and adds what happened to result.
func (a managedArgs) fill(ctx context.Context, env *module.Env, result *module.Result) error {
	if a.UseWheel || a.NoUseWheel {
		version, err := env.Call(ctx, "pip.version", a.Name)
		if err != nil {
			return err
		}
		if refusal := pep440.WheelOptionError(a.UseWheel, a.NoUseWheel, value.String(version)); refusal != "" {
			return errors.New(refusal)
		}
	}
	if !value.Truth(a.Requirements) && !value.Truth(a.PipPkgs) {
		return nil
	}
	before, err := a.freeze(ctx, env)
	if err != nil {
		return err
	}
	ret, err := env.Call(ctx, "pip.install", a.PipPkgs, a.Requirements, a.Name, module.Kwargs{Dict: a.Kwargs}, a.pipOptions(env))
	if err != nil {
		return err
	}
	if run, _ := ret.(*value.Dict); run.Get("retcode") != value.Int(0) {
		result.Outcome = module.Failure
		result.Comment += "\n" + run.GetStr("stdout") + "\n" + run.GetStr("stderr") + run.GetStr("comment")
	}
	after, err := a.freeze(ctx, env)
	if added, gone := without(after, before), without(before, after); err == nil && (value.Truth(added) || value.Truth(gone)) {
		result.Changes.Set("packages", value.DictOf("new", added, "old", gone))
	}
	return err
}

func (a managedArgs) pipOptions(env *module.Env) module.Kwargs {
	return module.Kw(
		"process_dependency_links", a.ProcessDependencyLinks, "no_binary", a.NoBinary, "user", a.User, "cwd", a.Cwd,
		"index_url", a.IndexURL, "extra_index_url", a.ExtraIndexURL, "download", a.PipDownload,
		"download_cache", a.PipDownloadCache, "pre_releases", a.PreReleases, "exists_action", a.PipExistsAction,
		"ignore_installed", a.PipIgnoreInstalled, "upgrade", a.PipUpgrade, "no_deps", a.NoDeps, "proxy", a.Proxy,
		"env_vars", a.EnvVars, "no_cache_dir", a.PipNoCacheDir, "cache_dir", a.PipCacheDir, "saltenv", env.DefaultSaltenv(),
	)
}

// without returns the lines that others lacks, or, as Salt does, an empty text if there are none.
func without(lines, others []string) value.Value {
	if left := slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return slices.Contains(others, line) }); len(left) > 0 {
		return value.Of(left)
	}
	return value.Str("")
}
