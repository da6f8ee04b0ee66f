package saltutilmod

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/state/sls"
	"pinch/internal/value"
)

// served is a file on the file server.
type served struct{ saltenv, path string }

// syncKinds brings extension_modules in line with the file server, and returns the changed modules by kind.
// Nothing is removed unless every environment could be listed.
func syncKinds(ctx context.Context, env *module.Env, a syncArgs, kinds ...string) (*value.Dict, error) {
	saltenvs, err := syncedEnvs(ctx, env, a.Saltenv)
	if err != nil {
		return nil, err
	}
	var files []served
	for _, saltenv := range saltenvs {
		paths, err := env.Files.List(ctx, saltenv, "_")
		if err != nil {
			return nil, module.Errorf("Cannot list the custom modules in saltenv '%s': %w", saltenv, err)
		}
		for _, name := range paths {
			files = append(files, served{saltenv, name})
		}
	}
	changed := value.NewDict()
	for _, kind := range kinds {
		folder := strings.TrimSuffix(kind, "modules") // proxymodules are in _proxy
		if folder == "" {
			folder = kind
		}
		names, err := mirror(ctx, env, folder, a.pick(env, folder, files))
		if err != nil {
			return nil, module.Errorf("Cannot sync _%s: %s", folder, module.OSErrorText(err))
		}
		changed.Set(kind, names)
	}
	return changed, nil
}

// syncedEnvs returns the named environments, or else those in which the top file has something for this minion.
func syncedEnvs(ctx context.Context, env *module.Env, named value.Value) ([]string, error) {
	if text, ok := named.(value.Str); ok && text != "" {
		return strings.Split(string(text), ","), nil
	} else if value.Truth(named) {
		return value.Strings(named), nil
	}
	tree := sls.New(env)
	top, _, err := tree.Top(ctx)
	if err != nil {
		return nil, module.Errorf("Unable to render top file(s): %w", err)
	}
	selection, err := tree.Matches(ctx, top)
	if len(selection) == 0 {
		return []string{"base"}, err
	}
	var saltenvs []string
	for _, part := range selection {
		saltenvs = append(saltenvs, part.Saltenv)
	}
	return saltenvs, err
}

// pick returns the wanted files of one folder by their path inside it. The last environment that has one wins.
func (f filters) pick(env *module.Env, folder string, files []served) map[string]served {
	only, restricted := listed(f.Whitelist, env.Config.Get("extmod_whitelist"), folder)
	barred, _ := listed(f.Blacklist, env.Config.Get("extmod_blacklist"), folder)
	picked := map[string]served{}
	for _, file := range files {
		inside, ok := strings.CutPrefix(file.path, "_"+folder+"/")
		if !ok || !slices.Contains([]string{".py", ".pyx", ".so", ".zip"}, path.Ext(inside)) {
			continue
		}
		if name := dotted(inside); (!restricted || slices.Contains(only, name)) && !slices.Contains(barred, name) {
			picked[inside] = file
		}
	}
	return picked
}

func listed(given, configured value.Value, folder string) (names []string, applies bool) {
	if text, ok := given.(value.Str); ok {
		return strings.Split(string(text), ","), true
	}
	if value.IsNone(given) {
		given = configured
	}
	byFolder, _ := given.(*value.Dict)
	return value.Strings(byFolder.Get(folder)), byFolder.Has(folder)
}

func dotted(name string) string {
	return strings.ReplaceAll(strings.TrimSuffix(name, path.Ext(name)), "/", ".")
}

// mirror makes a local folder hold the wanted files. A host without any is not written to.
func mirror(ctx context.Context, env *module.Env, folder string, wanted map[string]served) (changed []string, err error) {
	dir := filepath.Join(env.Config.Str("extension_modules"), folder)
	if _, err := os.Stat(dir); len(wanted) == 0 && errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err := host.MakePrivateDir(env.Config.StateDir()); err != nil {
		return nil, err
	}
	// Another job's cleaning would take a file that is being written.
	lock, err := host.Lock(ctx, filepath.Join(env.Config.StateDir(), "extmods.lock"))
	if err != nil {
		return nil, err
	}
	defer lock.Unlock()

	removed := false
	defer func() {
		if removed || len(changed) > 0 {
			env.Functions.Reload()
			env.States.Reload()
		}
	}()
	for _, inside := range slices.Sorted(maps.Keys(wanted)) {
		differed, err := fetch(ctx, env, wanted[inside], filepath.Join(dir, filepath.FromSlash(inside)))
		if err != nil {
			return changed, fmt.Errorf("%s: %w", inside, err)
		} else if differed {
			changed = append(changed, folder+"."+dotted(inside))
		}
	}
	if env.Config.Bool("clean_dynamic_modules") {
		removed, err = removeOthers(dir, wanted)
	}
	return changed, err
}

func fetch(ctx context.Context, env *module.Env, file served, dest string) (differed bool, err error) {
	cached, err := env.Files.Cache(ctx, file.saltenv, file.path)
	if err != nil {
		return false, err
	}
	content, err := os.ReadFile(cached)
	if err != nil {
		return false, err
	}
	if present, err := os.ReadFile(dest); err == nil && bytes.Equal(present, content) {
		return false, nil
	}
	if err := os.MkdirAll(filepath.Dir(dest), 0o700); err != nil {
		return false, err
	}
	return true, host.WriteFile(dest, content, host.WriteOptions{NewMode: 0o600})
}

// removeOthers deletes the files under dir that are not wanted, and the folders that are then empty.
func removeOthers(dir string, wanted map[string]served) (removed bool, err error) {
	var folders []string
	err = fs.WalkDir(os.DirFS(dir), ".", func(inside string, entry fs.DirEntry, err error) error {
		local := filepath.Join(dir, filepath.FromSlash(inside))
		if _, keep := wanted[inside]; keep || err != nil {
			return err
		} else if entry.IsDir() {
			folders = append(folders, local)
			return nil
		}
		removed = true
		return os.Remove(local)
	})
	for _, folder := range slices.Backward(folders) {
		if info, err := os.Lstat(folder); err == nil && info.IsDir() {
			_ = os.Remove(folder) // fails unless it is empty
		}
	}
	return removed, err
}
