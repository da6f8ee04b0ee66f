// Package sls reads a state tree: it matches the top files, and renders SLS files into high data.
//
// Problems in the tree are returned as Salt's messages, since a list of them is what a state run returns.
package sls

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"pinch/internal/glob"
	"pinch/internal/module"
	"pinch/internal/render"
	"pinch/internal/value"
)

// firstAutoOrder is the order of the first state that does not give one.
const firstAutoOrder = 10000

// Tree is the state tree as one run sees it.
type Tree struct {
	env       *module.Env
	envs      []string
	states    map[string][]string
	nextOrder int
	variables *value.Dict // shared by the templates of the top files, and then by those of the states
}

// New returns the tree on env's file server. The configuration should include MasterSettings.
func New(env *module.Env) *Tree {
	return &Tree{env: env, states: map[string][]string{}, nextOrder: firstAutoOrder}
}

func usesMaster(env *module.Env) bool {
	return env.Master != nil && env.Config.Str("file_client") != "local"
}

// MasterSettings returns the settings that the master decides for a state run, to lay over the minion's own.
func MasterSettings(ctx context.Context, env *module.Env) (*value.Dict, error) {
	settings := value.NewDict()
	if !usesMaster(env) || env.Config.Bool("local_state") {
		return settings, nil
	}
	answer, err := env.Master.Request(ctx, "_master_opts", value.NewDict())
	if err != nil {
		return nil, fmt.Errorf("cannot get the master's state settings: %w", err)
	}
	master, ok := answer.(*value.Dict)
	if !ok {
		return nil, fmt.Errorf("cannot get the master's state settings: it answered %s", value.Repr(answer))
	}
	for _, key := range []string{
		"renderer", "failhard", "state_top", "state_top_saltenv", "nodegroups", "state_auto_order", "file_roots",
		"top_file_merging_strategy", "env_order", "default_top",
		"jinja_env", "jinja_sls_env", "jinja_lstrip_blocks", "jinja_trim_blocks",
	} {
		if master.Has(key) {
			settings.Set(key, master.Get(key))
		}
	}
	for _, key := range []string{"state_events", "state_aggregate"} {
		if !env.Config.Bool(key) && master.GetBool(key) {
			settings.Set(key, master.Get(key))
		}
	}
	return settings, nil
}

// Envs returns the environments in the order in which their top files are read.
func (t *Tree) Envs(ctx context.Context) ([]string, error) {
	if t.envs != nil {
		return t.envs, nil
	}
	served, err := t.env.Files.Envs(ctx)
	if err != nil {
		return nil, fmt.Errorf("cannot list the environments: %w", err)
	}
	envs := t.env.Config.Strings("env_order")
	if len(envs) == 0 {
		roots, _ := t.env.Config.Get("file_roots").(*value.Dict)
		envs = slices.Concat([]string{"base"}, value.Strings(value.Tuple(roots.Keys())), served)
	} else if len(served) > 0 {
		envs = slices.DeleteFunc(envs, func(saltenv string) bool { return !slices.Contains(served, saltenv) })
	}
	t.envs = appendNew([]string{}, envs)
	return t.envs, nil
}

// appendNew appends the items that list does not have yet.
func appendNew(list, items []string) []string {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

func (t *Tree) hasEnv(ctx context.Context, saltenv string) (bool, error) {
	if saltenv == "base" {
		return true, nil
	}
	envs, err := t.Envs(ctx)
	return slices.Contains(envs, saltenv) || slices.Contains(envs, "__env__"), err
}

// States returns the sorted names of the SLS files of an environment.
func (t *Tree) States(ctx context.Context, saltenv string) ([]string, error) {
	if known, ok := t.states[saltenv]; ok {
		return known, nil
	}
	paths, err := t.env.Files.List(ctx, saltenv, "")
	if err != nil {
		return nil, fmt.Errorf("cannot list the files of environment '%s': %w", saltenv, err)
	}
	t.states[saltenv] = render.SLSNames(paths)
	return t.states[saltenv], nil
}

// expand returns the SLS names that a pattern matches, or else the pattern. A plain name needs no file list.
func (t *Tree) expand(ctx context.Context, saltenv, pattern string) ([]string, error) {
	if glob.HasMagic(pattern) {
		names, err := t.States(ctx, saltenv)
		if matched := glob.Filter(pattern, names); len(matched) > 0 || err != nil {
			return matched, err
		}
	}
	return []string{pattern}, nil
}

// fetch returns a file of the file server. Its error matches fs.ErrNotExist if there is no such file.
func (t *Tree) fetch(ctx context.Context, saltenv, name string) (render.Source, error) {
	path, err := t.env.Files.Cache(ctx, saltenv, name)
	if err != nil {
		return render.Source{}, err
	}
	text, err := os.ReadFile(path)
	return render.Source{Text: text, Path: path, Name: name, Saltenv: saltenv}, err
}

// fetchSLS is fetch for a name such as "web.nginx".
func (t *Tree) fetchSLS(ctx context.Context, saltenv, name string) (render.Source, error) {
	stem := strings.ReplaceAll(name, ".", "/")
	src, err := t.fetch(ctx, saltenv, stem+".sls")
	if errors.Is(err, fs.ErrNotExist) {
		src, err = t.fetch(ctx, saltenv, stem+"/init.sls")
	}
	src.SLS = name
	return src, err
}

func (t *Tree) render(ctx context.Context, src render.Source) (value.Value, error) {
	src.DefaultRenderer, src.Context = t.env.Config.Str("renderer"), t.variables
	return render.Data(ctx, t.env.WithOwnRetcode(), src)
}
