package render

import (
	"cmp"
	"context"
	"fmt"

	"pinch/internal/module"
	"pinch/internal/pybridge"
	"pinch/internal/value"
)

// runPython returns what the run function in text does. A command that fails there does not fail the job.
func runPython(ctx context.Context, env *module.Env, src *Source, text string) (value.Value, error) {
	return pybridge.Run(ctx, env.WithOwnRetcode(), pybridge.Script{
		Text: text, Label: src.label(), Path: src.Path, Globals: src.Context,
		Saltenv: cmp.Or(src.Saltenv, env.DefaultSaltenv()), SLS: src.SLS,
	})
}

func pythonTemplate(ctx context.Context, env *module.Env, src *Source) (string, error) {
	result, err := runPython(ctx, env, src, string(src.Text))
	text, isText := value.AsText(result)
	if err == nil && !isText {
		err = fmt.Errorf("run() in %s must return text, not %s", src.label(), value.TypeName(result))
	}
	return text, err
}

func isBuiltIn(renderer string) bool {
	switch renderer {
	case "jinja", "yaml", "json", "gpg", "py":
		return true
	}
	return false
}

// runCustom calls a renderer from the tree's _renderers.
func (p *pipeline) runCustom(ctx context.Context, render *module.Func, option string, input value.Value) (value.Value, error) {
	keywords := p.src.Context.Copy()
	keywords.Set("tmplpath", p.src.Path)
	if option != "" {
		keywords.Set("argline", option)
	}
	args := module.ArgsOf(input, cmp.Or(p.src.Saltenv, p.env.DefaultSaltenv()), p.src.SLS, module.Kwargs{Dict: keywords})
	return render.Call(ctx, p.env.WithOwnRetcode(), args)
}
