//go:build windows

package winpkgmod

import (
	"fmt"
	"slices"

	"pinch/internal/pkgjob"
	"pinch/internal/pkgspec"
	"pinch/internal/value"
)

// latest is the version of a definition whose installer is always the newest one.
const latest = "latest"

// database holds the rendered definitions, in the form of Salt's winrepo.p: "repo" maps names to versions to
// definitions, "name_map" maps each full_name to its package, and "errors" maps files to what was wrong with them.
type database struct{ *value.Dict }

func newDatabase() database {
	return database{value.DictOf("repo", value.NewDict(), "errors", value.NewDict())}
}

func (db database) packages() *value.Dict { return db.GetDict("repo") }

func (db database) definition(name, version string) *value.Dict {
	return db.packages().GetDict(name).GetDict(version)
}

// versions returns the defined versions of a package, oldest first.
func (db database) versions(name string) []string {
	var versions []string
	for version := range db.packages().GetDict(name).Fields() {
		versions = append(versions, version)
	}
	slices.SortStableFunc(versions, pkgspec.CompareLoosely)
	return versions
}

// newest is "" for a package without definitions.
func (db database) newest(name string) string {
	if versions := db.versions(name); len(versions) > 0 {
		return versions[len(versions)-1]
	}
	return ""
}

func (db database) installed() pkgjob.Inventory {
	return db.name(registered(filter{components: true, updates: true}))
}

// name gives software the names of the packages that describe it.
func (db database) name(all []software) pkgjob.Inventory {
	inventory := pkgjob.Inventory{}
	for _, s := range all {
		name := s.displayName
		if mapped := db.GetDict("name_map").Get(name); mapped != nil {
			name = value.String(mapped)
			if s.version == unknownVersion {
				s.version = db.versionNamed(name, s.displayName)
			}
		}
		inventory[name] = slices.Compact(slices.Sorted(slices.Values(append(inventory[name], s.version))))
	}
	return inventory
}

// versionNamed finds the version of software that registers none by the last definition with its full_name.
func (db database) versionNamed(name, fullName string) string {
	found := unknownVersion
	for version := range db.packages().GetDict(name).Fields() {
		if db.definition(name, version).GetStr("full_name") == fullName {
			found = version
		}
	}
	return found
}

// add takes in the packages of one file, or none of them if it has faults.
func (db database) add(packages *value.Dict) (faults []string) {
	names := value.NewDict()
	for key, versions := range packages.All() {
		name := value.String(key)
		if db.packages().Has(name) {
			return append(faults, fmt.Sprintf("package '%s' already defined", name))
		}
		definitions, ok := versions.(*value.Dict)
		if !ok {
			faults = append(faults, fmt.Sprintf("package '%s' is not a dictionary of versions", name))
		}
		for version, definition := range definitions.All() {
			if fault := checkDefinition(version, definition); fault != "" {
				faults = append(faults, fmt.Sprintf("package '%s', %s", name, fault))
			} else {
				names.Set(value.String(definition.(*value.Dict).Get("full_name")), name)
			}
		}
	}
	if faults != nil {
		return faults
	}
	for name, versions := range packages.All() {
		db.packages().Set(value.String(name), versions)
	}
	if !db.Has("name_map") {
		db.Set("name_map", value.NewDict())
	}
	db.GetDict("name_map").Update(names)
	return nil
}

func checkDefinition(version, definition value.Value) (fault string) {
	_, isText := version.(value.Str)
	fields, isDict := definition.(*value.Dict)
	switch {
	case !isText:
		return fmt.Sprintf("version number %s is not a string", value.String(version))
	case !isDict:
		return fmt.Sprintf("repo data for version number %s is not defined as a dictionary", value.String(version))
	case !fields.Has("full_name"):
		return fmt.Sprintf("version number %s has no full_name", value.String(version))
	}
	return ""
}
