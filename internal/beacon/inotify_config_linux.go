package beacon

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"pinch/internal/glob"
	"pinch/internal/pyre"
	"pinch/internal/value"
)

func platformKinds() []kind { return []kind{{"inotify", "", newInotify}} }

type maskBit struct {
	name string
	bit  uint32
}

func maskBits() []maskBit {
	return []maskBit{
		{"access", unix.IN_ACCESS}, {"attrib", unix.IN_ATTRIB}, {"close_nowrite", unix.IN_CLOSE_NOWRITE},
		{"close_write", unix.IN_CLOSE_WRITE}, {"create", unix.IN_CREATE}, {"delete", unix.IN_DELETE},
		{"delete_self", unix.IN_DELETE_SELF}, {"excl_unlink", unix.IN_EXCL_UNLINK}, {"ignored", unix.IN_IGNORED},
		{"modify", unix.IN_MODIFY}, {"moved_from", unix.IN_MOVED_FROM}, {"moved_to", unix.IN_MOVED_TO},
		{"move_self", unix.IN_MOVE_SELF}, {"oneshot", unix.IN_ONESHOT}, {"onlydir", unix.IN_ONLYDIR},
		{"open", unix.IN_OPEN}, {"unmount", unix.IN_UNMOUNT},
	}
}

// changeName words an event's mask, as in "IN_CREATE|IN_ISDIR".
func changeName(mask uint32) string {
	var names []string
	for _, known := range maskBits() {
		if mask&known.bit != 0 {
			names = append(names, "IN_"+strings.ToUpper(known.name))
		}
	}
	if mask&unix.IN_ISDIR != 0 {
		names = append(names, "IN_ISDIR")
	}
	return strings.Join(names, "|")
}

// A root is one entry under "files".
type root struct {
	path             string
	mask             uint32
	recurse, autoAdd bool
	excludes         []func(path string) bool
	// unwatched are the excludes read as regular expressions, which is how Salt picks the folders to leave out.
	unwatched []*pyre.Regexp
}

func newInotify(s settings) (watcher, error) {
	if !s.Has("files") {
		return nil, errors.New("Configuration for inotify beacon must include files.")
	}
	if s.GetDict("files") == nil {
		return nil, errors.New("Configuration for inotify beacon invalid, files must be a dict.")
	}
	w := &inotify{fd: -1, coalesce: s.Get("coalesce") == value.Value(value.True)}
	for path, given := range s.GetDict("files").Fields() {
		r, err := newRoot(path, given)
		if err != nil {
			return nil, fmt.Errorf("Configuration for inotify beacon %w.", err)
		}
		w.roots = append(w.roots, r)
	}
	// The longest path comes first, so that a folder under two entries follows the nearer one.
	slices.SortStableFunc(w.roots, func(a, b *root) int { return len(b.path) - len(a.path) })
	return w, nil
}

func newRoot(path string, given value.Value) (*root, error) {
	own, ok := given.(*value.Dict)
	if !ok {
		return nil, errors.New("must be a list of dictionaries")
	}
	if !slices.ContainsFunc([]string{"mask", "recurse", "auto_add"}, own.Has) {
		return nil, errors.New("must contain mask, recurse or auto_add items")
	}
	for _, option := range []string{"auto_add", "recurse"} {
		if _, ok := own.Get(option).(value.Bool); !ok && own.Has(option) {
			return nil, fmt.Errorf("%s must be boolean", option)
		}
	}
	mask, err := maskOf(own.Get("mask"))
	r := &root{path: filepath.Clean(path), mask: mask, recurse: own.GetBool("recurse"), autoAdd: own.GetBool("auto_add")}
	if r.autoAdd {
		r.mask |= unix.IN_CREATE
	}
	excludes, _ := value.Items(own.Get("exclude"))
	for _, exclude := range excludes {
		if err == nil {
			err = r.addExclude(exclude)
		}
	}
	return r, err
}

func maskOf(given value.Value) (mask uint32, err error) {
	if given == nil {
		return unix.IN_CREATE | unix.IN_DELETE | unix.IN_MODIFY, nil
	}
	names, isList := value.Items(given)
	if !isList {
		return 0, errors.New("mask must be list")
	}
	for _, name := range names {
		i := slices.IndexFunc(maskBits(), func(known maskBit) bool { return known.name == value.String(name) })
		if i < 0 {
			return 0, fmt.Errorf("invalid mask option %s", value.String(name))
		}
		mask |= maskBits()[i].bit
	}
	return mask, nil
}

// addExclude takes the start of a path, a glob, or {pattern: {regex: True}}.
func (r *root) addExclude(given value.Value) error {
	pattern, isRegex := value.String(given), false
	if withOptions, ok := given.(*value.Dict); ok && withOptions.Len() > 0 {
		pattern = value.String(withOptions.Keys()[0])
		isRegex = withOptions.GetDict(pattern).GetBool("regex")
	}
	re, err := pyre.Compile(pattern, 0)
	if err == nil {
		r.unwatched = append(r.unwatched, re)
	} else if isRegex {
		return fmt.Errorf("invalid exclude %s: %w", pattern, err)
	}
	r.excludes = append(r.excludes, func(path string) bool {
		switch {
		case isRegex:
			found, _ := re.Contains(path)
			return found
		case strings.Contains(pattern, "*"):
			return glob.Match(pattern, path)
		}
		return strings.HasPrefix(path, pattern)
	})
	return nil
}

func (r *root) isExcluded(path string) bool {
	return slices.ContainsFunc(r.excludes, func(matches func(string) bool) bool { return matches(path) })
}

func (r *root) isUnwatched(path string) bool {
	return slices.ContainsFunc(r.unwatched, func(re *pyre.Regexp) bool {
		match, _ := re.Match(path)
		return match != nil
	})
}
