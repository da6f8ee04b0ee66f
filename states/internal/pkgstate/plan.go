package pkgstate

import (
	"context"
	"errors"
	"fmt"

	"pinch/internal/module"
	"pinch/internal/nested"
	"pinch/internal/pkgjob"
	"pinch/internal/pkgspec"
	"pinch/internal/value"
)

// installation is one run of the installed state.
type installation struct {
	manager
	args    installedArgs
	refresh bool // the package lists are yet to be fetched

	desired pkgspec.Targets
	// What plan finds: the packages to install, those to reinstall, and those that dpkg has marked for purging.
	missing, again pkgspec.Targets
	unpurge        []string
	// altered holds what pkg.verify says of each package whose files have been changed.
	altered map[string]value.Value
}

func (in *installation) fromFiles() bool { return value.Truth(in.args.Sources) }

func (in *installation) verifies() bool {
	_, hasOptions := value.Items(in.args.PkgVerify)
	return hasOptions || in.args.PkgVerify == value.True
}

func (in *installation) readTargets(ctx context.Context) (err error) {
	a, listName := in.args, "pkgs"
	switch {
	case in.verifies() && !in.has("verify"):
		return errors.New("pkg.verify not implemented")
	case in.fromFiles() && value.Truth(a.Pkgs):
		return errors.New(`Only one of "pkgs" and "sources" is permitted.`)
	case in.fromFiles():
		var normalize pkgspec.Normalizer
		if a.Normalize {
			normalize = in.normalizer(ctx)
		}
		in.desired, listName = pkgspec.FromSources(a.Sources, normalize), "sources"
	case value.Truth(a.Pkgs):
		in.desired, err = pkgspec.FromPkgs(a.Pkgs, nil)
	default:
		in.desired = pkgspec.Targets{{Name: a.Name, Version: a.Version}}
	}
	if err == nil && len(in.desired) == 0 {
		err = fmt.Errorf("Invalidly formatted '%s' parameter. See minion log.", listName)
		in.env.Log.Error("Each item of " + listName + " must be a dictionary with one key or, in pkgs, a name")
	}
	return err
}

// plan sorts the desired packages by what they need.
func (in *installation) plan(ctx context.Context) error {
	var keywords []any
	if in.onWindows() {
		keywords, in.refresh = []any{"refresh", in.refresh}, false
	}
	current, err := in.inventory(ctx, keywords...)
	if err != nil {
		return err
	}
	marked, err := in.inventory(ctx, "purge_desired", true)
	if err != nil {
		return err
	}
	if err := in.pinLatest(ctx, current); err != nil {
		return err
	}
	in.altered = map[string]value.Value{}
	for _, t := range in.desired {
		if len(marked[t.Name]) > 0 {
			in.unpurge = append(in.unpurge, t.Name)
		}
		if err := in.planOne(ctx, t, current); err != nil {
			return err
		}
	}
	return nil
}

// pinLatest replaces the version "latest" by the newest that is available, or else installed.
func (in *installation) pinLatest(ctx context.Context, current pkgjob.Inventory) error {
	wantLatest, _ := partition(in.desired, func(t pkgspec.Target) bool { return t.Version == "latest" })
	if len(wantLatest) == 0 {
		return nil
	}
	newest, err := in.dict(ctx, "latest_version", wantLatest.Names(), "refresh", in.refresh)
	in.refresh = false
	for i, t := range in.desired {
		if !wantLatest.Has(t.Name) {
			continue
		}
		in.desired[i].Version = newest.GetStr(t.Name)
		if versions := current[t.Name]; in.desired[i].Version == "" && len(versions) > 0 {
			in.desired[i].Version = versions[len(versions)-1]
		}
	}
	return err
}

func (in *installation) planOne(ctx context.Context, t pkgspec.Target, current pkgjob.Inventory) error {
	versions := in.versionsOf(ctx, current, t.Name)
	wanted, matcher := t.Version, in.matcher(ctx, in.args.IgnoreEpoch)
	matcher.AllowUpdates = in.args.AllowUpdates && !in.fromFiles()
	if t.Source != "" && len(versions) > 0 {
		info, err := in.env.Call(ctx, "lowpkg.bin_pkg_info", t.Source, in.env.DefaultSaltenv())
		if err != nil {
			return err
		}
		fields, _ := info.(*value.Dict)
		wanted = fields.GetStr("version")
	}
	switch {
	case !matcher.Any(versions, wanted):
		in.missing = append(in.missing, t)
	case in.args.Reinstall:
		in.again = append(in.again, t)
	case in.verifies():
		altered, err := in.verify(ctx, t.Name)
		if value.Truth(altered) {
			in.again, in.altered[t.Name] = append(in.again, t), altered
		}
		return err
	}
	return nil
}

// verify returns the files of a package that differ from what was installed.
func (in *installation) verify(ctx context.Context, name string) (value.Value, error) {
	options, _ := nested.RepackDictlist(in.args.PkgVerify) // True has no options
	return in.env.Call(ctx, "pkg.verify", name, module.Kwargs{Dict: options})
}

// holdResult is what pkg.hold or pkg.unhold says of one package.
type holdResult struct {
	module.Result
	name string
}

// holdResults are sorted into the changed, the unchanged, and those that failed or are only pending.
type holdResults struct{ changed, unchanged, other []holdResult }

// applyHold holds or frees the desired packages, if the state has the argument.
func (in *installation) applyHold(ctx context.Context) (holdResults, error) {
	var results holdResults
	if in.args.Hold == nil || !in.has("hold") {
		return results, nil
	}
	function := "unhold"
	if value.Truth(in.args.Hold) {
		function = "hold"
	}
	all, err := in.setHolds(ctx, function, in.desired.Names()...)
	results.changed, all = partition(all, func(h holdResult) bool { return h.Changes.Len() > 0 })
	results.unchanged, results.other = partition(all, func(h holdResult) bool { return h.Outcome == module.Success })
	return results, err
}

func (m manager) setHolds(ctx context.Context, function string, names ...string) ([]holdResult, error) {
	answer, err := m.env.Call(ctx, "pkg."+function, module.Kw("pkgs", names))
	byName, _ := answer.(*value.Dict)
	var results []holdResult
	for name, entry := range byName.Fields() {
		result, err := module.ResultFrom(entry)
		if err != nil {
			return nil, err
		}
		results = append(results, holdResult{result, name})
	}
	return results, err
}
