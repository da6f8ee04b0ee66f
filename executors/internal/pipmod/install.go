package pipmod

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"pinch/internal/module"
	"pinch/internal/pypath"
	"pinch/internal/source"
	"pinch/internal/value"
)

type indexes struct {
	IndexURL      string `salt:"index_url,default=None"`
	ExtraIndexURL string `salt:"extra_index_url,default=None"`
}

func validURL(text string) bool {
	scheme, _, _ := strings.Cut(text, "://")
	return slices.Contains([]string{"http", "https", "ftp", "file"}, scheme)
}

func (i indexes) addTo(c *command) error {
	for _, address := range []string{i.IndexURL, i.ExtraIndexURL} {
		if address != "" && !validURL(address) {
			return module.Errorf("'%s' is not a valid URL", source.Redact(address))
		}
	}
	c.url("--index-url", i.IndexURL)
	c.url("--extra-index-url", i.ExtraIndexURL)
	return nil
}

type session struct {
	Log     string      `salt:"log,default=None"`
	Proxy   value.Value `salt:"proxy,default=None"`
	Timeout string      `salt:"timeout,default=None"`
}

// configure adds the options. The minion's own proxy applies unless proxy is given or False.
func (s session) configure(c *command, env *module.Env) {
	c.option("--log", s.Log)
	c.option("--timeout", s.Timeout)
	if value.Truth(s.Proxy) {
		c.url("--proxy", value.String(s.Proxy))
	} else if proxy := source.Proxy(env.Config); proxy != nil && s.Proxy != value.False {
		c.url("--proxy", proxy.String())
	}
}

// commaList reads a list, or text with commas.
func commaList(v value.Value) []string {
	if !value.Truth(v) {
		return nil
	}
	return value.CommaSeparated(v)
}

// extra adds extra_args, each a word or a mapping from an option to its value.
func (c *command) extra(args []value.Value) error {
	for _, arg := range args {
		options, isMapping := arg.(*value.Dict)
		c.flag(value.String(arg), !isMapping)
		for name, v := range options.Fields() {
			switch v.(type) {
			case *value.Dict, *value.List:
				return module.ArgumentErrorf("Too many levels in: %s", name)
			}
			c.args = append(c.args, name, value.String(v))
		}
	}
	return nil
}

type installArgs struct {
	Pkgs         value.Value    `salt:"pkgs,default=None"`
	Requirements value.Value    `salt:"requirements,default=None"`
	BinEnv       string         `salt:"bin_env,default=None"`
	_            module.Ignored `salt:"use_wheel,default=False"`
	_            module.Ignored `salt:"no_use_wheel,default=False"`
	session
	Editable  value.Value `salt:"editable,default=None"`
	FindLinks value.Value `salt:"find_links,default=None"`
	indexes
	NoIndex                bool           `salt:"no_index,default=False"`
	Mirrors                bool           `salt:"mirrors,default=None"`
	Build                  string         `salt:"build,default=None"`
	Target                 string         `salt:"target,default=None"`
	Download               string         `salt:"download,default=None"`
	DownloadCache          string         `salt:"download_cache,default=None"`
	Source                 string         `salt:"source,default=None"`
	Upgrade                bool           `salt:"upgrade,default=False"`
	ForceReinstall         bool           `salt:"force_reinstall,default=False"`
	IgnoreInstalled        bool           `salt:"ignore_installed,default=False"`
	ExistsAction           string         `salt:"exists_action,default=None"`
	NoDeps                 bool           `salt:"no_deps,default=False"`
	NoInstall              bool           `salt:"no_install,default=False"`
	NoDownload             bool           `salt:"no_download,default=False"`
	GlobalOptions          value.Value    `salt:"global_options,default=None"`
	InstallOptions         value.Value    `salt:"install_options,default=None"`
	User                   string         `salt:"user,default=None"`
	Cwd                    string         `salt:"cwd,default=None"`
	PreReleases            bool           `salt:"pre_releases,default=False"`
	Cert                   string         `salt:"cert,default=None"`
	AllowAllExternal       bool           `salt:"allow_all_external,default=False"`
	AllowExternal          value.Value    `salt:"allow_external,default=None"`
	AllowUnverified        value.Value    `salt:"allow_unverified,default=None"`
	ProcessDependencyLinks bool           `salt:"process_dependency_links,default=False"`
	Saltenv                string         `salt:"saltenv,default=base"`
	EnvVars                *value.Dict    `salt:"env_vars,default=None"`
	_                      module.Ignored `salt:"use_vt,default=False"`
	TrustedHost            []string       `salt:"trusted_host,default=None"`
	NoCacheDir             bool           `salt:"no_cache_dir,default=False"`
	ExtraArgs              []value.Value  `salt:"extra_args,default=None"`
	CacheDir               string         `salt:"cache_dir,default=None"`
	NoBinary               []string       `salt:"no_binary,default=None"`
	DisableVersionCheck    bool           `salt:"disable_version_check,default=False"`
	Kwargs                 *value.Dict    `salt:"**kwargs"`
}

// install installs packages, requirements files or editable sources, and returns pip's retcode, stdout and stderr.
// bin_env is a virtualenv, a python or a pip; without it the host's python3 is used.
func install(ctx context.Context, env *module.Env, a installArgs) (value.Value, error) {
	c := place{a.BinEnv, a.User, a.Cwd}.command("install").with(a.EnvVars, a.Kwargs)
	if _, err := c.program(); err != nil {
		return nil, err
	}
	if err := cmp.Or(a.check(), a.addTo(c)); err != nil {
		return nil, err
	}
	if !value.Truth(a.Pkgs) && !value.Truth(a.Requirements) && !value.Truth(a.Editable) {
		return value.DictOf("retcode", 0, "stdout", "No packages to install."), nil
	}
	a.configure(c, env)
	a.addOptions(c)
	// Since commas part the packages, a semicolon stands for one between versions. Before a marker it is itself.
	betweenVersions := regexp.MustCompile(`;(\s*[<>=!~])`)
	for _, pkg := range commaList(a.Pkgs) {
		c.sources("", betweenVersions.ReplaceAllString(pkg, ",$1"))
	}
	if err := c.extra(a.ExtraArgs); err != nil {
		return nil, err
	}
	return c.change(ctx, env, a.Requirements, a.Saltenv)
}

