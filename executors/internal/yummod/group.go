package yummod

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"pinch/internal/module"
	"pinch/internal/pkgjob"
	"pinch/internal/value"
)

// memberKinds are the ways in which a package belongs to a group.
func memberKinds() []string { return []string{"mandatory", "optional", "default", "conditional"} }

// checkGroupSupport keeps dnf5's other layout from being read as "no groups".
func checkGroupSupport() error {
	if program() == "dnf5" {
		return module.Errorf("Package groups are not supported with dnf5")
	}
	return nil
}

// groupList lists the installed and the available groups and environments, hidden ones too.
func groupList(ctx context.Context, env *module.Env, _ module.NoArgs) (value.Value, error) {
	if err := checkGroupSupport(); err != nil {
		return nil, err
	}
	result, err := newDNF(ctx, env).Query(ctx, "group", "list", "hidden")
	if problems := complaints(result, err); problems != nil {
		return nil, module.Errorf("%s", problems[0])
	}
	lists := map[string][]string{}
	var section string
	for _, line := range pkgjob.Lines(result.Stdout) {
		if line[0] == ' ' {
			lists[section] = append(lists[section], strings.TrimSpace(line))
		} else {
			section = strings.ToLower(line)
		}
	}
	languages := value.NewDict()
	for _, line := range lists["available language groups:"] {
		if name, language, found := strings.Cut(strings.TrimSuffix(line, "]"), " ["); found {
			languages.Set(line, value.DictOf("name", name, "language", language))
		}
	}
	return value.DictOf("installed", lists["installed groups:"], "available", lists["available groups:"],
		"installed environments", lists["installed environment groups:"],
		"available environments", lists["available environment groups:"], "available languages", languages), nil
}

// group is a group of packages, or an environment, which is a group of groups.
type group struct {
	fields  map[string]string
	members map[string][]string // by kind
}

func (g group) isEnvironment() bool { return g.fields["environment group"] != "" }

func (k repoKeywords) readGroup(ctx context.Context, env *module.Env, name string) (group, error) {
	if err := cmp.Or(checkGroupSupport(), pkgjob.CheckNames(name)); err != nil {
		return group{}, err
	}
	result, err := newDNF(ctx, env).Query(ctx, append(k.flags(), "--quiet", "group", "info", name)...)
	g := group{map[string]string{}, map[string][]string{}}
	var kind string
	for _, line := range pkgjob.Lines(result.Stdout) {
		key, text, isField := strings.Cut(strings.TrimSpace(line), ":")
		switch key = strings.ToLower(key); {
		case isField && text == "":
			kind, _, _ = strings.Cut(key, " ")
		case isField && !strings.HasPrefix(line, "  "):
			g.fields[key] = strings.TrimSpace(text)
		case kind != "":
			g.members[kind] = append(g.members[kind], strings.TrimLeft(line, " +-=")) // yum marks what is installed
		}
	}
	if err == nil && g.fields["group"] == "" && !g.isEnvironment() {
		err = module.Errorf("Group '%s' not found", name)
	}
	return g, err
}

// readPackages is readGroup with the packages of an environment's groups in place of those groups.
func (k repoKeywords) readPackages(ctx context.Context, env *module.Env, name string, ignored []string) (group, error) {
	g, err := k.readGroup(ctx, env, name)
	if err != nil || !g.isEnvironment() {
		return g, err
	}
	packages := map[string][]string{}
	for _, names := range g.members {
		for _, name := range slices.DeleteFunc(names, func(name string) bool { return slices.Contains(ignored, name) }) {
			part, err := k.readGroup(ctx, env, name)
			if err != nil {
				return g, err
			}
			for kind, its := range part.members {
				packages[kind] = append(packages[kind], its...)
			}
		}
	}
	g.members = packages
	return g, nil
}

func (g group) sorted(kind string) []string {
	return slices.Compact(slices.Sorted(slices.Values(g.members[kind])))
}

type groupInfoArgs struct {
	Name         string         `salt:"name"`
	Expand       bool           `salt:"expand,default=False"`
	IgnoreGroups []string       `salt:"ignore_groups,default=None"`
	_            module.Ignored `salt:"**kwargs"`
	repoKeywords
}

// groupInfo lists the members of a group by kind. With expand it lists an environment's packages, not its groups.
func groupInfo(ctx context.Context, env *module.Env, a groupInfoArgs) (value.Value, error) {
	read := func() (group, error) { return a.readGroup(ctx, env, a.Name) }
	if a.Expand {
		read = func() (group, error) { return a.readPackages(ctx, env, a.Name, a.IgnoreGroups) }
	}
	g, err := read()
	info := value.DictOf("type", "package group", "group", g.fields["group"], "id", value.StrOrNone(g.fields["group-id"]))
	if g.isEnvironment() {
		info = value.DictOf("type", "environment group", "group", g.fields["environment group"], "id", value.StrOrNone(g.fields["environment-id"]))
	}
	info.Set("description", g.fields["description"])
	for _, kind := range memberKinds() {
		info.Set(kind, g.sorted(kind))
	}
	return info, err
}

type groupDiffArgs struct {
	Name string         `salt:"name"`
	_    module.Ignored `salt:"**kwargs"`
	repoKeywords
}

// groupDiff says which of a group's packages are installed and which are not.
func groupDiff(ctx context.Context, env *module.Env, a groupDiffArgs) (value.Value, error) {
	g, err := a.readPackages(ctx, env, a.Name, nil)
	if err != nil {
		return nil, err
	}
	installed, err := inventory(ctx, env)
	diff := value.NewDict()
	for _, kind := range memberKinds() {
		diff.Set(kind, value.DictOf(
			"installed", slices.DeleteFunc(g.sorted(kind), func(name string) bool { return installed[name] == nil }),
			"not installed", slices.DeleteFunc(g.sorted(kind), func(name string) bool { return installed[name] != nil })))
	}
	return diff, err
}

type groupInstallArgs struct {
	Name    value.Value `salt:"name"`
	Skip    value.Value `salt:"skip,default=[]"`
	Include value.Value `salt:"include,default=[]"`
	Kwargs  *value.Dict `salt:"**kwargs"`
}

// groupInstall installs the mandatory and default packages of groups, less those in skip and with those in include.
func groupInstall(ctx context.Context, env *module.Env, a groupInstallArgs) (value.Value, error) {
	repos, err := module.Bind[groupDiffArgs](ctx, env, "group_install", module.ArgsOf("", module.Kwargs{Dict: a.Kwargs}))
	if err != nil {
		return nil, err
	}
	if !value.Truth(a.Name) {
		return nil, module.Invalidf("no groups specified")
	}
	names, skip := pkgjob.Split(a.Include), pkgjob.Split(a.Skip)
	for _, name := range pkgjob.Split(a.Name) {
		g, err := repos.readPackages(ctx, env, name, nil)
		if err != nil {
			return nil, err
		}
		names = slices.Concat(names, g.sorted("mandatory"), slices.DeleteFunc(g.sorted("default"), func(name string) bool { return slices.Contains(skip, name) }))
	}
	installed, err := inventory(ctx, env)
	slices.Sort(names)
	names = slices.DeleteFunc(slices.Compact(names), func(name string) bool { return installed[name] != nil })
	if err != nil || len(names) == 0 {
		return value.NewDict(), err
	}
	return env.Call(ctx, "pkg.install", module.Kwargs{Dict: a.Kwargs}, module.Kw("pkgs", names))
}
