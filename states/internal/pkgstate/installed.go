package pkgstate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"pinch/internal/module"
	"pinch/internal/output"
	"pinch/internal/pkgjob"
	"pinch/internal/pkgspec"
	"pinch/internal/value"
)

type installedArgs struct {
	Name            string         `salt:"name"`
	Version         string         `salt:"version,default=None"`
	Refresh         value.Value    `salt:"refresh,default=None"`
	FromRepo        value.Value    `salt:"fromrepo,default=None"`
	SkipVerify      bool           `salt:"skip_verify,default=False"`
	SkipSuggestions module.Ignored `salt:"skip_suggestions,default=False"`
	Pkgs            value.Value    `salt:"pkgs,default=None"`
	Sources         value.Value    `salt:"sources,default=None"`
	AllowUpdates    bool           `salt:"allow_updates,default=False"`
	PkgVerify       value.Value    `salt:"pkg_verify,default=False"`
	Normalize       bool           `salt:"normalize,default=True"`
	IgnoreEpoch     *bool          `salt:"ignore_epoch,default=None"`
	Reinstall       bool           `salt:"reinstall,default=False"`
	UpdateHolds     bool           `salt:"update_holds,default=False"`
	Kwargs          *value.Dict    `salt:"**kwargs"`
	Hold            value.Value    `salt:"hold,optional"`
}

// installed makes sure that packages are installed, from the repositories (name or pkgs) or from files (sources).
// A version may have wildcards or operators, and hold keeps the packages at their versions or frees them.
func installed(ctx context.Context, env *module.Env, a installedArgs) (module.Result, error) {
	if isEmptyList(a.Pkgs) {
		return module.Unchanged("No packages to install provided"), nil
	}
	in := &installation{manager: newManager(env, a.Kwargs), args: a, refresh: pkgjob.NeedsRefresh(env, a.Refresh)}
	in.kwargs.Set("fromrepo", a.FromRepo)
	if err := in.readTargets(ctx); err != nil {
		if module.KindOf(err) == module.InvalidCall {
			return module.Result{}, err
		}
		return module.Failed(err.Error()), nil
	}
	if err := pkgjob.CheckNames(in.desired.Names()...); err != nil {
		return module.Failed(err.Error()), nil
	}
	if err := in.plan(ctx); err != nil {
		return module.Failed(err.Error()), nil
	}
	switch {
	case len(in.missing)+len(in.again)+len(in.unpurge) == 0:
		return in.alreadyDone(ctx), nil
	case env.Test:
		return in.predict(ctx), nil
	}
	return in.carryOut(ctx)
}

func (in *installation) alreadyDone(ctx context.Context) module.Result {
	result := module.Unchanged("All specified packages are already installed").WithChanges(value.NewDict())
	if slices.ContainsFunc(in.desired, func(t pkgspec.Target) bool { return t.Version != "" }) {
		result.Comment += " and are at the desired version"
	}
	holds, err := in.applyHold(ctx)
	if err != nil {
		return module.Failed(err.Error())
	}
	for _, h := range slices.Concat(holds.changed, holds.unchanged, holds.other) {
		result.Comment += ".\n" + h.Comment
		if h.Changes.Len() > 0 {
			result.Changes.Set(h.name, h.Changes)
		}
		if result.Outcome != module.Failure && h.Outcome != module.Success {
			result.Outcome = h.Outcome
		}
	}
	return result
}

func (in *installation) predict(ctx context.Context) module.Result {
	var comments []string
	changes := value.NewDict()
	if len(in.missing) > 0 {
		changes = in.installable(ctx)
		comments = append(comments, "The following packages would be installed/updated: "+list(in.missing.Names()))
	}
	if len(in.unpurge) > 0 {
		comments = append(comments, "The following packages would have their selection status changed from 'purge' to 'install': "+list(in.unpurge))
		for _, name := range in.unpurge {
			changes.Set(name, change("", "installed"))
		}
	}
	if in.args.Reinstall && len(in.again) > 0 {
		comments = append(comments, "The following packages would be reinstalled: "+describe(in.again))
	}
	for _, t := range in.again {
		if in.args.Reinstall {
			changes.Set(t.String(), change("", "installed"))
			continue
		}
		changes.Set(t.Name, value.NewDict())
		comments = append(comments, fmt.Sprintf("Package '%s' would be reinstalled because the following files have been altered:", t),
			output.Nested(in.altered[t.Name]))
	}
	return module.Pending(strings.Join(comments, "\n"), changes)
}

// installable predicts the changes of an installation. Where the new version is not known it says "installed".
func (in *installation) installable(ctx context.Context) *value.Dict {
	var unpinned, pinned []string
	for _, t := range in.missing {
		switch {
		case t.Source != "":
		case t.Version == "":
			unpinned = append(unpinned, t.Name)
		default:
			pinned = append(pinned, t.String())
		}
	}
	versions := value.NewDict()
	var err error
	if len(unpinned) > 0 {
		versions, err = in.dict(ctx, "latest_version", unpinned, "refresh", in.refresh)
	}
	if len(pinned) > 0 && err == nil {
		var listed *value.Dict
		listed, err = in.dict(ctx, "list_repo_pkgs", pinned)
		versions.Update(listed)
	}
	if err != nil { // an earlier state may be about to add or mend the repository
		in.env.Log.Warn("Cannot tell which versions would be installed", "error", err)
	}
	changes := value.NewDict()
	for _, t := range in.missing {
		next := "installed"
		if known := value.Strings(versions.Get(t.Name)); len(known) > 0 && known[0] != "" {
			next = known[0]
		}
		changes.Set(t.Name, change("", next))
	}
	return changes
}

func (in *installation) carryOut(ctx context.Context) (module.Result, error) {
	changes := value.NewDict()
	if targets := slices.Concat(in.missing, in.again); len(targets) > 0 {
		var err error
		if changes, err = in.install(ctx, targets); err != nil {
			return failure(err, "installing package(s)"), nil
		}
	}
	holds, err := in.applyHold(ctx)
	if err != nil {
		return module.Failed(err.Error()).WithChanges(changes), nil
	}
	if len(in.unpurge) > 0 {
		unpurged, err := in.env.CallArgs(ctx, "lowpkg.unpurge", module.Args{Positional: value.Listify(value.Of(in.unpurge))})
		if err != nil {
			return module.Failed(err.Error()).WithChanges(changes), nil
		}
		changes.Set("purge_desired", unpurged)
	}
	return in.report(ctx, changes, holds)
}

func (in *installation) install(ctx context.Context, targets pkgspec.Targets) (*value.Dict, error) {
	listName := "pkgs"
	if in.fromFiles() {
		listName = "sources"
	}
	a := in.args
	return in.dict(ctx, "install", nil, listName, targets.Arg(), "refresh", in.refresh, "skip_verify", a.SkipVerify,
		"reinstall", len(in.again) > 0, "normalize", a.Normalize, "update_holds", a.UpdateHolds, "ignore_epoch", a.IgnoreEpoch)
}
