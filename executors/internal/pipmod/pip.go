// Package pipmod is Salt's pip execution module.
package pipmod

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/pep440"
	"pinch/internal/pypath"
	"pinch/internal/systool"
	"pinch/internal/value"
)

// Funcs lists the module's functions.
func Funcs() []module.Func {
	return []module.Func{
		module.Def("freeze", freeze),
		module.Def("install", install),
		module.Def("is_installed", isInstalled),
		module.Def("list", list),
		module.Def("list_all_versions", listAllVersions),
		module.Def("list_freeze_parse", listFreezeParse),
		module.Def("list_upgrades", listUpgrades),
		module.Def("normalize", normalize),
		module.Def("uninstall", uninstall),
		module.Def("upgrade", upgrade),
		module.Def("upgrade_available", upgradeAvailable),
		module.Def("version", version),
	}
}

// place says which pip runs, as whom and where.
type place struct {
	BinEnv string `salt:"bin_env,default=None"`
	User   string `salt:"user,default=None"`
	Cwd    string `salt:"cwd,default=None"`
}

// program returns the start of pip's command line. Without bin_env it is the pip of the host's Python.
func (p place) program() ([]string, error) {
	if p.BinEnv == "" {
		if python := cmp.Or(host.Which("python3"), host.Which("python")); python != "" {
			return []string{python, "-m", "pip"}, nil
		}
		return nil, module.CommandNotFoundf("Could not find a `pip` binary")
	}
	if pypath.IsDir(p.BinEnv) {
		for _, pattern := range []string{"python", "bin/python", "Scripts/python.exe", "python.exe", "bin/python3"} {
			if python := filepath.Join(p.BinEnv, pattern); pypath.IsFile(python) {
				return []string{python, "-m", "pip"}, nil
			}
		}
		return nil, module.CommandNotFoundf("Could not find a pip binary in virtualenv %s", p.BinEnv)
	}
	if _, err := os.Stat(p.BinEnv); err != nil {
		return nil, module.CommandNotFoundf("Access denied to %s, could not find a pip binary", p.BinEnv)
	}
	if strings.Contains(filepath.Base(p.BinEnv), "python") {
		return []string{p.BinEnv, "-m", "pip"}, nil
	}
	return []string{p.BinEnv}, nil
}

// command is a run of pip that is being put together.
type command struct {
	place
	args      []string
	variables *value.Dict
	keywords  *value.Dict // further arguments of cmd.run_all
	private   []string    // lines of a requirements file that only pip's user can read
}

func (p place) command(args ...string) *command {
	return &command{place: p, args: args, variables: value.NewDict(), keywords: value.NewDict()}
}

// with adds the caller's env_vars and **kwargs.
func (c *command) with(variables, keywords *value.Dict) *command {
	for _, given := range []*value.Dict{keywords.GetDict("env"), variables} {
		for name, v := range given.Fields() {
			c.variables.Set(name, value.String(v))
		}
	}
	for name, v := range keywords.Fields() {
		if !strings.HasPrefix(name, "__") {
			c.keywords.Set(name, v)
		}
	}
	return c
}

func (c *command) flag(name string, on bool) {
	if on {
		c.args = append(c.args, name)
	}
}

func (c *command) option(name string, values ...string) {
	for _, text := range values {
		if text != "" {
			c.args = append(c.args, name, text)
		}
	}
}

// url is option for an address. One with credentials goes through the environment, where other users cannot see it.
func (c *command) url(name, address string) {
	if strings.Contains(address, "@") {
		c.variables.Set("PIP"+strings.ToUpper(strings.ReplaceAll(name[1:], "-", "_")), address)
	} else {
		c.option(name, address)
	}
}

// sources adds packages, or an option's values. One with credentials goes into a file instead of the arguments.
func (c *command) sources(option string, values ...string) {
	hasCredentials := regexp.MustCompile(`https?://[^/\s]+@`)
	for _, text := range values {
		switch {
		case hasCredentials.MatchString(text):
			c.private = append(c.private, strings.TrimSpace(option+" "+text))
		case option == "":
			c.args = append(c.args, text)
		default:
			c.option(option, text)
		}
	}
}

// run returns what cmd.run_all does.
func (c *command) run(ctx context.Context, env *module.Env) (*value.Dict, error) {
	program, err := c.program()
	if err != nil {
		return nil, err
	}
	if pypath.IsDir(c.BinEnv) {
		c.variables.Set("VIRTUAL_ENV", c.BinEnv)
	}
	if c.User != "" {
		c.keywords.Set("runas", c.User)
	}
	if c.Cwd != "" {
		c.keywords.Set("cwd", c.Cwd)
	}
	return systool.CallDict(ctx, env, "cmd.run_all", slices.Concat(program, c.args), module.Kwargs{Dict: c.keywords},
		module.Kw("env", c.variables, "python_shell", false))
}

// output is run for a question, which must succeed.
func (c *command) output(ctx context.Context, env *module.Env) (string, error) {
	c.flag("--disable-pip-version-check", true)
	result, err := c.run(ctx, env)
	if err == nil && result.GetBool("retcode") {
		err = module.ErrorWithInfo(result.GetStr("stderr"), result)
	}
	return result.GetStr("stdout"), err
}

type versionArgs struct {
	BinEnv string `salt:"bin_env,default=None"`
	Cwd    string `salt:"cwd,default=None"`
	User   string `salt:"user,default=None"`
}

type versionKey struct{ binEnv string }

func (p place) version(ctx context.Context, env *module.Env) (string, error) {
	return module.Remember(env.Memo, versionKey{p.BinEnv}, func() (string, error) {
		result, err := p.command("--version").run(ctx, env)
		if err != nil {
			return "", err
		}
		m := regexp.MustCompile(`^pip (\S+)`).FindStringSubmatch(result.GetStr("stdout"))
		if m == nil {
			return "", module.CommandNotFoundf("Could not find a `pip` binary")
		}
		return m[1], nil
	})
}

// version returns pip's own version.
func version(ctx context.Context, env *module.Env, a versionArgs) (value.Value, error) {
	number, err := place{a.BinEnv, a.User, a.Cwd}.version(ctx, env)
	return value.Str(number), err
}

type normalizeArgs struct {
	Name string `salt:"name"`
}

// normalize returns a package's name in lower case, with a hyphen for each run of hyphens, dots and underscores.
func normalize(_ context.Context, _ *module.Env, a normalizeArgs) (value.Value, error) {
	return value.Str(pep440.Normalize(a.Name)), nil
}
