package pkgrepostate

import (
	"context"
	"fmt"
	"strings"

	"pinch/internal/module"
	"pinch/internal/value"
)

type managedArgs struct {
	Name string `salt:"name"`
	shorthands
	AptKey        bool        `salt:"aptkey,default=True"`
	Kwargs        *value.Dict `salt:"**kwargs"`
	Enabled       value.Value `salt:"enabled,default=None"`
	Disabled      value.Value `salt:"disabled,default=None"`
	AllowInsecure bool        `salt:"allow_insecure_key,default=True"`
}

// plan is what a managed state has found, and how it would mend it.
type plan struct {
	// isNew and changes are both empty if there is nothing to do.
	isNew   bool
	changes *value.Dict
	// kwargs go to pkg.mod_repo.
	kwargs *value.Dict
	// confirm, if set, returns the changes that pkg.mod_repo has really made.
	confirm func() (*value.Dict, error)
}

// managed makes sure that a repository is configured. For apt the name is a line of sources.list, and a file that
// ends in .sources gets deb822 form. For dnf the name is the id, and the other arguments are its settings.
func managed(ctx context.Context, env *module.Env, a managedArgs) (module.Result, error) {
	if problem := a.check(); problem != "" {
		return module.Failed(problem), nil
	}
	repo, planFor := a.repo(env, a.Name), planYum
	if usesApt(env) {
		planFor = planApt
	}
	p, err := planFor(ctx, env, repo, a)
	if err != nil {
		return module.Failedf("Failed to configure repo '%s': %s", a.Name, err), nil
	}
	switch {
	case p.isNew && env.Test:
		p.changes = value.DictOf("repo", a.Name)
	case p.isNew:
		p.changes, p.confirm = value.DictOf("repo", repo), nil
	case p.changes.Len() == 0:
		return module.Unchanged(fmt.Sprintf("Package repo '%s' already configured", a.Name)), nil
	}
	if env.Test {
		return module.Pending(fmt.Sprintf("Package repo '%s' would be configured. %s", a.Name, dryRunCaveat), p.changes), nil
	}

	if _, err := env.Call(ctx, "pkg.mod_repo", repo, module.Kwargs{Dict: p.kwargs}); err != nil {
		return module.Failedf("Failed to configure repo '%s': %s", a.Name, err), nil
	}
	if p.confirm != nil {
		if p.changes, err = p.confirm(); err != nil {
			return module.Failedf("Failed to confirm config of repo '%s': %s", a.Name, err), nil
		}
	}
	return module.Changed(fmt.Sprintf("Configured package repo '%s'", a.Name), p.changes), nil
}

// check returns what is wrong with the arguments, or "".
func (a managedArgs) check() string {
	switch {
	case a.Kwargs.Has("repo"):
		return "'repo' is not a supported argument for this state. The 'name' argument is probably what was intended."
	case !value.IsNone(a.Enabled) && !value.IsNone(a.Disabled):
		return "Only one of enabled/disabled is allowed"
	case !a.AllowInsecure && strings.HasPrefix(strings.TrimSpace(a.Kwargs.GetStr("key_url")), "http:"):
		return "Cannot have 'key_url' using http with 'allow_insecure_key' set to True"
	}
	return ""
}

func (a managedArgs) isEnabled() bool {
	if value.IsNone(a.Enabled) {
		return !value.IsTrue(a.Disabled)
	}
	return value.IsTrue(a.Enabled)
}

// differences lists the keys whose values are not the same in before and after.
func differences(before, after *value.Dict, keys []string) *value.Dict {
	changes := value.NewDict()
	for _, key := range keys {
		if old, now := value.OrNone(before.Get(key)), value.OrNone(after.Get(key)); !value.Equal(old, now) {
			changes.Set(key, value.DictOf("new", now, "old", old))
		}
	}
	return changes
}
