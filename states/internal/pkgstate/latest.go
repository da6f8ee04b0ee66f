package pkgstate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"pinch/internal/module"
	"pinch/internal/pkgjob"
	"pinch/internal/pkgspec"
	"pinch/internal/value"
)

// maxNamed is how many packages the comments of latest name before they only count them.
const maxNamed = 10

type latestArgs struct {
	Name       string         `salt:"name"`
	Refresh    value.Value    `salt:"refresh,default=None"`
	FromRepo   value.Value    `salt:"fromrepo,default=None"`
	SkipVerify bool           `salt:"skip_verify,default=False"`
	Pkgs       value.Value    `salt:"pkgs,default=None"`
	WatchFlags module.Ignored `salt:"watch_flags,default=True"`
	Kwargs     *value.Dict    `salt:"**kwargs"`
}

// latest makes sure that packages are installed in the newest version that the repositories have.
func latest(ctx context.Context, env *module.Env, a latestArgs) (module.Result, error) {
	m := newManager(env, a.Kwargs)
	m.kwargs.Set("fromrepo", a.FromRepo)
	names := []string{a.Name}
	switch {
	case a.Kwargs.GetBool("sources"):
		return module.Failed(`The "sources" parameter is not supported.`), nil
	case isEmptyList(a.Pkgs):
		return module.Unchanged("No packages to install provided"), nil
	case value.Truth(a.Pkgs):
		targets, err := pkgspec.FromPkgs(a.Pkgs, m.normalizer(ctx))
		if len(targets) == 0 {
			return module.Failed(`Invalidly formatted "pkgs" parameter. See minion log.`), err
		}
		names = targets.Names()
	}

	newer, err := m.dict(ctx, "latest_version", names, "refresh", pkgjob.NeedsRefresh(env, a.Refresh))
	if err != nil {
		return module.Failedf("An error was encountered while checking the newest available version of package(s): %s", err), nil
	}
	current, err := m.dict(ctx, "version", names)
	if err != nil {
		return module.Failed(err.Error()), nil
	}
	u := update{manager: m, newer: newer, current: current}
	u.behind, u.upToDate = partition(names, newer.GetBool)
	var unknown summary
	for _, name := range u.upToDate {
		if !current.GetBool(name) {
			unknown.fail(fmt.Sprintf("No information found for '%s'.", name))
		}
	}
	switch {
	case unknown.failed:
		return unknown.result(" ", nil), nil
	case len(u.behind) == 0:
		return module.Unchanged(allUpToDate(names)), nil
	case env.Test:
		return u.predict(), nil
	}
	return u.carryOut(ctx, a.SkipVerify), nil
}

func allUpToDate(names []string) string {
	switch {
	case len(names) > maxNamed:
		return fmt.Sprintf("All %d packages are up-to-date.", len(names))
	case len(names) > 1:
		return fmt.Sprintf("All packages are up-to-date (%s).", sortedList(names))
	}
	return fmt.Sprintf("Package %s is already up-to-date", names[0])
}

// update is a latest state that has work to do.
type update struct {
	manager
	behind, upToDate []string
	newer, current   *value.Dict
}

func (u update) predict() module.Result {
	comment := "The following packages would be installed/upgraded: " + sortedList(u.behind)
	var described []string
	for _, name := range slices.Sorted(slices.Values(u.upToDate)) {
		described = append(described, fmt.Sprintf("%s (%s)", name, u.current.GetStr(name)))
	}
	if len(described) > maxNamed {
		comment += fmt.Sprintf("\n%d packages are already up-to-date", len(described))
	} else if len(described) > 0 {
		comment += "\nThe following packages are already up-to-date: " + list(described)
	}
	changes := value.NewDict()
	for _, name := range u.behind {
		changes.Set(name, change(u.current.GetStr(name), u.newer.GetStr(name)))
	}
	return module.Pending(comment, changes)
}

func (u update) carryOut(ctx context.Context, skipVerify bool) module.Result {
	targets := make(pkgspec.Targets, len(u.behind))
	for i, name := range u.behind {
		targets[i].Name = name
		if u.onWindows() { // where a package without a version is installed only if it is missing
			targets[i].Version = u.newer.GetStr(name)
		}
	}
	changes, err := u.dict(ctx, "install", nil, "pkgs", targets.Arg(), "refresh", false, "skip_verify", skipVerify)
	if err != nil {
		result := module.Failedf("An error was encountered while installing package(s): %s", err)
		return result.WithChanges(failure(err, "").Changes)
	}
	done, failed := partition(u.behind, func(name string) bool {
		if u.onWindows() && u.newer.GetStr(name) == "latest" {
			return installerWorked(changes, name)
		}
		return slices.Contains(strings.Split(changes.GetDict(u.normalizer(ctx)(name)).GetStr("new"), ","), u.newer.GetStr(name))
	})
	var s summary
	switch {
	case len(failed) == 0:
	case changes.Len() > 0:
		s.fail("The following packages failed to update: " + sortedList(failed))
	case len(failed) > maxNamed:
		s.fail(fmt.Sprintf("%d targeted packages failed to update. See debug log for details.", len(failed)))
	case len(failed) > 1:
		s.fail(fmt.Sprintf("The following targeted packages failed to update. See debug log for details: (%s).", sortedList(failed)))
	default:
		s.fail(fmt.Sprintf("Package %s failed to update.", failed[0]))
	}
	if len(done) > 0 {
		s.add("The following packages were successfully installed/upgraded: " + sortedList(done))
	}
	if len(u.upToDate) > maxNamed {
		s.add(fmt.Sprintf("%d packages were already up-to-date ", len(u.upToDate)))
	} else if len(u.upToDate) > 0 {
		s.add("The following packages were already up-to-date: " + sortedList(u.upToDate))
	}
	return s.result(" ", changes)
}

type uptodateArgs struct {
	Name    module.Ignored `salt:"name"`
	Refresh value.Value    `salt:"refresh,default=False"`
	Pkgs    value.Value    `salt:"pkgs,default=None"`
	Kwargs  *value.Dict    `salt:"**kwargs"`
}

// uptodate makes sure that no installed package, or none of those in pkgs, has an upgrade.
func uptodate(ctx context.Context, env *module.Env, a uptodateArgs) (module.Result, error) {
	if _, isBool := a.Refresh.(value.Bool); !isBool {
		return module.Failed("refresh must be either True or False"), nil
	}
	m := manager{env, a.Kwargs}
	upgrades, err := m.dict(ctx, "list_upgrades", nil, "refresh", a.Refresh)
	if err != nil {
		return module.Failed(err.Error()), nil
	}
	current, err := m.inventory(ctx)
	if err != nil {
		return module.Failed(err.Error()), nil
	}
	only, limited := value.Items(a.Pkgs)
	expected := value.NewDict()
	for name, version := range upgrades.Fields() {
		if !limited || value.Contains(only, value.Str(name)) {
			expected.Set(name, change(current.Joined(name), value.String(version)))
		}
	}
	switch {
	case expected.Len() == 0:
		return module.Unchanged("System is already up-to-date"), nil
	case env.Test:
		return module.Pending("System update will be performed", expected), nil
	}
	changes, err := m.dict(ctx, "upgrade", nil, "refresh", false, "pkgs", a.Pkgs)
	if err != nil {
		return failure(err, "updating packages"), nil
	}
	if _, missed := partition(value.Strings(value.Tuple(expected.Keys())), changes.Has); limited && len(missed) > 0 {
		return module.Failed("The following package(s) failed to update: " + list(missed)).WithChanges(changes), nil
	}
	return module.Changed("Upgrade ran successfully", changes), nil
}
