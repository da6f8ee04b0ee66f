package pkgstate

import (
	"context"
	"slices"

	"pinch/internal/module"
	"pinch/internal/pkgspec"
	"pinch/internal/value"
)

type holdTargets struct {
	Name    string      `salt:"name"`
	Version string      `salt:"version,default=None"`
	Pkgs    value.Value `salt:"pkgs,default=None"`
}

func (a holdTargets) read() (pkgspec.Targets, error) {
	if value.IsNone(a.Pkgs) {
		return pkgspec.Targets{{Name: a.Name, Version: a.Version}}, nil
	}
	targets, err := pkgspec.FromPkgs(a.Pkgs, nil)
	if err == nil && len(targets) == 0 && !isEmptyList(a.Pkgs) {
		err = module.Invalidf("pkgs must be a list of names")
	}
	return targets, err
}

type heldArgs struct {
	holdTargets
	Replace bool           `salt:"replace,default=False"`
	_       module.Ignored `salt:"**kwargs"`
}

// held makes sure that packages are kept at their present versions and, with replace, that no others are.
func held(ctx context.Context, env *module.Env, a heldArgs) (module.Result, error) {
	if isEmptyList(a.Pkgs) && !a.Replace {
		return module.Unchanged("No packages to be held provided"), nil
	}
	return changeHolds(ctx, env, a.holdTargets, func(named, locked []string) (hold, free []string) {
		_, hold = partition(named, func(name string) bool { return slices.Contains(locked, name) })
		_, free = partition(locked, func(name string) bool { return !a.Replace || slices.Contains(named, name) })
		return hold, free
	})
}

type unheldArgs struct {
	holdTargets
	All bool           `salt:"all,default=False"`
	_   module.Ignored `salt:"**kwargs"`
}

// unheld makes sure that the named packages, or all, may be upgraded.
func unheld(ctx context.Context, env *module.Env, a unheldArgs) (module.Result, error) {
	if isEmptyList(a.Pkgs) && !a.All {
		return module.Unchanged("No packages to be unheld provided"), nil
	}
	return changeHolds(ctx, env, a.holdTargets, func(named, locked []string) (hold, free []string) {
		free, _ = partition(locked, func(name string) bool { return a.All || slices.Contains(named, name) })
		return nil, free
	})
}

func changeHolds(ctx context.Context, env *module.Env, a holdTargets, choose func(named, locked []string) (hold, free []string)) (module.Result, error) {
	targets, err := a.read()
	if err != nil {
		return module.Result{}, err
	}
	m := manager{env: env}
	locked, err := m.heldNames(ctx)
	if err != nil {
		return module.Failed(err.Error()), nil
	}
	// dpkg adds the host's own architecture to the name of a library.
	normalize := m.normalizer(ctx)
	for i := range locked {
		locked[i] = normalize(locked[i])
	}
	for i := range targets {
		targets[i].Name = normalize(targets[i].Name)
	}
	hold, free := choose(targets.Names(), locked)
	if len(hold)+len(free) == 0 {
		return module.Unchanged("No changes made"), nil
	}
	if env.Test {
		return predictHolds(targets, hold, free), nil
	}
	var s summary
	changes := value.NewDict()
	m.recordHolds(ctx, "hold", hold, &s, changes)
	m.recordHolds(ctx, "unhold", free, &s, changes)
	return s.result("\n", changes), nil
}

func predictHolds(targets pkgspec.Targets, hold, free []string) module.Result {
	var s summary
	for _, t := range targets {
		if slices.Contains(hold, t.Name) && t.Version != "" {
			s.add("The following package would be held: " + t.Name + " (version = " + t.Version + ")")
		} else if slices.Contains(hold, t.Name) {
			s.add("The following package would be held: " + t.Name)
		}
	}
	for _, name := range free {
		s.add("The following package would be unheld: " + name)
	}
	return s.result("\n", nil)
}

func (m manager) recordHolds(ctx context.Context, function string, names []string, s *summary, changes *value.Dict) {
	if len(names) == 0 {
		return
	}
	results, err := m.setHolds(ctx, function, names...)
	if err != nil {
		s.fail(err.Error())
	}
	for _, h := range results {
		switch {
		case h.Outcome != module.Success:
			s.fail(h.Comment)
			continue
		case function == "hold":
			s.add("Package " + h.name + " is now being held")
		default:
			s.add(h.Comment)
		}
		changes.Set(h.name, h.Dict())
	}
}

func (m manager) heldNames(ctx context.Context) ([]string, error) {
	if m.has("list_holds") {
		names, err := m.call(ctx, "list_holds", nil, "full", false)
		return value.Strings(names), err
	}
	selections, err := m.dict(ctx, "get_selections", nil, "state", "hold")
	return value.Strings(selections.Get("hold")), err
}
