// Package pkgrepostate is the pkgrepo state module.
package pkgrepostate

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"pinch/internal/aptsource"
	"pinch/internal/module"
	"pinch/internal/pkgjob"
	"pinch/internal/systool"
	"pinch/internal/value"
)

const dryRunCaveat = "This may cause pkg states to behave differently than stated if this action is repeated " +
	"without test=True, due to the differences in the configured repositories."

// Available holds where the pkg module can change repositories.
func Available(env *module.Env) error {
	if !env.Functions.HasOwn(env, "pkg.mod_repo") {
		return errors.New("pkg.mod_repo is not available")
	}
	return nil
}

// Funcs lists the functions of the module.
func Funcs() []module.Func {
	return []module.Func{
		module.DefState("absent", absent),
		module.DefState("managed", managed),
	}
}

func usesApt(env *module.Env) bool { return pkgjob.IsFamily(env, "Debian", "aptpkg") }

// shorthands name a repository in place of a state's name. Each counts only on its own family.
type shorthands struct {
	PPA  string `salt:"ppa,default=None"`
	Copr string `salt:"copr,default=None"`
}

func (s shorthands) repo(env *module.Env, name string) string {
	switch {
	case s.PPA != "" && usesApt(env):
		return "ppa:" + strings.TrimPrefix(s.PPA, "ppa:")
	case s.Copr != "" && !usesApt(env):
		return "copr:" + strings.TrimPrefix(s.Copr, "copr:")
	}
	return name
}

func getRepo(ctx context.Context, env *module.Env, repo string, kwargs *value.Dict) (*value.Dict, error) {
	return systool.CallDict(ctx, env, "pkg.get_repo", repo, module.Kwargs{Dict: kwargs})
}

type absentArgs struct {
	Name   string      `salt:"name"`
	Kwargs *value.Dict `salt:"**kwargs"`
	shorthands
}

// absent makes sure that a repository is not configured. With keyid it also removes that apt key.
func absent(ctx context.Context, env *module.Env, a absentArgs) (module.Result, error) {
	name := a.repo(env, a.Name)
	removeKey := a.Kwargs.GetBool("keyid") || a.Kwargs.GetBool("keyid_ppa")
	if removeKey && !env.Functions.HasOwn(env, "pkg.del_repo_key") {
		return module.Failed("Repo key management is not implemented for this platform"), nil
	}
	settings, err := getRepo(ctx, env, name, a.Kwargs)
	switch line := aptsource.ParseLine(name); {
	case err != nil:
		return module.Failedf("Failed to configure repo '%s': %s", name, err), nil
	case settings.Len() == 0, line != nil && !aptsource.SameSet(line.Architectures, value.Strings(settings.Get("architectures"))):
		return module.Unchanged(fmt.Sprintf("Package repo %s is absent", name)), nil
	case env.Test:
		return module.Pending(fmt.Sprintf("Package repo '%s' will be removed. %s", name, dryRunCaveat), nil), nil
	}

	if _, err := env.Call(ctx, "pkg.del_repo", name, module.Kwargs{Dict: a.Kwargs}); err != nil {
		return module.Failed(err.Error()), nil
	}
	result := module.Changed("Removed repo "+name, value.DictOf("repo", name))
	if !removeKey {
		return result, nil
	}
	id, err := env.Call(ctx, "pkg.del_repo_key", name, module.Kwargs{Dict: a.Kwargs})
	if err != nil {
		return module.Failedf("%s, but failed to remove key: %s", result.Comment, err).WithChanges(result.Changes), nil
	}
	result.Changes.Set("keyid", id)
	result.Comment += ", and keyid " + value.String(id)
	return result, nil
}
