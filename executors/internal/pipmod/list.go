package pipmod

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"pinch/internal/json"
	"pinch/internal/module"
	"pinch/internal/pep440"
	"pinch/internal/textedit"
	"pinch/internal/value"
)

type freezeArgs struct {
	place
	_       module.Ignored `salt:"use_vt,default=False"`
	EnvVars *value.Dict    `salt:"env_vars,default=None"`
	Kwargs  *value.Dict    `salt:"**kwargs"`
}

// freeze returns the installed packages as the lines of a requirements file.
func freeze(ctx context.Context, env *module.Env, a freezeArgs) (value.Value, error) {
	out, err := a.command("freeze", "--all").with(a.EnvVars, a.Kwargs).output(ctx, env)
	return value.Of(textedit.BareLines(out)), err
}

type listArgs struct {
	Prefix string `salt:"prefix,default=None"`
	place
	EnvVars *value.Dict `salt:"env_vars,default=None"`
	Kwargs  *value.Dict `salt:"**kwargs"`
}

// listFreezeParse is pip.list by way of pip freeze, with the names as the packages spell them.
func listFreezeParse(ctx context.Context, env *module.Env, a listArgs) (value.Value, error) {
	lines, err := freeze(ctx, env, freezeArgs{place: a.place, EnvVars: a.EnvVars, Kwargs: a.Kwargs})
	packages := value.NewDict()
	for _, line := range value.Strings(lines) {
		name, number, found := strings.Cut(line, "==")
		if editable, isEditable := strings.CutPrefix(line, "-e "); isEditable {
			number, name, found = strings.Cut(editable, "#egg=")
		}
		if found && line[0] != '#' && strings.HasPrefix(strings.ToLower(name), strings.ToLower(a.Prefix)) {
			packages.Set(name, strings.TrimPrefix(number, "="))
		}
	}
	return packages, err
}

// records runs a "pip list".
func (c *command) records(ctx context.Context, env *module.Env) (records []*value.Dict, err error) {
	c.flag("--format=json", true)
	out, err := c.output(ctx, env)
	if err != nil {
		return nil, err
	}
	parsed, err := json.Load(out)
	if err != nil {
		return nil, module.Errorf("Invalid JSON from pip: %v", err)
	}
	for _, item := range value.Listify(parsed) {
		record, _ := item.(*value.Dict)
		records = append(records, record)
	}
	return records, nil
}

func (a listArgs) installed(ctx context.Context, env *module.Env) (*value.Dict, error) {
	records, err := a.command("list").with(a.EnvVars, a.Kwargs).records(ctx, env)
	packages := value.NewDict()
	for _, record := range records {
		if name := pep440.Normalize(record.GetStr("name")); strings.HasPrefix(name, pep440.Normalize(a.Prefix)) {
			packages.Set(name, record.GetStr("version"))
		}
	}
	return packages, err
}

// list maps the normalized name of each installed package, or of those that start with prefix, to its version.
func list(ctx context.Context, env *module.Env, a listArgs) (value.Value, error) {
	return a.installed(ctx, env)
}

type isInstalledArgs struct {
	Pkgname string `salt:"pkgname"`
	place
}

// isInstalled reports whether a package is installed.
func isInstalled(ctx context.Context, env *module.Env, a isInstalledArgs) (value.Value, error) {
	packages, err := listArgs{place: a.place}.installed(ctx, env)
	return value.Bool(packages.Has(pep440.Normalize(a.Pkgname))), err
}

func (p place) outdated(ctx context.Context, env *module.Env) (*value.Dict, error) {
	records, err := p.command("list", "--outdated").records(ctx, env)
	packages := value.NewDict()
	for _, record := range records {
		packages.Set(record.GetStr("name"), record.GetStr("latest_version")+" ["+record.GetStr("latest_filetype")+"]")
	}
	return packages, err
}

// listUpgrades maps each outdated package to its latest version and the type of that file.
func listUpgrades(ctx context.Context, env *module.Env, a place) (value.Value, error) {
	return a.outdated(ctx, env)
}

type upgradeAvailableArgs struct {
	Pkg string `salt:"pkg"`
	place
}

// upgradeAvailable reports whether the index has a later version of an installed package.
func upgradeAvailable(ctx context.Context, env *module.Env, a upgradeAvailableArgs) (value.Value, error) {
	packages, err := a.outdated(ctx, env)
	return value.Bool(packages.Has(a.Pkg)), err
}

type listAllVersionsArgs struct {
	Pkg          string `salt:"pkg"`
	BinEnv       string `salt:"bin_env,default=None"`
	IncludeAlpha bool   `salt:"include_alpha,default=False"`
	IncludeBeta  bool   `salt:"include_beta,default=False"`
	IncludeRC    bool   `salt:"include_rc,default=False"`
	User         string `salt:"user,default=None"`
	Cwd          string `salt:"cwd,default=None"`
	indexes
}

// listAllVersions returns the versions of a package in the index, oldest first, or None if there are none.
func listAllVersions(ctx context.Context, env *module.Env, a listAllVersionsArgs) (value.Value, error) {
	at := place{a.BinEnv, a.User, a.Cwd}
	pipVersion, err := at.version(ctx, env)
	if err != nil {
		return nil, err
	}
	c := at.command("index", "versions", a.Pkg)
	if pep440.Compare(pipVersion, "21.2") < 0 { // an older pip lists them in an error
		c.args = []string{"install", a.Pkg + "==versions"}
		c.flag("--use-deprecated=legacy-resolver", pep440.Compare(pipVersion, "20.3") >= 0)
	}
	c.flag("--disable-pip-version-check", true)
	c.flag("--pre", a.IncludeAlpha || a.IncludeBeta || a.IncludeRC)
	if err := a.addTo(c); err != nil {
		return nil, err
	}
	result, err := c.with(nil, value.DictOf("output_loglevel", "quiet", "redirect_stderr", true)).run(ctx, env)
	m := regexp.MustCompile(`(?:Available|from) versions: (\d[^)\n]*)`).FindStringSubmatch(result.GetStr("stdout"))
	if m == nil {
		return value.None, err
	}
	versions := slices.DeleteFunc(strings.Split(m[1], ", "), func(v string) bool {
		return !a.IncludeAlpha && strings.Contains(v, "a") || !a.IncludeBeta && strings.Contains(v, "b") || !a.IncludeRC && strings.Contains(v, "rc")
	})
	if len(versions) == 0 {
		return value.None, nil
	}
	slices.SortFunc(versions, pep440.Compare)
	return value.Of(versions), nil
}
