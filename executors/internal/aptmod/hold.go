package aptmod

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"

	"pinch/internal/module"
	"pinch/internal/pkgjob"
	"pinch/internal/value"
	"pinch/internal/yaml"
)

type holdArgs struct {
	pkgjob.HoldArgs
	_ module.Ignored `salt:"**kwargs"`
}

// hold keeps packages at their present versions.
func hold(ctx context.Context, env *module.Env, a holdArgs) (value.Value, error) {
	return a.Each(func(name string) module.Result {
		old, fullName, err := selectionOf(ctx, env, name)
		switch {
		case err != nil:
			return module.Failed(err.Error())
		case old == "hold":
			return module.Unchanged("Package " + name + " is already set to be held.")
		case pkgjob.IsDryRun(env):
			return module.Pending("Package "+name+" is set to be held.", nil)
		}
		return reselect(ctx, env, fullName, old, "hold", "Package "+name+" is now being held.")
	})
}

// unhold lets packages be upgraded again.
func unhold(ctx context.Context, env *module.Env, a holdArgs) (value.Value, error) {
	return a.Each(func(name string) module.Result {
		old, fullName, err := selectionOf(ctx, env, name)
		switch {
		case err != nil:
			return module.Failed(err.Error())
		case old == "":
			return module.Failed("Package " + name + " does not have a state.")
		case old != "hold":
			return module.Unchanged("Package " + name + " is already set not to be held.")
		case pkgjob.IsDryRun(env):
			return module.Pending("Package "+name+" is set not to be held.", nil)
		}
		return reselect(ctx, env, fullName, old, "install", "Package "+name+" is no longer being held.")
	})
}

func reselect(ctx context.Context, env *module.Env, name, old, wanted, comment string) module.Result {
	pkgjob.Forget(env)
	if err := newApt(ctx, env).Select(ctx, wanted, name); err != nil {
		return module.Failed(err.Error())
	}
	// For a package that it has never heard of, dpkg only warns.
	if now, _, err := selectionOf(ctx, env, name); err != nil || now != wanted {
		return module.Failed("Package " + name + " is not known to dpkg.")
	}
	return module.Changed(comment, selectionChange(old, wanted))
}

func selectionChange(old, now string) *value.Dict {
	if old == "" {
		return value.DictOf("old", nil, "new", now)
	}
	return value.DictOf("old", old, "new", now)
}

// selectionOf returns a package's selection, and its name in a form that dpkg takes even if it is installed for
// several architectures. Of those, a bare name means the host's own.
func selectionOf(ctx context.Context, env *module.Env, name string) (selection, fullName string, err error) {
	out, err := pkgjob.Query(ctx, "dpkg", "--get-selections", "--", name)
	fullName, normalize := name, normalizer(env)
	for _, line := range pkgjob.Lines(out) {
		switch f := strings.Fields(line); {
		case len(f) != 2:
		case normalize(f[0]) == normalize(name):
			return f[1], f[0], err
		case selection == "":
			selection = f[1]
		}
	}
	return selection, fullName, err
}

// parseSelections maps each selection to its packages.
func parseSelections(text string) *value.Dict {
	selections := value.NewDict()
	for line := range strings.Lines(text) {
		if f := strings.Fields(line); len(f) == 2 {
			selections.Set(f[1], append(value.Listify(selections.Get(f[1])), value.Str(f[0])))
		}
	}
	return selections
}

type getSelectionsArgs struct {
	Pattern string `salt:"pattern,default=None"`
	State   string `salt:"state,default=None"`
}

// getSelections groups the packages that match pattern by what dpkg means to do with them: install, hold,
// deinstall or purge. With state it returns only that group.
func getSelections(ctx context.Context, _ *module.Env, a getSelectionsArgs) (value.Value, error) {
	out, err := pkgjob.Query(ctx, "dpkg", "--get-selections", "--", cmp.Or(a.Pattern, "*"))
	selections := parseSelections(out)
	if a.State != "" {
		return value.DictOf(a.State, value.Listify(selections.Get(a.State))), err
	}
	return selections, err
}

type setSelectionsArgs struct {
	Path      string      `salt:"path,default=None"`
	Selection value.Value `salt:"selection,default=None"`
	Clear     bool        `salt:"clear,default=False"`
	Saltenv   string      `salt:"saltenv,default=base"`
}

// setSelections sets what dpkg means to do with packages, from a file in dpkg's format or a dict such as
// {hold: [a, b]}. With clear, all others are marked for removal.
func setSelections(ctx context.Context, env *module.Env, a setSelectionsArgs) (value.Value, error) {
	changes := value.NewDict()
	selections, err := a.read(ctx, env)
	if err != nil || selections.Len() == 0 || pkgjob.IsDryRun(env) {
		return changes, err
	}
	defer pkgjob.Forget(env)
	apt := newApt(ctx, env)
	if a.Clear {
		if err := apt.ClearSelections(ctx); err != nil {
			return nil, err
		}
	}
	out, err := pkgjob.Query(ctx, "dpkg", "--get-selections", "*")
	current := map[string]string{}
	for selection, names := range parseSelections(out).Fields() {
		for _, name := range value.Strings(names) {
			current[name] = selection
		}
	}
	for selection, list := range selections.Fields() {
		names := slices.DeleteFunc(value.Strings(list), func(name string) bool { return current[name] == selection })
		if err == nil && len(names) > 0 {
			err = apt.Select(ctx, selection, names...)
		}
		for _, name := range names {
			changes.Set(name, selectionChange(current[name], selection))
		}
	}
	return changes, err
}

func (a setSelectionsArgs) read(ctx context.Context, env *module.Env) (*value.Dict, error) {
	given := a.Selection
	if text, isText := given.(value.Str); isText {
		var err error
		if given, err = yaml.Load(string(text)); err != nil {
			return nil, module.Invalidf("Improperly-formatted selection: %w", err)
		}
	}
	selections, isDict := given.(*value.Dict)
	switch {
	case a.Path != "" && value.Truth(given):
		return nil, module.Invalidf("The 'selection' and 'path' arguments to pkg.set_selections are mutually exclusive, and cannot be specified together")
	case value.Truth(given) && !isDict:
		return nil, module.Invalidf("Improperly-formatted selection: it must be a dictionary")
	case a.Path != "":
		path, err := pkgjob.LocalFile(ctx, env, a.Path, a.Saltenv)
		if err != nil {
			return nil, err
		}
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		selections = parseSelections(string(text))
	}
	unknown := slices.DeleteFunc(texts(selections.Keys()), func(selection string) bool {
		return slices.Contains([]string{"install", "hold", "deinstall", "purge"}, selection)
	})
	if len(unknown) > 0 {
		return nil, module.Invalidf("Invalid state(s): %s", strings.Join(unknown, ", "))
	}
	return selections, nil
}
