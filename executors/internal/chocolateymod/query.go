//go:build windows

package chocolateymod

import (
	"context"
	"strings"

	"pinch/internal/module"
	"pinch/internal/pkgjob"
	"pinch/internal/pkgspec"
	"pinch/internal/value"
)

// listing begins a query. In Chocolatey 2, "list" came to mean the installed packages.
func listing(ctx context.Context, env *module.Env, local bool) (command, error) {
	own, err := ownVersion(ctx, env)
	switch {
	case pkgspec.CompareLoosely(own, "2") < 0:
		return command{"list"}.flag("--local-only", local), err
	case local:
		return command{"list"}, err
	}
	return command{"search"}, err
}

type listArgs struct {
	Narrow      string      `salt:"narrow,default=None"`
	AllVersions value.Value `salt:"all_versions,default=False"`
	Prerelease  value.Value `salt:"pre_versions,default=False"`
	Source      string      `salt:"source,default=None"`
	Local       bool        `salt:"local_only,default=False"`
	Exact       bool        `salt:"exact,default=False"`
}

// list maps the packages of the sources, or with local_only the installed ones, to lists of versions. As in Salt, it leaves
// out those with "chocolatey" in their names.
func list(ctx context.Context, env *module.Env, a listArgs) (value.Value, error) {
	packages, err := a.find(ctx, env)
	for name := range packages.Copy().Fields() {
		if strings.Contains(name, "chocolatey") {
			packages.Delete(name)
		}
	}
	return packages, err
}

func (a listArgs) find(ctx context.Context, env *module.Env) (*value.Dict, error) {
	packages := value.NewDict()
	if err := pkgjob.CheckNames(a.Narrow); err != nil {
		return packages, err
	}
	c, err := listing(ctx, env, a.Local)
	if err != nil {
		return packages, err
	}
	rows, err := c.flag(a.Narrow, a.Narrow != "").flag("--allversions", value.IsTrue(a.AllVersions)).
		flag("--prerelease", value.IsTrue(a.Prerelease)).option("--source", a.Source).flag("--exact", a.Exact).rows(ctx, env, 2)
	for _, row := range rows {
		if name, version := row[0], row[1]; !strings.Contains(name+version, " ") { // else it is a warning
			packages.Set(name, append(value.Strings(packages.Get(name)), version))
		}
	}
	return packages, err
}

type versionArgs struct {
	Name       string      `salt:"name"`
	Remote     bool        `salt:"check_remote,default=False"`
	Source     string      `salt:"source,default=None"`
	Prerelease value.Value `salt:"pre_versions,default=False"`
}

// version maps the name of a package, in small letters, to its "installed" and with check_remote its "available" versions.
func version(ctx context.Context, env *module.Env, a versionArgs) (value.Value, error) {
	versions := value.NewDict()
	note := func(key string, query listArgs) error {
		packages, err := query.find(ctx, env)
		for name, found := range packages.Fields() {
			if strings.EqualFold(name, a.Name) {
				versions.Set(key, found)
			}
		}
		return err
	}
	err := note("installed", listArgs{Narrow: a.Name, Local: true})
	if err == nil && a.Remote {
		err = note("available", listArgs{Narrow: a.Name, Source: a.Source, Prerelease: a.Prerelease})
	}
	if versions.Len() == 0 {
		return versions, err
	}
	return value.DictOf(strings.ToLower(a.Name), versions), err
}

// listWebPI returns what Chocolatey prints about the packages of the Web Platform Installer.
func listWebPI(ctx context.Context, env *module.Env, _ module.NoArgs) (value.Value, error) {
	return listSpecial(ctx, env, "webpi")
}

// listFeatures returns what Chocolatey prints about the features of Windows.
func listFeatures(ctx context.Context, env *module.Env, _ module.NoArgs) (value.Value, error) {
	return listSpecial(ctx, env, "windowsfeatures")
}

func listSpecial(ctx context.Context, env *module.Env, source string) (value.Value, error) {
	c, err := listing(ctx, env, false)
	if err != nil {
		return nil, err
	}
	return c.option("--source", source).output(ctx, env)
}

// listSources maps each source to its address, its user and whether it is disabled.
func listSources(ctx context.Context, env *module.Env, _ module.NoArgs) (value.Value, error) {
	rows, err := command{"source"}.rows(ctx, env, 4)
	sources := value.NewDict()
	for _, row := range rows {
		sources.Set(row[0], value.DictOf("URL: ", row[1], "Disabled", row[2], "User: ", row[3]))
	}
	return sources, err
}

type sourceArgs struct {
	Name     string             `salt:"name"`
	Location string             `salt:"source_location"`
	Username string             `salt:"username,default=None"`
	Password module.Unsupported `salt:"password,default=None"`
	Priority string             `salt:"priority,default=None"`
}

// addSource adds a source of packages, or changes it. It takes no password, which choco would need among its arguments.
func addSource(ctx context.Context, env *module.Env, a sourceArgs) (value.Value, error) {
	return command{"sources", "add", "--name", a.Name, "--source", a.Location}.
		option("--user", a.Username).option("--priority", a.Priority).output(ctx, env)
}

type nameArgs struct {
	Name string `salt:"name"`
}

// enableSource has Chocolatey use a source again.
func enableSource(ctx context.Context, env *module.Env, a nameArgs) (value.Value, error) {
	return command{"source", "enable", "--name", a.Name}.output(ctx, env)
}

// disableSource has Chocolatey pass over a source.
func disableSource(ctx context.Context, env *module.Env, a nameArgs) (value.Value, error) {
	return command{"source", "disable", "--name", a.Name}.output(ctx, env)
}
