package gitmod

import (
	"context"

	"pinch/internal/git"
	"pinch/internal/module"
	"pinch/internal/value"
)

type configFile struct {
	Cwd string `salt:"cwd,default=None"`
	common
	keywords
	Global bool `salt:"global,default=False"`
}

func (c configFile) open(ctx context.Context, env *module.Env) (git.Repo, error) {
	if err := c.check(); err != nil {
		return git.Repo{}, err
	}
	if c.Cwd == "" && !c.Global {
		return git.Repo{}, module.Invalidf("'cwd' argument required unless global=True")
	}
	return c.repo(ctx, env, c.Cwd), nil
}

type configGetArgs struct {
	Key string `salt:"key"`
	configFile
	All bool `salt:"all,default=False"`
}

// configGet returns the last value of a key, or with all a list of them. It is None if the key is not set.
func configGet(ctx context.Context, env *module.Env, a configGetArgs) (value.Value, error) {
	repo, err := a.open(ctx, env)
	if err != nil {
		return nil, err
	}
	switch values, err := repo.Config(ctx, a.Global, a.Key); {
	case err != nil || values == nil:
		return value.None, err
	case a.All:
		return value.Of(values), nil
	default:
		return value.Str(values[len(values)-1]), nil
	}
}

type configMatchArgs struct {
	Key        string `salt:"key"`
	ValueRegex string `salt:"value_regex,default=None"`
	configFile
}

// configGetRegexp maps the keys that match a regular expression to lists of their values.
func configGetRegexp(ctx context.Context, env *module.Env, a configMatchArgs) (value.Value, error) {
	repo, err := a.open(ctx, env)
	if err != nil {
		return nil, err
	}
	return repo.ConfigMatching(ctx, a.Global, a.Key, a.ValueRegex)
}

type configSetArgs struct {
	Key      string      `salt:"key"`
	Value    *string     `salt:"value,default=None"`
	Multivar value.Value `salt:"multivar,default=None"`
	configFile
	Add bool `salt:"add,default=False"`
}

// configSet gives a key one value, one more with add, or those of multivar. It returns all that the key then has.
func configSet(ctx context.Context, env *module.Env, a configSetArgs) (value.Value, error) {
	repo, err := a.open(ctx, env)
	switch {
	case err != nil:
	case a.Value != nil && !value.IsNone(a.Multivar):
		err = module.Invalidf("Only one of 'value' and 'multivar' is permitted")
	case a.Value == nil && value.IsNone(a.Multivar):
		err = module.Invalidf("One of 'value' and 'multivar' is required")
	case a.Value == nil:
		err = repo.SetConfig(ctx, a.Global, a.Key, git.CommaList(a.Multivar))
	case a.Add:
		err = repo.AddConfig(ctx, a.Global, a.Key, *a.Value)
	default:
		err = repo.SetConfig(ctx, a.Global, a.Key, []string{*a.Value})
	}
	if err != nil {
		return nil, err
	}
	return configGet(ctx, env, configGetArgs{a.Key, a.configFile, true})
}

type configUnsetArgs struct {
	configMatchArgs
	All bool `salt:"all,default=False"`
}

// configUnset removes a key, or its values that match value_regex. Removing several takes all=True.
func configUnset(ctx context.Context, env *module.Env, a configUnsetArgs) (value.Value, error) {
	repo, err := a.open(ctx, env)
	if err != nil {
		return nil, err
	}
	err = repo.UnsetConfig(ctx, a.Global, a.All, a.Key, a.ValueRegex)
	switch git.Code(err) {
	case 0, -1:
		return value.True, err
	case git.InvalidKey:
		return nil, module.Errorf("Section or key is invalid")
	case git.NothingToUnset:
		if values, _ := repo.Config(ctx, a.Global, a.Key); values == nil {
			return nil, module.Errorf("Key '%s' does not exist", a.Key)
		}
		return nil, module.Errorf("Multiple values exist for key '%s'%s", a.Key, when(a.ValueRegex != "", " and value_regex matches multiple values"))
	case git.InvalidPattern:
		return nil, module.Errorf("The value_regex is invalid")
	}
	return nil, module.Errorf("Failed to unset key '%s', git config returned exit code %d; %s", a.Key, git.Code(err), git.Reason(err))
}
