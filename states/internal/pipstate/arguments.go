package pipstate

import (
	"pinch/internal/module"
	"pinch/internal/value"
)

type installedArgs struct {
	Name                   string         `salt:"name"`
	Pkgs                   value.Value    `salt:"pkgs,default=None"`
	PipBin                 string         `salt:"pip_bin,default=None"`
	Requirements           value.Value    `salt:"requirements,default=None"`
	BinEnv                 string         `salt:"bin_env,default=None"`
	UseWheel               bool           `salt:"use_wheel,default=False"`
	NoUseWheel             bool           `salt:"no_use_wheel,default=False"`
	Log                    value.Value    `salt:"log,default=None"`
	Proxy                  value.Value    `salt:"proxy,default=None"`
	Timeout                value.Value    `salt:"timeout,default=None"`
	_                      module.Ignored `salt:"repo,default=None"`
	Editable               value.Value    `salt:"editable,default=None"`
	FindLinks              value.Value    `salt:"find_links,default=None"`
	IndexURL               value.Value    `salt:"index_url,default=None"`
	ExtraIndexURL          value.Value    `salt:"extra_index_url,default=None"`
	NoIndex                bool           `salt:"no_index,default=False"`
	Mirrors                value.Value    `salt:"mirrors,default=None"`
	Build                  value.Value    `salt:"build,default=None"`
	Target                 value.Value    `salt:"target,default=None"`
	Download               value.Value    `salt:"download,default=None"`
	DownloadCache          value.Value    `salt:"download_cache,default=None"`
	Source                 value.Value    `salt:"source,default=None"`
	Upgrade                bool           `salt:"upgrade,default=False"`
	ForceReinstall         bool           `salt:"force_reinstall,default=False"`
	IgnoreInstalled        bool           `salt:"ignore_installed,default=False"`
	ExistsAction           value.Value    `salt:"exists_action,default=None"`
	NoDeps                 bool           `salt:"no_deps,default=False"`
	NoInstall              bool           `salt:"no_install,default=False"`
	NoDownload             bool           `salt:"no_download,default=False"`
	InstallOptions         value.Value    `salt:"install_options,default=None"`
	GlobalOptions          value.Value    `salt:"global_options,default=None"`
	User                   string         `salt:"user,default=None"`
	Cwd                    string         `salt:"cwd,default=None"`
	PreReleases            bool           `salt:"pre_releases,default=False"`
	Cert                   value.Value    `salt:"cert,default=None"`
	AllowAllExternal       bool           `salt:"allow_all_external,default=False"`
	AllowExternal          value.Value    `salt:"allow_external,default=None"`
	AllowUnverified        value.Value    `salt:"allow_unverified,default=None"`
	ProcessDependencyLinks bool           `salt:"process_dependency_links,default=False"`
	EnvVars                value.Value    `salt:"env_vars,default=None"`
	_                      module.Ignored `salt:"use_vt,default=False"`
	TrustedHost            value.Value    `salt:"trusted_host,default=None"`
	NoCacheDir             bool           `salt:"no_cache_dir,default=False"`
	CacheDir               value.Value    `salt:"cache_dir,default=None"`
	NoBinary               value.Value    `salt:"no_binary,default=None"`
	ExtraArgs              value.Value    `salt:"extra_args,default=None"`
	Kwargs                 *value.Dict    `salt:"**kwargs"`
}

// place holds the arguments that say which environment is meant.
func (a installedArgs) place() module.Kwargs {
	return module.Kw("bin_env", a.BinEnv, "user", a.User, "cwd", a.Cwd, "env_vars", a.EnvVars)
}

// options holds the other arguments that go to pip.install.
func (a installedArgs) options() module.Kwargs {
	return module.Kw(
		"requirements", a.Requirements, "log", a.Log, "proxy", a.Proxy,
		"timeout", a.Timeout, "editable", a.Editable, "find_links", a.FindLinks,
		"index_url", a.IndexURL, "extra_index_url", a.ExtraIndexURL, "no_index", a.NoIndex,
		"mirrors", a.Mirrors, "build", a.Build, "target", a.Target,
		"download", a.Download, "download_cache", a.DownloadCache, "source", a.Source,
		"upgrade", a.Upgrade, "force_reinstall", a.ForceReinstall, "ignore_installed", a.IgnoreInstalled,
		"exists_action", a.ExistsAction, "no_deps", a.NoDeps, "no_install", a.NoInstall,
		"no_download", a.NoDownload, "install_options", a.InstallOptions, "global_options", a.GlobalOptions,
		"pre_releases", a.PreReleases, "cert", a.Cert, "allow_all_external", a.AllowAllExternal,
		"allow_external", a.AllowExternal, "allow_unverified", a.AllowUnverified, "process_dependency_links", a.ProcessDependencyLinks,
		"trusted_host", a.TrustedHost, "no_cache_dir", a.NoCacheDir, "cache_dir", a.CacheDir,
		"no_binary", a.NoBinary, "extra_args", a.ExtraArgs,
	)
}
