// Package check reports what a state tree and a minion's config would need in order to run under Pinch.
package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"pinch/internal/fileclient"
	"pinch/internal/glob"
	"pinch/internal/jinja/syntax"
	"pinch/internal/module"
	"pinch/internal/render"
	"pinch/internal/textenc"
	"pinch/internal/value"
	"pinch/internal/yaml"
)

// Tables are the functions that are built in.
type Tables struct{ Functions, States []module.Provider }

// checker reads the files of one file server.
type checker struct {
	*Report
	env    *module.Env
	tables Tables
	label  func(f fileKey, local string) string

	builtIn  map[moduleKey]builtInModule
	custom   map[moduleKey][]string // the functions of the tree's own modules
	listings map[string][]string
	done     map[fileKey]bool
	parsed   map[fileKey]parsed // the templates that have not been searched for states
	// rendered marks the files that have been run, so that what they compute is no mystery.
	rendered map[fileKey]bool
	written  map[fileKey][]*state // in the text of those files
	states   []*state
}

type fileKey struct{ saltenv, name string }

// file is the text of a file on the file server.
type file struct {
	fileKey
	label, text string
}

func (f *file) at(line int) Place { return Place{f.label, line} }

func (r *Report) newChecker(env *module.Env, tables Tables, label func(fileKey, string) string) *checker {
	return &checker{
		Report: r, env: env, tables: tables, label: label, builtIn: map[moduleKey]builtInModule{}, custom: map[moduleKey][]string{},
		listings: map[string][]string{}, done: map[fileKey]bool{}, rendered: map[fileKey]bool{}, written: map[fileKey][]*state{},
		parsed: map[fileKey]parsed{},
	}
}

// Folders names what to read without running any of it.
type Folders struct {
	States, Pillar []string // each list is the roots of one environment
	Exclude        []string // patterns for paths under a root
}

// Folders checks state and pillar trees. Of env it uses only the config.
func (r *Report) Folders(ctx context.Context, env *module.Env, tables Tables, folders Folders) error {
	const states, pillar = "base", "pillar"
	roots := value.NewDict()
	for saltenv, dirs := range map[string][]string{states: folders.States, pillar: folders.Pillar} {
		absolute := value.NewList()
		for _, dir := range dirs {
			if _, err := os.ReadDir(dir); err != nil {
				return err
			}
			dir, err := filepath.Abs(dir)
			if err != nil {
				return err
			}
			absolute.Append(value.Str(dir))
		}
		roots.Set(saltenv, absolute)
	}
	env = env.Clone()
	env.Files = fileclient.NewLocal(roots, env.Config.With(value.DictOf("file_ignore_glob", nil, "file_ignore_regex", nil)))
	c := r.newChecker(env, tables, func(_ fileKey, local string) string { return shortPath(local) })
	for _, saltenv := range []string{states, pillar} {
		if err := c.list(ctx, saltenv, folders.Exclude); err != nil {
			return err
		}
	}
	c.extensions(ctx, states)
	for _, saltenv := range []string{states, pillar} {
		c.allFiles(ctx, saltenv, saltenv == states)
	}
	if r.Files == 0 {
		return fmt.Errorf("there is no SLS file, template or custom module in %s", strings.Join(folders.States, ", "))
	}
	c.watches()
	return nil
}

func shortPath(local string) string {
	here, _ := os.Getwd()
	if relative, err := filepath.Rel(here, local); err == nil && filepath.IsLocal(relative) {
		return relative
	}
	return local
}

// list remembers an environment's files, without git's, the master's and the excluded ones.
func (c *checker) list(ctx context.Context, saltenv string, exclude []string) error {
	names, err := c.env.Files.List(ctx, saltenv, "")
	c.listings[saltenv] = slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return strings.HasPrefix(name, ".git/") || strings.HasPrefix(name, "_pillar/") || slices.ContainsFunc(exclude, func(pattern string) bool {
			pattern = strings.TrimSuffix(pattern, "/")
			return glob.Match(pattern, name) || glob.Match(pattern+"/*", name)
		})
	})
	return err
}

