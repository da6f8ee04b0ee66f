package pkgjob

import (
	"context"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"pinch/internal/glob"
	"pinch/internal/module"
	"pinch/internal/value"
	"pinch/pkgmgr"
)

// Database is the part of a package manager that knows what is installed.
type Database interface {
	Installed(ctx context.Context) ([]pkgmgr.Package, error)
	Stamp() string
}

type (
	listKey  struct{}
	snapshot struct {
		stamp    string
		packages []pkgmgr.Package
	}
)

// Installed returns the package list, which the caller must not change. It is read once in a job, and again
// when anything, even a plain command, has changed the database.
func Installed(ctx context.Context, env *module.Env, db Database) ([]pkgmgr.Package, error) {
	stamp := db.Stamp()
	if known, ok := env.Memo.Load(listKey{}); ok && known.(snapshot).stamp == stamp {
		return known.(snapshot).packages, nil
	}
	packages, err := db.Installed(ctx)
	if err == nil {
		env.Memo.Store(listKey{}, snapshot{stamp, packages})
	}
	return packages, err
}

// Forget drops the remembered package list. A change calls it rather than trust the clock of the file system.
func Forget(env *module.Env) { env.Memo.Forget(listKey{}) }

// Inventory maps the names of packages to their versions, the oldest first.
type Inventory map[string][]string

// Joined returns a package's versions between commas.
func (inv Inventory) Joined(name string) string { return strings.Join(inv[name], ",") }

// Names returns the sorted names.
func (inv Inventory) Names() []string { return slices.Sorted(maps.Keys(inv)) }

// Dict is the return of list_pkgs.
func (inv Inventory) Dict(asLists bool) *value.Dict { return inv.subset(inv.Names(), asLists) }

// Lookup is the return of version, whose names may have wildcards.
func (inv Inventory) Lookup(patterns []string, asLists bool) value.Value {
	var names []string
	single := len(patterns) > 0
	for _, pattern := range patterns {
		if strings.Contains(pattern, "*") {
			names, single = append(names, glob.Filter(pattern, inv.Names())...), false
		} else {
			names = append(names, pattern)
		}
	}
	if single {
		return OneOrAll(inv.subset(names, asLists))
	}
	return inv.subset(names, asLists)
}

// Matching returns the installed packages that a name, perhaps with wildcards, stands for.
func (inv Inventory) Matching(pattern string) []string {
	if strings.Contains(pattern, "*") {
		return glob.Filter(pattern, inv.Names())
	}
	if len(inv[pattern]) == 0 {
		return nil
	}
	return []string{pattern}
}

func (inv Inventory) subset(names []string, asLists bool) *value.Dict {
	d := value.NewDict()
	for _, name := range names {
		if asLists {
			d.Set(name, inv[name])
		} else {
			d.Set(name, inv.Joined(name))
		}
	}
	return d
}

// Changes compares two returns of list_pkgs or list_downloaded. The reinstalled packages count as changed too.
func Changes(before, after *value.Dict, reinstalled ...string) *value.Dict {
	names := append(value.Strings(value.NewList(before.Keys()...)), value.Strings(value.NewList(after.Keys()...))...)
	slices.Sort(names)
	entry := func(list *value.Dict, name string) value.Value {
		if !list.Has(name) {
			return value.Str("")
		}
		return list.Get(name)
	}
	changes := value.NewDict()
	for _, name := range slices.Compact(names) {
		if old, now := entry(before, name), entry(after, name); !value.Equal(old, now) || slices.Contains(reinstalled, name) {
			changes.Set(name, value.DictOf("old", old, "new", now))
		}
	}
	return changes
}

// Downloaded is the return of list_downloaded for the package files under dir. inspect gives the name that Salt
// uses and the version.
func Downloaded(dir, extension string, inspect func(path string) (pkgmgr.Package, error)) *value.Dict {
	found := value.NewDict()
	// A file that is unreadable, or still being fetched, is not downloaded.
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != extension {
			return nil
		}
		info, statErr := entry.Info()
		p, err := inspect(path)
		if err != nil || statErr != nil {
			return nil
		}
		if !found.Has(p.Name) {
			found.Set(p.Name, value.NewDict())
		}
		found.GetDict(p.Name).Set(p.Version, value.DictOf("path", path, "size", info.Size(),
			"creation_date_time_t", info.ModTime().Unix(), "creation_date_time", info.ModTime().UTC().Format(isoSeconds)))
		return nil
	})
	return found
}

const isoSeconds = time.DateOnly + "T" + time.TimeOnly
