package pkgrepostate

import (
	"context"
	"slices"
	"strings"

	"pinch/internal/module"
	"pinch/internal/value"
	"pinch/internal/yumrepo"
)

func planYum(ctx context.Context, env *module.Env, repo string, a managedArgs) (plan, error) {
	p := plan{kwargs: a.Kwargs.Copy()}
	humanName := p.kwargs.Delete("humanname")
	if humanName == nil {
		humanName = value.Str(a.Name)
	}
	p.kwargs.Update(value.DictOf("name", humanName, "enabled", a.isEnabled()))
	before, err := getRepo(ctx, env, repo, p.kwargs)
	if p.isNew = before.Len() == 0; p.isNew || err != nil {
		return p, err
	}

	keys := value.Strings(value.Tuple(p.kwargs.Keys()))
	p.changes = differences(before, p.kwargs, slices.DeleteFunc(slices.Clone(keys), func(key string) bool {
		return isSettled(key, before.Get(key), p.kwargs.Get(key))
	}))
	p.confirm = func() (*value.Dict, error) {
		after, err := getRepo(ctx, env, repo, p.kwargs)
		return differences(before, after, keys), err
	}
	return p, nil
}

// isSettled reports whether a setting, as a .repo file has it or lacks it, is as wanted.
func isSettled(key string, current, wanted value.Value) bool {
	_, isSwitch := wanted.(value.Bool)
	switch {
	case current == nil && key == "enabled":
		return value.IsTrue(wanted)
	case current == nil:
		// Formulas give these on every family, and they mean nothing to dnf.
		return yumrepo.IsUnset(wanted) || slices.Contains([]string{
			"basedir", "strict_config", "refresh", "refresh_db", "file", "clean_file", "key_url", "keyid", "keyserver",
		}, key)
	case key == "comments":
		return yumrepo.Comments(current) == yumrepo.Comments(wanted)
	case isSwitch:
		return slices.Contains([]string{"1", "yes", "true", "on"}, strings.ToLower(value.String(current))) == value.Truth(wanted)
	}
	return value.String(current) == yumrepo.Text(wanted)
}
