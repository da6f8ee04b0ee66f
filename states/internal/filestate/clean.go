package filestate

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"pinch/internal/fileops"
	"pinch/internal/glob"
	"pinch/internal/module"
	"pinch/internal/pypath"
	"pinch/internal/pyre"
	"pinch/internal/value"
)

// pathPatterns is an include_pat or exclude_pat: shell patterns, or regular expressions after "E@".
type pathPatterns []func(path string) (bool, error)

func patternsOf(given value.Value) (patterns pathPatterns, err error) {
	if !value.Truth(given) {
		return nil, nil
	}
	for _, pattern := range value.Strings(given) {
		test := func(path string) (bool, error) { return glob.Match(pattern, path), nil }
		if expression, ok := strings.CutPrefix(pattern, "E@"); ok {
			re, err := pyre.Compile(expression, 0)
			if err != nil {
				return nil, module.Errorf("Invalid pattern '%s': %w", pattern, err)
			}
			test = re.Contains
		}
		patterns = append(patterns, test)
	}
	return patterns, nil
}

func (p pathPatterns) match(path string) (bool, error) {
	for _, test := range p {
		if found, err := test(path); found || err != nil {
			return found, err
		}
	}
	return false, nil
}

// pathSet holds clean paths together with the folders above them.
type pathSet map[string]bool

func (s pathSet) add(path string) {
	for path = filepath.Clean(path); !s[path]; path = filepath.Dir(path) {
		s[path] = true
	}
}

// findStrays lists what lies under root and is neither managed, nor excluded, nor the work of a required state,
// nor a folder that holds any of those. A folder comes before what is in it.
func findStrays(ctx context.Context, env *module.Env, root string, managed []string, require []value.Value, exclude value.Value) ([]string, error) {
	excluded, err := patternsOf(exclude)
	if err != nil {
		return nil, err
	}
	required, err := requiredPaths(ctx, env, root, require)
	if err != nil {
		return nil, err
	}
	kept := pathSet{}
	for _, path := range slices.Concat(managed, required) {
		kept.add(path)
	}
	paths := everythingUnder(root)
	for _, path := range paths {
		relative, _ := filepath.Rel(root, path)
		if spared, err := excluded.match(relative); err != nil {
			return nil, err
		} else if spared {
			kept.add(path)
		}
	}
	return slices.DeleteFunc(paths, func(path string) bool { return kept[filepath.Clean(path)] }), nil
}

func everythingUnder(root string) (paths []string) {
	for level := range pypath.Walk(root) {
		paths = append(append(paths, level.Files...), level.Dirs...)
	}
	return paths
}

// requiredPaths lists what the required file states manage.
func requiredPaths(ctx context.Context, env *module.Env, root string, require []value.Value) (paths []string, err error) {
	var targets []string
	for _, requisite := range require {
		if byModule, ok := requisite.(*value.Dict); ok {
			targets = append(targets, byModule.GetStr("file"), byModule.GetStr("id"))
		} else {
			targets = append(targets, value.String(requisite))
		}
	}
	for _, low := range env.Lowstate {
		name := module.ExpandUser(ctx, env, low.GetStr("name"))
		if !slices.Contains(targets, low.GetStr("name")) && !slices.Contains(targets, low.GetStr("__id__")) {
			continue
		}
		paths = append(paths, name)
		if !pypath.IsDir(name) || !pypath.Within(root, name) {
			continue
		}
		if low.GetStr("fun") != "recurse" {
			paths = append(paths, everythingUnder(name)...)
			continue
		}
		copied, err := treeOfState(ctx, env, name, low)
		if err != nil && !errors.Is(err, errNoSource) {
			return nil, err
		}
		paths = append(paths, copied...)
	}
	return paths, nil
}

// removeStrays returns the paths that it removed itself, and not along with their folder.
func removeStrays(strays []string) (removed []string, err error) {
	for _, path := range strays {
		existed, err := fileops.Remove(path)
		if err != nil {
			return removed, err
		}
		if existed {
			removed = append(removed, path)
		}
	}
	return removed, nil
}
