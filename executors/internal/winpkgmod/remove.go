//go:build windows

package winpkgmod

import (
	"context"
	"slices"

	"pinch/internal/module"
	"pinch/internal/pkgspec"
	"pinch/internal/poll"
	"pinch/internal/value"
)

// settleSeconds is how long a removal waits for the registry. Many uninstallers return at once, and leave the work to
// a copy of themselves.
const settleSeconds = 15

type removeArgs struct {
	Name string      `salt:"name,default=None"`
	Pkgs value.Value `salt:"pkgs,default=None"`
	options
	Refresh    value.Value `salt:"refresh,default=False"`
	ExtraFlags string      `salt:"extra_uninstall_flags,default=None"`
}

// remove runs the uninstallers of packages, for the given version or else all that are installed, and returns what changed.
func remove(ctx context.Context, env *module.Env, a removeArgs) (value.Value, error) {
	if a.Name == "" && !value.Truth(a.Pkgs) {
		return value.Str(noTargets), nil
	}
	t, err := begin(ctx, env, a.Name, a.Pkgs, value.IsTrue(a.Refresh), a.options)
	if err != nil {
		return nil, err
	}
	var removed []string
	for _, target := range t.targets {
		for _, version := range t.versionsToRemove(target) {
			worked, err := t.uninstall(ctx, target.Name, version, a.ExtraFlags)
			if err != nil {
				return nil, t.failure(err)
			} else if worked {
				removed = append(removed, target.Name)
			}
		}
	}
	poll.Until(ctx, settleSeconds, 0.25, func() bool {
		now := t.db.installed()
		return t.needsReboot || !slices.ContainsFunc(removed, func(name string) bool { return slices.Equal(now[name], t.before[name]) })
	})
	return t.outcome(), nil
}

// versionsToRemove returns the versions whose definitions say how to remove the target.
func (t *transaction) versionsToRemove(target pkgspec.Target) []string {
	name, installed := target.Name, t.before[target.Name]
	switch {
	case !t.isDefined(name):
		return nil
	case len(installed) == 0:
		t.note(name, "current", "not installed")
		return nil
	case target.Version == "" || target.Version == latest && t.db.definition(name, latest) != nil:
	case slices.Contains(installed, target.Version):
		installed = []string{target.Version}
	case t.db.definition(name, target.Version) == nil && t.db.definition(name, latest) == nil:
		installed = []string{target.Version} // to be noted below
	default:
		t.note(name, "current", target.Version+" not installed")
		return nil
	}
	var versions []string
	for _, version := range installed {
		switch {
		case t.db.definition(name, version) != nil:
			versions = append(versions, version)
		case t.db.definition(name, latest) == nil:
			t.note(name, "current", version+" no definition, cannot removed")
		case !slices.Contains(versions, latest):
			versions = append(versions, latest)
		}
	}
	return versions
}

func (t *transaction) uninstall(ctx context.Context, name, version, extraFlags string) (worked bool, err error) {
	definition := t.db.definition(name, version)
	uninstaller, flags := textOf(definition, "uninstaller"), textOf(definition, "uninstall_flags")
	if uninstaller == "" && flags != "" {
		uninstaller = textOf(definition, "installer")
	}
	if uninstaller == "" {
		t.note(name, "no uninstaller defined", version)
		return false, nil
	}
	file, found, err := t.fetch(ctx, name, uninstaller, definition, "") // of a moving installer, the copy that was installed
	if !found {
		return false, err
	}
	return t.run(ctx, name, "uninstall status", commandOf(definition, "/X", file, flags, extraFlags), value.None)
}
