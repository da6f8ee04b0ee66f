package pillar

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"

	"pinch/internal/glob"
	"pinch/internal/render"
	"pinch/internal/value"
)

var errNotDict = errors.New("it does not render to a dictionary")

func (c *compiler) read(ctx context.Context, saltenv, name string) (render.Source, error) {
	src := render.Source{Name: name, Saltenv: saltenv, Files: c.files}
	if !c.roots.Has(saltenv) {
		return src, fs.ErrNotExist
	}
	var err error
	if src.Path, err = c.files.Cache(ctx, saltenv, name); err == nil {
		src.Text, err = os.ReadFile(src.Path)
	}
	return src, err
}

func (c *compiler) readSLS(ctx context.Context, saltenv, name string) (render.Source, error) {
	stem := strings.ReplaceAll(name, ".", "/")
	src, err := c.read(ctx, saltenv, stem+".sls")
	if errors.Is(err, fs.ErrNotExist) {
		return c.read(ctx, saltenv, stem+"/init.sls")
	}
	return src, err
}

func (c *compiler) renderDict(ctx context.Context, src render.Source) (*value.Dict, error) {
	data, err := render.Data(ctx, c.env, src)
	if dict, ok := data.(*value.Dict); ok || err != nil {
		return dict, err
	}
	if value.Truth(data) {
		return nil, errNotDict
	}
	return value.NewDict(), nil
}

// tree loads the pillar files of one environment.
type tree struct {
	*compiler
	saltenv string
	// rendered holds each file without its includes, which is what a second include of it gets. That ends cycles.
	rendered map[string]*value.Dict
}

// matching returns the sorted names of the files that a glob takes in.
func (t *tree) matching(ctx context.Context, pattern string) []string {
	names, listed := t.available[t.saltenv]
	if !listed && t.roots.Has(t.saltenv) {
		paths, err := t.files.List(ctx, t.saltenv, "")
		if err != nil {
			t.failf("Listing the pillar environment '%s' failed: %v", t.saltenv, err)
		}
		names = render.SLSNames(paths)
		t.available[t.saltenv] = names
	}
	return glob.Filter(pattern, names)
}

// expand returns the files that a top file's entry names, or the entry itself if there are none.
func (t *tree) expand(ctx context.Context, pattern string) []string {
	if t.saltenv != "base" && !t.roots.Has(t.saltenv) {
		t.failf("No matching pillar environment for environment '%s' found", t.saltenv)
	}
	if glob.HasMagic(pattern) {
		if names := t.matching(ctx, pattern); len(names) > 0 {
			return names
		}
	}
	return []string{pattern}
}

// load returns a file's data with its includes merged in, or nil.
func (t *tree) load(ctx context.Context, name string, defaults *value.Dict) *value.Dict {
	src, err := t.readSLS(ctx, t.saltenv, name)
	if errors.Is(err, fs.ErrNotExist) {
		if !t.optional[slsID{t.saltenv, name}] && t.roots.GetBool(t.saltenv) {
			t.failf("Specified SLS '%s' in environment '%s' is not available on the salt master", name, t.saltenv)
		}
		return nil
	}
	var data *value.Dict
	if err == nil {
		src.SLS, src.Context = name, defaults
		data, err = t.renderDict(ctx, src)
	}
	t.rendered[name] = data
	if err != nil {
		t.renderFailed(name, err)
		return nil
	}
	if !data.Has("include") {
		return data
	}
	includes, ok := data.Get("include").(*value.List)
	if !ok {
		t.failf("Include Declaration in SLS '%s' is not formed as a list", name)
		return data
	}
	data.Delete("include")
	return t.combine(data, t.loadIncludes(ctx, src, includes.Items))
}

func (t *tree) renderFailed(name string, err error) {
	switch safe := t.env.Config.Get("pillar_safe_render_error"); {
	case errors.Is(err, errNotDict):
		t.failf("SLS '%s' does not render to a dictionary", name)
	case safe == nil || value.Truth(safe):
		t.env.Log.Error("Rendering SLS '" + name + "' failed, render error:\n" + render.WithoutExcerpts(err.Error()))
		t.failf("Rendering SLS '%s' failed. Please see master log for details.", name)
	default:
		t.failf("Rendering SLS '%s' failed, render error:\n%v", name, err)
	}
}

func (t *tree) combine(own *value.Dict, included []*value.Dict) *value.Dict {
	parts := append(included, own)
	if t.env.Config.Bool("pillar_includes_override_sls") {
		parts = append([]*value.Dict{own}, included...)
	}
	data := parts[0]
	for _, part := range parts[1:] {
		data = t.merge(data, part)
	}
	return data
}

func (t *tree) loadIncludes(ctx context.Context, from render.Source, includes []value.Value) []*value.Dict {
	var parts []*value.Dict
	defaults := from.Context // as in Salt, an include's defaults also reach the plain includes after it
	for _, include := range includes {
		key := ""
		if entry, ok := include.(*value.Dict); ok && entry.Len() > 0 {
			include = entry.Keys()[0]
			options := entry.GetDict(value.String(include))
			defaults, key = options.GetDict("defaults"), options.GetStr("key")
		}
		for _, name := range t.resolve(ctx, from, value.String(include)) {
			data, done := t.rendered[name]
			if !done {
				data = t.load(ctx, name, defaults)
			}
			if data.Len() > 0 {
				parts = append(parts, under(key, data))
			}
		}
	}
	return parts
}

// resolve returns the files that an include names. Salt tries a relative name from the root as well.
func (t *tree) resolve(ctx context.Context, from render.Source, pattern string) []string {
	names := t.matching(ctx, strings.ReplaceAll(strings.TrimLeft(pattern, "."), "/", "."))
	if strings.HasPrefix(pattern, ".") {
		parent := from.SLS
		if !strings.HasSuffix(from.Name, "/init.sls") {
			parent = parent[:max(strings.LastIndexByte(parent, '.'), 0)]
		}
		pattern = strings.TrimPrefix(parent+pattern, ".")
	}
	if names = append(names, t.matching(ctx, pattern)...); len(names) > 0 {
		return names
	}
	return []string{pattern}
}

// under nests data below a key such as "a:b".
func under(key string, data *value.Dict) *value.Dict {
	if key == "" {
		return data
	}
	for _, part := range slices.Backward(strings.Split(key, ":")) {
		data = value.DictOf(part, data)
	}
	return data
}