func (a installArgs) check() error {
	for _, link := range commaList(a.FindLinks) {
		if !validURL(link) && !pypath.Exists(link) {
			return module.Errorf("'%s' is not a valid URL or path", link)
		}
	}
	for _, entry := range commaList(a.Editable) {
		if !regexp.MustCompile(`^\.$|^/|^file://|#(.*&)?egg=[^&]`).MatchString(entry) {
			return module.Errorf("You must specify an egg for this editable")
		}
	}
	switch {
	case a.NoIndex && a.indexes != indexes{}:
		return module.Errorf("'no_index' and ('index_url' or 'extra_index_url') are mutually exclusive.")
	case a.Mirrors:
		return module.Errorf("pip >= 7.0.0 does not support mirror argument: use index_url and/or extra_index_url instead")
	case !slices.Contains([]string{"", "s", "i", "w", "b"}, strings.ToLower(a.ExistsAction)):
		return module.Errorf("The exists_action pip option only supports the values s, i, w, and b. '%s' is not valid.", a.ExistsAction)
	}
	return nil
}

func (a installArgs) addOptions(c *command) {
	c.flag("--allow-all-external", a.AllowAllExternal)
	c.flag("--disable-pip-version-check", a.DisableVersionCheck)
	c.flag("--force-reinstall", a.ForceReinstall)
	c.flag("--ignore-installed", a.IgnoreInstalled)
	c.flag("--no-cache-dir", a.NoCacheDir)
	c.flag("--no-deps", a.NoDeps)
	c.flag("--no-download", a.NoDownload)
	c.flag("--no-index", a.NoIndex)
	c.flag("--no-install", a.NoInstall)
	c.flag("--pre", a.PreReleases)
	c.flag("--process-dependency-links", a.ProcessDependencyLinks)
	c.flag("--upgrade", a.Upgrade)
	c.option("--allow-external", commaList(a.AllowExternal)...)
	c.option("--allow-unverified", commaList(a.AllowUnverified)...)
	c.option("--build", a.Build)
	c.option("--cache-dir", cmp.Or(a.DownloadCache, a.CacheDir))
	c.option("--cert", a.Cert)
	c.option("--download", a.Download)
	c.sources("--editable", commaList(a.Editable)...)
	c.option("--exists-action", a.ExistsAction)
	c.sources("--find-links", commaList(a.FindLinks)...)
	c.option("--global-option", commaList(a.GlobalOptions)...)
	c.option("--install-option", commaList(a.InstallOptions)...)
	c.option("--no-binary", strings.Join(a.NoBinary, ","))
	c.option("--source", a.Source)
	c.option("--target", a.Target)
	c.option("--trusted-host", a.TrustedHost...)
}

type uninstallArgs struct {
	Pkgs         value.Value `salt:"pkgs,default=None"`
	Requirements value.Value `salt:"requirements,default=None"`
	BinEnv       string      `salt:"bin_env,default=None"`
	session
	User      string         `salt:"user,default=None"`
	Cwd       string         `salt:"cwd,default=None"`
	Saltenv   string         `salt:"saltenv,default=base"`
	_         module.Ignored `salt:"use_vt,default=False"`
	ExtraArgs []value.Value  `salt:"extra_args,default=None"`
}

// uninstall removes packages, or those of requirements files, and returns pip's retcode, stdout and stderr.
func uninstall(ctx context.Context, env *module.Env, a uninstallArgs) (value.Value, error) {
	c := place{a.BinEnv, a.User, a.Cwd}.command(append([]string{"uninstall", "-y"}, commaList(a.Pkgs)...)...)
	a.configure(c, env)
	if err := c.extra(a.ExtraArgs); err != nil {
		return nil, err
	}
	return c.change(ctx, env, a.Requirements, a.Saltenv)
}

type upgradeArgs struct {
	place
	_ module.Ignored `salt:"use_vt,default=False"`
}

// upgrade brings every outdated package to its latest version, and returns the changes, a result and pip's complaints.
func upgrade(ctx context.Context, env *module.Env, a upgradeArgs) (value.Value, error) {
	before, err := listArgs{place: a.place}.installed(ctx, env)
	if err != nil {
		return nil, err
	}
	outdated, err := a.outdated(ctx, env)
	if err != nil {
		return nil, err
	}
	worked, complaints := true, ""
	for name := range outdated.Fields() {
		result, err := a.command("install", "-U", "--disable-pip-version-check", name).change(ctx, env, value.None, "")
		if err != nil {
			return nil, err
		}
		worked, complaints = worked && !result.GetBool("retcode"), complaints+result.GetStr("stderr")
	}
	after, err := listArgs{place: a.place}.installed(ctx, env)
	changes := value.NewDict()
	for _, side := range []*value.Dict{after, before} {
		for name := range side.Fields() {
			if before.GetStr(name) != after.GetStr(name) {
				changes.Set(name, value.DictOf("old", before.GetStr(name), "new", after.GetStr(name)))
			}
		}
	}
	return value.DictOf("changes", changes, "result", worked, "comment", complaints), err
}
