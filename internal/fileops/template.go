package fileops

import (
	"cmp"
	"context"
	"os"
	"slices"

	"pinch/internal/module"
	"pinch/internal/render"
	"pinch/internal/value"
)

// Template is a template engine with its variables, of which those in Context win.
type Template struct {
	Engine            string
	Defaults, Context *value.Dict
	Saltenv           string
}

// Check refuses an engine that Salt does not have either.
func (t Template) Check() error {
	if !slices.Contains([]string{"jinja", "mako", "py", "wempy", "genshi", "cheetah"}, t.Engine) {
		return module.Errorf("Specified template format %s is not supported", t.Engine)
	}
	return nil
}

// Render returns what the engine makes of content. Vars are further variables, below the template's own.
func (t Template) Render(ctx context.Context, env *module.Env, content *Content, vars *value.Dict) (*Content, error) {
	src := render.Source{Text: content.data, Saltenv: t.Saltenv, Context: vars.Copy()}
	own := t.Defaults.Copy()
	own.Update(t.Context)
	if t.Engine == "py" {
		own = value.DictOf("context", own)
	}
	src.Context.Update(own)
	if path, _, onServer := (Source{URL: content.URL}).ServerPath(); onServer {
		src.Name = path
	}
	err := cmp.Or(t.Check(), content.Verify(content.URL))
	if err == nil {
		src.Path, err = content.Path()
	}
	if err == nil && src.Path != "" {
		src.Text, err = os.ReadFile(src.Path)
	}
	if err != nil {
		return nil, Worded(err)
	}
	text, err := render.Template(ctx, env, t.Engine, src)
	return &Content{URL: content.URL, data: []byte(text)}, err
}
