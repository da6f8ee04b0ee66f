package pkgstate

import (
	"context"
	"slices"

	"pinch/internal/module"
	"pinch/internal/pkgjob"
	"pinch/internal/pkgspec"
	"pinch/internal/value"
)

type downloadedArgs struct {
	Name        string      `salt:"name"`
	Version     string      `salt:"version,default=None"`
	Pkgs        value.Value `salt:"pkgs,default=None"`
	FromRepo    value.Value `salt:"fromrepo,default=None"`
	IgnoreEpoch *bool       `salt:"ignore_epoch,default=None"`
	Kwargs      *value.Dict `salt:"**kwargs"`
}

// downloaded makes sure that packages are in the package manager's cache. It does not install them.
func downloaded(ctx context.Context, env *module.Env, a downloadedArgs) (module.Result, error) {
	if isEmptyList(a.Pkgs) {
		return module.Unchanged("No packages to download provided"), nil
	}
	m := newManager(env, a.Kwargs)
	targets, err := pkgjob.Request{Name: a.Name, Version: a.Version, Pkgs: a.Pkgs}.Targets(m.normalizer(ctx))
	if err != nil {
		return module.Failed(err.Error()), nil
	}
	missing, err := m.notDownloaded(ctx, targets, a.IgnoreEpoch)
	switch {
	case err != nil:
		return module.Failed(err.Error()), nil
	case len(missing) == 0 && slices.ContainsFunc(targets, func(t pkgspec.Target) bool { return t.Version != "" }):
		return module.Unchanged("All specified packages (matching specified versions) are already downloaded"), nil
	case len(missing) == 0:
		return module.Unchanged("All specified packages are already downloaded"), nil
	case env.Test:
		return module.Pending("The following packages would be downloaded: "+list(missing.Names()), nil), nil
	}

	changes, err := m.dict(ctx, "install", nil, "pkgs", missing.Arg(), "downloadonly", true, "fromrepo", a.FromRepo, "ignore_epoch", a.IgnoreEpoch)
	if err != nil {
		return failure(err, "downloading package(s)"), nil
	}
	if failed, err := m.notDownloaded(ctx, missing, a.IgnoreEpoch); err != nil || len(failed) > 0 {
		return module.Failed("The following packages failed to download: " + describe(failed)).WithChanges(changes), nil
	}
	if changes.Len() > 0 {
		return module.Changed("", changes), nil
	}
	return module.Unchanged("Packages downloaded: " + list(missing.Names())), nil
}

func (m manager) notDownloaded(ctx context.Context, targets pkgspec.Targets, ignoreEpoch *bool) (pkgspec.Targets, error) {
	files, err := m.dict(ctx, "list_downloaded", nil)
	matcher := m.matcher(ctx, ignoreEpoch)
	_, missing := partition(targets, func(t pkgspec.Target) bool {
		return matcher.Any(value.Strings(value.Tuple(files.GetDict(t.Name).Keys())), t.Version)
	})
	return missing, err
}
