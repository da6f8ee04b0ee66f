// Package pkgspec reads what users ask of a package manager: lists of packages, and conditions on versions.
package pkgspec

import (
	"slices"
	"strings"

	"pinch/internal/module"
	"pinch/internal/nested"
	"pinch/internal/value"
	"pinch/internal/yaml"
)

// Target is a package that is asked for.
type Target struct {
	Name string
	// Version is a condition such as "1.2-3", "1.*" or ">=1,<2", or "" for any version.
	Version string
	// Source is the path or URL of a package file, if the package is not to come from a repository.
	Source string
}

// String is the target as comments show it: "a", "a=1" or "a>=1".
func (t Target) String() string {
	if t.Version == "" || strings.ContainsAny(t.Version[:1], "<>=") {
		return t.Name + t.Version
	}
	return t.Name + "=" + t.Version
}

// Targets are in the order in which they were asked for.
type Targets []Target

// Names returns the name of each.
func (ts Targets) Names() []string {
	names := make([]string, len(ts))
	for i, t := range ts {
		names[i] = t.Name
	}
	return names
}

// Has reports whether one has that name.
func (ts Targets) Has(name string) bool {
	return slices.ContainsFunc(ts, func(t Target) bool { return t.Name == name })
}

// Arg returns them as a pkgs or sources argument.
func (ts Targets) Arg() *value.List {
	list := value.NewList()
	for _, t := range ts {
		if detail := t.Source + t.Version; detail != "" {
			list.Append(value.DictOf(t.Name, detail))
		} else {
			list.Append(value.Str(t.Name))
		}
	}
	return list
}

// Normalizer returns the name under which the package manager lists a package. Nil keeps names as they are.
type Normalizer func(name string) string

func (n Normalizer) apply(name string) string {
	if n == nil {
		return name
	}
	return n(name)
}

// FromName reads a name argument, which may hold several names between commas.
func FromName(name, version string, normalize Normalizer) Targets {
	var targets Targets
	for part := range strings.SplitSeq(name, ",") {
		if part != "" {
			targets = append(targets, Target{Name: normalize.apply(part), Version: version})
		}
	}
	return targets
}

// FromPkgs reads a pkgs argument, such as [a, {b: 1.0}]. It returns nothing for any other shape.
func FromPkgs(pkgs value.Value, normalize Normalizer) (Targets, error) {
	pkgs = parsed(pkgs)
	byName, _ := nested.RepackDictlist(pkgs)
	var targets Targets
	for name, version := range byName.All() {
		t := Target{Name: normalize.apply(value.String(name))}
		if !value.IsNone(version) {
			t.Version = value.String(version)
		}
		if !targets.Has(t.Name) {
			targets = append(targets, t)
		}
	}
	if items, _ := value.Items(pkgs); len(targets) > 0 && len(targets) != len(items) {
		return nil, module.Invalidf("You are passing a list of packages that contains duplicated packages names: %s. "+
			"This cannot be processed. In case you are targeting different versions of the same package, "+
			"please target them individually", value.Repr(pkgs))
	}
	return targets, nil
}

// FromSources reads a sources argument, such as [{a: salt://a.deb}]. It returns nothing for any other shape.
func FromSources(sources value.Value, normalize Normalizer) Targets {
	sources = parsed(sources)
	if !nested.IsDictlist(sources) {
		return nil
	}
	byName, _ := nested.RepackDictlist(sources)
	var targets Targets
	for name, source := range byName.All() {
		targets = append(targets, Target{Name: normalize.apply(value.String(name)), Source: value.String(source)})
	}
	return targets
}

// parsed reads a list that came as YAML text.
func parsed(list value.Value) value.Value {
	if text, ok := list.(value.Str); ok {
		if loaded, err := yaml.Load(string(text)); err == nil {
			return loaded
		}
	}
	return list
}
