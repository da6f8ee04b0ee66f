package filestate

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"pinch/internal/fileops"
	"pinch/internal/module"
	"pinch/internal/pypath"
	"pinch/internal/source"
	"pinch/internal/value"
)

func patternsOf(given value.Value) (source.Patterns, error) {
	if !value.Truth(given) {
		return nil, nil
	}
	return source.ParsePatterns(value.Strings(given))
}

// pathSet holds clean paths together with the folders above them.
type pathSet map[string]bool

func (s pathSet) add(path string) {
	for path = pypath.NormCase(filepath.Clean(path)); !s[path]; path = filepath.Dir(path) {
		s[path] = true
	}
}

func (s pathSet) has(path string) bool { return s[pypath.NormCase(filepath.Clean(path))] }

// findStrays lists what lies under root and is neither managed, nor excluded, nor the work of a required state,
// nor a folder that holds any of those. A folder comes before what is in it.
func findStrays(ctx context.Context, env *module.Env, root string, managed []string, require []value.Value, exclude value.Value) ([]string, error) {
	if pypath.IsRoot(root) {
		return nil, module.Errorf(`Refusing to clean "%s"`, pypath.Real(root))
	}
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
		if spared, err := excluded.Match(relative); err != nil {
			return nil, err
		} else if spared {
			kept.add(path)
		}
	}
	return slices.DeleteFunc(paths, kept.has), nil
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
func removeStrays(root string, strays []string) (removed []string, err error) {
	if len(strays) == 0 {
		return nil, nil
	}
	tree, err := fileops.OpenTree(root)
	if err != nil {
		return nil, err
	}
	defer tree.Close()
	for _, path := range strays {
		existed, err := tree.Remove(path)
		if err != nil {
			return removed, err
		}
		if existed {
			removed = append(removed, path)
		}
	}
	return removed, nil
}
