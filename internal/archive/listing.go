package archive

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"pinch/internal/module"
	"pinch/internal/value"
)

// Listing holds the sorted names in an archive. Those of folders end in a slash.
type Listing struct{ Dirs, Files, Links []string }

// List reads the names of all members, less the first strip parts of each.
func (a Archive) List(ctx context.Context, strip int) (Listing, error) {
	var l Listing
	err := a.walk(ctx, func(m member) error {
		switch m.kind {
		case folder:
			l.Dirs = append(l.Dirs, strings.TrimSuffix(m.name, "/")+"/")
		case symlink:
			l.Links = append(l.Links, m.name)
		default:
			l.Files = append(l.Files, m.name)
			if dir, _ := path.Split(m.name); dir != "" && a.Format == Zip {
				l.Dirs = append(l.Dirs, dir) // zip files often leave their folders out
			}
		}
		return nil
	})
	if a.Format == Zip {
		slices.Sort(l.Dirs)
		l.Dirs = slices.Compact(l.Dirs)
	}
	return Listing{stripped(l.Dirs, strip), stripped(l.Files, strip), stripped(l.Links, strip)}, err
}

func stripped(names []string, count int) []string {
	kept := []string{}
	for _, name := range names {
		if parts := strings.SplitN(name, "/", count+1); len(parts) > count && parts[count] != "" {
			kept = append(kept, parts[count])
		}
	}
	slices.Sort(kept)
	return kept
}

// All returns every name, sorted.
func (l Listing) All() []string {
	all := slices.Concat(l.Dirs, l.Files, l.Links)
	slices.Sort(all)
	return all
}

// TopLevel returns what is not inside a folder. A folder that holds everything counts even if it is not a member.
func (l Listing) TopLevel() Listing {
	atDepth := func(names []string, slashes int) []string {
		return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return strings.Count(name, "/") != slashes })
	}
	top := Listing{atDepth(l.Dirs, 1), atDepth(l.Files, 0), atDepth(l.Links, 0)}
	if all := l.All(); len(all) > 0 {
		first, _, nested := strings.Cut(all[0], "/")
		if nested && strings.HasPrefix(all[len(all)-1], first+"/") && !slices.Contains(top.Dirs, first+"/") {
			top.Dirs = append(top.Dirs, first+"/")
		}
	}
	return top
}

// Dict returns the listing as archive.list does with verbose.
func (l Listing) Dict() *value.Dict {
	top := l.TopLevel()
	return value.DictOf("dirs", l.Dirs, "files", l.Files, "links", l.Links,
		"top_level_dirs", top.Dirs, "top_level_files", top.Files, "top_level_links", top.Links)
}

// Check refuses names that climb out of the target folder, and those that lie behind one of the archive's own links.
func (l Listing) Check() error {
	links := make(map[string]bool, len(l.Links))
	for _, name := range l.Links {
		links[path.Join("/", name)] = true
	}
	for _, name := range l.All() {
		if climbs(name) {
			return outsideError(name)
		}
		for dir := path.Dir(path.Join("/", name)); dir != "/"; dir = path.Dir(dir) {
			if links[dir] {
				return fmt.Errorf("member '%s' lies behind the archive's own link '%s'", name, dir[1:])
			}
		}
	}
	return nil
}

func climbs(name string) bool {
	return slices.Contains(strings.Split(name, "/"), "..")
}

func outsideError(name string) error {
	return fmt.Errorf("member '%s' would be written outside the target folder", name)
}

// ListError words a failure of List as Salt does.
func ListError(name string, err error) string {
	switch {
	case errors.Is(err, errNotZip):
		return name + " is not a ZIP file"
	case errors.Is(err, errNotTar):
		return "Unable to list contents of " + name + ". If this is an XZ-compressed tar archive, install XZ Utils to " +
			"enable listing its contents. If it is compressed using something other than XZ, it may be necessary to " +
			"specify CLI options to decompress the archive. See the documentation for details."
	}
	return fmt.Sprintf("Failed to list contents of %s: %s", name, module.OSErrorText(err))
}