// allFiles also reads what looks like a template, since the path to one is often computed.
func (c *checker) allFiles(ctx context.Context, saltenv string, hasStates bool) {
	for _, name := range c.listings[saltenv] {
		if path.Ext(name) == ".sls" {
			c.sls(ctx, fileKey{saltenv, name}, hasStates && path.Base(name) != "top.sls")
		}
	}
	for _, name := range c.listings[saltenv] {
		if slices.Contains([]string{".jinja", ".jinja2", ".j2"}, path.Ext(name)) {
			c.template(ctx, fileKey{saltenv, name}, guessed)
		}
	}
}

// open returns a file the first time that it is asked for, and otherwise nil.
func (c *checker) open(ctx context.Context, key fileKey) *file {
	if c.done[key] {
		return nil
	}
	c.done[key] = true
	local, err := c.env.Files.Cache(ctx, key.saltenv, key.name)
	var data []byte
	if err == nil {
		data, err = os.ReadFile(local)
	}
	f := &file{fileKey: key, label: c.label(key, cmp.Or(local, key.name))}
	if err == nil && textenc.IsBinary(data[:min(len(data), 2048)]) && path.Ext(key.name) != ".sls" {
		return nil
	}
	if err == nil {
		f.text, err = textenc.DecodeLoosely(f.label, data)
	}
	if err != nil {
		c.add(f.at(0), Unseen, "file", key.name, err.Error())
		return nil
	}
	c.Files++
	return f
}

// sls reads a file that goes through the renderers.
func (c *checker) sls(ctx context.Context, key fileKey, hasStates bool) {
	f := c.open(ctx, key)
	if f == nil {
		return
	}
	var names []string
	for _, stage := range render.Stages(f.text, c.env.Config.Str("renderer")) {
		names = append(names, strings.FieldsFunc(stage, func(r rune) bool { return r == ' ' || r == '.' })...)
		c.renderer(f.at(1), stage)
	}
	has := func(wanted ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(wanted, name) })
	}
	tree := plainText(f.text)
	if has("jinja", "stateconf") {
		if tree = c.parse(f, imported); tree == nil {
			return
		}
	}
	if !c.rendered[key] && (slices.Equal(names, []string{"jinja", "yaml"}) || slices.Equal(names, []string{"yaml"})) {
		c.plainYAML(f, tree)
	}
	top := outline(flatten(tree.Stmts), has("json"))
	if hasStates && !c.rendered[key] && isForMaster(top) {
		c.add(f.at(1), Unseen, "file", "for the master", "an orchestration or a reactor, which the master runs")
		return
	}
	c.scan(ctx, f, tree, imported)
	if has("py", "pyobjects") {
		c.python(f, "")
	}
	switch readable := has("yaml", "yamlex", "stateconf") || (has("json") && top != nil); {
	case !hasStates:
	case c.rendered[key]:
		c.written[key] = statesIn(f, cmp.Or(top, &node{}))
	case readable && !has("py", "mako"):
		c.declarations(ctx, f, top, false)
	default:
		c.add(f.at(1), Unseen, "file", "that is a program", "its states are only known by running it")
	}
}

// plainYAML reports a file that does not parse, if no template has a say in that.
func (c *checker) plainYAML(f *file, tree *syntax.Template) {
	if len(tree.Stmts) != 1 {
		return
	}
	if text, ok := tree.Stmts[0].(*syntax.Text); ok {
		_, err := yaml.LoadOrdered(text.Text + "\n")
		if bad, ok := errors.AsType[*yaml.Error](err); ok {
			c.add(f.at(max(text.Line(), 1)-1+bad.Line), Unsupported, "file", f.name, "YAML error: "+bad.Problem)
		}
	}
}
