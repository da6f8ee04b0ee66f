package yummod

import (
	"context"
	"errors"
	"slices"
	"strings"

	"pinch/internal/module"
	"pinch/internal/pkgjob"
	"pinch/internal/pyre"
	"pinch/internal/value"
)

// locks are entries of the versionlock plugin: "name-epoch:version-release.*", or yum's "epoch:name-version-release.*".
type locks []string

func lockedName(lock string) string {
	parts := strings.Split(lock, "-")
	name := strings.Join(parts[:max(len(parts)-2, 0)], "-")
	return name[strings.IndexByte(name, ':')+1:]
}

func (l locks) on(names ...string) locks {
	return slices.DeleteFunc(slices.Clone(l), func(lock string) bool { return !slices.Contains(names, lockedName(lock)) })
}

// toDelete returns the arguments that free packages: yum wants whole entries, and dnf5 only names.
func (l locks) toDelete(names ...string) []string {
	if program() == "yum" {
		return l.on(names...)
	}
	return names
}

func currentLocks(ctx context.Context, env *module.Env) (locks, error) {
	plugin := "python3-dnf-plugin-versionlock"
	if program() == "yum" {
		plugin = "yum-plugin-versionlock"
	}
	installed, err := inventory(ctx, env)
	if err != nil {
		return nil, err
	}
	if installed[plugin] == nil && program() != "dnf5" { // dnf5 has it built in
		return nil, module.Invalidf("Cannot proceed, %s is not installed.", plugin)
	}
	return newDNF(ctx, env).Locks(ctx)
}

func versionlock(ctx context.Context, env *module.Env, command string, args ...string) error {
	if problems := complaints(newDNF(ctx, env).Query(ctx, append([]string{"versionlock", command}, args...)...)); problems != nil {
		return errors.New(problems[0])
	}
	return nil
}

type holdArgs struct {
	pkgjob.HoldArgs
	Normalize module.Ignored `salt:"normalize,default=True"`
	_         module.Ignored `salt:"**kwargs"`
}

// hold keeps packages at their present versions. It needs the versionlock plugin.
func hold(ctx context.Context, env *module.Env, a holdArgs) (value.Value, error) {
	current, err := currentLocks(ctx, env)
	if err != nil {
		return nil, err
	}
	return a.Each(func(name string) module.Result {
		switch {
		case len(current.on(normalizer(env)(name))) > 0:
			return module.Unchanged("Package " + name + " is already set to be held.")
		case pkgjob.IsDryRun(env):
			return module.Pending("Package "+name+" is set to be held.", nil)
		}
		if err := versionlock(ctx, env, "add", name); err != nil {
			env.Log.Error(err.Error())
			return module.Failed("Package " + name + " was unable to be held.")
		}
		return module.Changed("Package "+name+" is now being held.", value.DictOf("new", "hold", "old", ""))
	})
}

type unholdArgs struct {
	pkgjob.HoldArgs
	_ module.Ignored `salt:"**kwargs"`
}

// unhold lets packages be upgraded again. It needs the versionlock plugin.
func unhold(ctx context.Context, env *module.Env, a unholdArgs) (value.Value, error) {
	current, err := currentLocks(ctx, env)
	if err != nil {
		return nil, err
	}
	return a.Each(func(name string) module.Result {
		normal := normalizer(env)(name)
		switch {
		case len(current.on(normal)) == 0:
			return module.Unchanged("Package " + name + " is not being held.")
		case pkgjob.IsDryRun(env):
			return module.Pending("Package "+name+" is set to be unheld.", nil)
		}
		if err := versionlock(ctx, env, "delete", current.toDelete(normal)...); err != nil {
			env.Log.Error(err.Error())
			return module.Failed("Package " + name + " was unable to be unheld.")
		}
		return module.Changed("Package "+name+" is no longer held.", value.DictOf("new", "", "old", "hold"))
	})
}

type listHoldsArgs struct {
	Pattern string `salt:"pattern,default=[\\w+]+(?:[.-][^-]+)*"`
	Full    bool   `salt:"full,default=True"`
}

// listHolds lists the locks on packages whose names match a regular expression, or without full just the names.
func listHolds(ctx context.Context, env *module.Env, a listHoldsArgs) (value.Value, error) {
	pattern, err := pyre.Compile("(?:"+a.Pattern+`)-\S`, 0)
	if err != nil {
		return nil, module.Invalidf("Invalid pattern: %w", err)
	}
	current, err := currentLocks(ctx, env)
	if err != nil {
		return nil, err
	}
	var listed []string
	for _, lock := range current {
		switch match, err := pattern.Search(lock); {
		case err != nil:
			return nil, err
		case match == nil:
		case a.Full:
			listed = append(listed, lock)
		default:
			listed = append(listed, lockedName(lock))
		}
	}
	return value.Of(listed), nil
}
