package gitstate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"pinch/internal/git"
	"pinch/internal/module"
	"pinch/internal/value"
)

type configFile struct {
	Repo string `salt:"repo,default=None"`
	account
	OutputEncoding string      `salt:"output_encoding,default=None"`
	Kwargs         *value.Dict `salt:"**kwargs"`
	Global         bool        `salt:"global,default=False"`
}

// problem says what is wrong with the arguments, if anything.
func (c configFile) problem() string {
	if invalid := git.InvalidKeywords(c.Kwargs); invalid != "" || c.Global || c.Repo != "" {
		return invalid
	}
	return "Non-global config options require the 'repo' argument to be set"
}

type configSetArgs struct {
	Name     string      `salt:"name"`
	Value    *string     `salt:"value,default=None"`
	Multivar value.Value `salt:"multivar,default=None"`
	configFile
}

// configSet gives a key of a repository's configuration, or of the user's global one, a value or a list of values.
func configSet(ctx context.Context, env *module.Env, a configSetArgs) (module.Result, error) {
	wanted := git.CommaList(a.Multivar)
	shown := value.String(value.Of(wanted))
	switch {
	case a.Value != nil && wanted != nil:
		return module.Failed("Only one of 'value' and 'multivar' is permitted"), nil
	case a.problem() != "":
		return module.Failed(a.problem()), nil
	case a.Value != nil:
		wanted, shown = []string{*a.Value}, "'"+*a.Value+"'"
	case len(wanted) == 0:
		return module.Failed("One of 'value' and 'multivar' is required"), nil
	}
	repo, key := a.repo(env, a.Repo, a.OutputEncoding), choose(a.Global, "Global key '", "'")+a.Name+"'"
	current, err := repo.Config(ctx, a.Global, a.Name)
	action, change := "set to", value.DictOf("old", current, "new", wanted)
	if current == nil {
		action, change = "added as", value.DictOf("old", value.None, "new", wanted)
	}
	switch {
	case err == nil && slices.Equal(current, wanted):
		return module.Unchanged(key + " is already set to " + shown), nil
	case env.Test:
		return module.Pending(key+" would be "+action+" "+shown, change), nil
	}
	if err := repo.SetConfig(ctx, a.Global, a.Name, wanted); err != nil {
		return module.Failedf("Failed to set %s'%s' to %s: %s", choose(a.Global, "global key ", ""), a.Name, shown, git.Reason(err)), nil
	}
	return module.Changed(key+" was "+action+" "+shown, value.DictOf(a.Name, change)), nil
}

type configUnsetArgs struct {
	Name       string `salt:"name"`
	ValueRegex string `salt:"value_regex,default=None"`
	configFile
	All bool `salt:"all,default=False"`
}

// configUnset removes the keys that name matches as a regular expression, or only their values that match
// value_regex. Removing several values of one key takes all=True.
func configUnset(ctx context.Context, env *module.Env, a configUnsetArgs) (module.Result, error) {
	if a.problem() != "" {
		return module.Failed(a.problem()), nil
	}
	repo := a.repo(env, a.Repo, a.OutputEncoding)
	matches, err := repo.ConfigMatching(ctx, a.Global, "^"+strings.TrimRight(strings.TrimLeft(a.Name, "^"), "$")+"$", a.ValueRegex)
	if err != nil {
		return module.Failed(git.Reason(err)), nil
	}
	var several []string
	for key, values := range matches.Fields() {
		if texts := value.Strings(values); len(texts) > 1 {
			several = append(several, key+" ("+strings.Join(texts, ", ")+")")
		}
	}
	switch {
	case matches.Len() == 0:
		return module.Unchanged("No matching keys are set"), nil
	case len(several) > 0 && !a.All:
		subject := choose(a.ValueRegex != "", "Multiple values are matched by value_regex for the following keys", "Multivar(s) matched by the key expression")
		return module.Failedf("%s (set 'all' to True to force removal): %s", subject, strings.Join(several, "; ")), nil
	case env.Test:
		return module.Pending(fmt.Sprintf("%d key(s) would have value(s) unset", matches.Len()), matches), nil
	}
	removed := value.NewDict()
	for key, values := range matches.Fields() {
		if err := repo.UnsetConfig(ctx, a.Global, true, key, a.ValueRegex); err != nil {
			return module.Failedf("Failed to unset '%s': %s", key, git.Reason(err)).WithChanges(removed), nil
		}
		removed.Set(key, values)
	}
	return module.Changed("Value(s) successfully unset", removed), nil
}
