package filestate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"pinch/internal/fileops"
	"pinch/internal/module"
	"pinch/internal/pypath"
	"pinch/internal/source"
	"pinch/internal/value"
)

var errNoSource = errors.New("none of the specified sources were found")

// tree is what a file.recurse should leave under its root.
type tree struct {
	root                    string
	include, exclude        source.Patterns
	maxDepth                *int
	keepLinks, includeEmpty bool
	files, links            map[string]string // by local path: the source, or the target
	dirs                    map[string]bool   // the folders that get the state's owner and mode
	parents                 pathSet           // every folder that is needed
	supplanted              map[string]bool   // links to folders whose target an earlier source has as a file
}

// serverDir is a folder on the file server. Its prefix ends with a slash.
type serverDir struct{ saltenv, prefix string }

func (a *recurseArgs) tree(ctx context.Context, env *module.Env) (*tree, error) {
	t := &tree{
		root: string(a.Name), maxDepth: a.MaxDepth, keepLinks: a.KeepSymlinks, includeEmpty: a.IncludeEmpty,
		files: map[string]string{}, links: map[string]string{}, dirs: map[string]bool{}, parents: pathSet{}, supplanted: map[string]bool{},
	}
	var badInclude, badExclude error
	t.include, badInclude = patternsOf(a.IncludePat)
	t.exclude, badExclude = patternsOf(a.ExcludePat)
	sources, err := existingDirs(ctx, env, value.Strings(a.Source))
	if err := cmp.Or(badInclude, badExclude, err); err != nil {
		return nil, err
	}
	if !a.Merge {
		sources = sources[:1]
	}
	for _, source := range sources {
		if err := t.add(ctx, env, source); err != nil {
			return nil, err
		}
	}
	return t, nil
}

// treeOfState lists the paths of another state's file.recurse.
func treeOfState(ctx context.Context, env *module.Env, name string, low *value.Dict) ([]string, error) {
	a, err := module.Bind[recurseArgs](ctx, env, "recurse", module.ArgsOf(module.Kwargs{Dict: low}, module.Kw("name", name)))
	if err != nil {
		return nil, err
	}
	env = env.Clone()
	env.Saltenv = cmp.Or(low.GetStr("saltenv"), low.GetStr("__env__"))
	t, err := a.tree(ctx, env)
	if err != nil {
		return nil, err
	}
	return t.paths(), nil
}

func existingDirs(ctx context.Context, env *module.Env, sources []string) (found []serverDir, err error) {
	for _, url := range sources {
		url = strings.TrimRight(url, "/")
		dir, saltenv, onServer := fileops.Source{URL: url, Saltenv: env.DefaultSaltenv()}.ServerPath()
		if !onServer {
			return nil, fmt.Errorf("Invalid source '%s' (must be a salt:// URI)", fileops.Redact(url))
		}
		dir = strings.TrimRight(dir, "/")
		known, err := env.Files.Dirs(ctx, saltenv, dir)
		if err != nil {
			return nil, err
		}
		if slices.Contains(known, dir) {
			found = append(found, serverDir{saltenv, dir + "/"})
		}
	}
	if len(found) == 0 {
		return nil, errNoSource
	}
	return found, nil
}

func (t *tree) paths() []string {
	return slices.Concat(sortedKeys(t.files), sortedKeys(t.links), sortedKeys(t.dirs))
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

// add takes from a source what no earlier one has taken the place of.
func (t *tree) add(ctx context.Context, env *module.Env, source serverDir) error {
	files, err := env.Files.List(ctx, source.saltenv, source.prefix)
	if err == nil && t.keepLinks {
		files, err = t.addLinks(ctx, env, source, files)
	}
	if err != nil {
		return err
	}
	err = t.eachFree(source, files, func(remote, local string) {
		t.files[local] = "salt://" + remote + "?saltenv=" + source.saltenv
		t.addDir(filepath.Dir(local))
	})
	if err != nil || (!t.includeEmpty && !t.keepLinks) {
		return err
	}
	dirs, err := env.Files.Dirs(ctx, source.saltenv, source.prefix)
	if err != nil {
		return err
	}
	if !t.includeEmpty {
		t.dropLinksToEmptyDirs(source, dirs)
		return nil
	}
	if err := t.addRoot(); err != nil {
		return err
	}
	// The deepest come last, so that none counts as needed by another before it is added itself.
	return t.eachFree(source, dirs, func(_, local string) {
		if !t.supplanted[local] {
			t.addDir(local)
		}
	})
}

// addRoot has the root get the state's owner and mode even with no file directly in it. Salt calls it "root/.".
func (t *tree) addRoot() error {
	selected, err := source.Selected(".", t.include, t.exclude)
	if selected {
		t.dirs[pypath.Join(t.root, ".")] = true
	}
	return err
}

func (t *tree) addDir(local string) {
	t.dirs[local] = true
	t.parents.add(local)
}

// eachFree visits the entries that pass the filters and whose local place is free.
func (t *tree) eachFree(from serverDir, entries []string, visit func(remote, local string)) error {
	for _, remote := range entries {
		relative, inside := strings.CutPrefix(remote, from.prefix)
		// A path that leads out of the root is never followed, whatever the server says.
		if !inside || !filepath.IsLocal(relative) || (t.maxDepth != nil && strings.Count(relative, "/") > *t.maxDepth) {
			continue
		}
		selected, err := source.Selected(relative, t.include, t.exclude)
		if err != nil {
			return err
		}
		if local := filepath.Join(t.root, relative); selected && !t.taken(local) {
			visit(remote, local)
		}
	}
	return nil
}

func (t *tree) taken(local string) bool {
	if t.parents.has(local) {
		return true
	}
	for ; local != filepath.Dir(local); local = filepath.Dir(local) {
		if t.files[local] != "" || t.links[local] != "" {
			return true
		}
	}
	return false
}

// addLinks returns the files that are neither links nor reached through one.
func (t *tree) addLinks(ctx context.Context, env *module.Env, source serverDir, files []string) ([]string, error) {
	targets, err := env.Files.Symlinks(ctx, source.saltenv, source.prefix)
	if err != nil {
		return nil, err
	}
	leadsToDir := map[string]bool{}
	files = slices.DeleteFunc(slices.Clone(files), func(file string) bool {
		for above := path.Dir(file); above != path.Dir(above); above = path.Dir(above) {
			if targets[above] != "" {
				leadsToDir[above] = true
				return true
			}
		}
		return targets[file] != ""
	})
	return files, t.eachFree(source, sortedKeys(targets), func(remote, local string) {
		reached := filepath.Join(filepath.Dir(local), targets[remote])
		if leadsToDir[remote] && t.files[reached] != "" {
			t.supplanted[local] = true
		} else if leadsToDir[remote] || !t.dirs[reached] {
			t.links[local] = targets[remote]
		}
	})
}

// dropLinksToEmptyDirs leaves out the links to folders that are not copied, and in turn the links to those.
func (t *tree) dropLinksToEmptyDirs(source serverDir, dirs []string) {
	for before := -1; before != len(t.links); {
		before = len(t.links)
		for link, target := range t.links {
			reached := filepath.Join(filepath.Dir(link), target)
			relative, _ := filepath.Rel(t.root, reached)
			if slices.Contains(dirs, source.prefix+filepath.ToSlash(relative)) && !t.taken(reached) {
				delete(t.links, link)
			}
		}
	}
}
