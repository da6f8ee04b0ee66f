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
	return pybridge.Run(ctx, env.WithOwnRetcode(), scriptOf(env, src, text))
}

func scriptOf(env *module.Env, src *Source, text string) pybridge.Script {
	return pybridge.Script{
		Text: text, Label: src.label(), Path: src.Path, Globals: src.Context,
		Saltenv: cmp.Or(src.Saltenv, env.DefaultSaltenv()), SLS: src.SLS,
	}
}

// IsSaltEngine reports whether an engine for a file's template is one that Salt has and Pinch lacks.
func IsSaltEngine(engine string) bool {
	return engine == "mako" || engine == "wempy" || engine == "genshi" || engine == "cheetah"
}

// checkEngine says why an engine cannot render a file's template, if it cannot.
func checkEngine(env *module.Env, engine string) error {
	switch {
	case engine == "jinja" || engine == "py" || (IsSaltEngine(engine) && env.Config.Bool(module.FallbackSetting)):
		return nil
	case IsSaltEngine(engine):
		return module.Errorf("Specified template format %s is not supported. %s", engine, module.FallbackHint)
	}
	return module.Errorf("Specified template format %s is not supported", engine)
}

func borrowedTemplate(ctx context.Context, env *module.Env, engine string, src *Source) (string, error) {
	if err := checkEngine(env, engine); err != nil {
		return "", err
	}
	return pybridge.BorrowedTemplate(ctx, env.WithOwnRetcode(), engine, scriptOf(env, src, string(src.Text)))
}

func rendererHint(env *module.Env) string {
	if env.Config.Bool(module.FallbackSetting) {
		return ", and Salt has none of that name"
	}
	return ". " + module.FallbackHint
}

func pythonTemplate(ctx context.Context, env *module.Env, src *Source) (string, error) {
	result, err := runPython(ctx, env, src, string(src.Text))
	text, isText := value.AsText(result)
	if err == nil && !isText {
		err = fmt.Errorf("run() in %s must return text, not %s", src.label(), value.TypeName(result))
	}
	return text, err
}

// IsBuiltIn reports whether Pinch has a renderer.
func IsBuiltIn(renderer string) bool {
	switch renderer {
	case "jinja", "yaml", "json", "gpg", "py":
		return true
	}
	return false
}

// runCustom calls a renderer from the tree's _renderers, or from the fallback.
func (p *pipeline) runCustom(ctx context.Context, render *module.Func, option string, input value.Value) (value.Value, error) {
	keywords := p.src.Context.Copy()
	keywords.Set("tmplpath", p.src.Path)
	if option != "" {
		keywords.Set("argline", option)
	}
	args := module.ArgsOf(input, cmp.Or(p.src.Saltenv, p.env.DefaultSaltenv()), p.src.SLS, module.Kwargs{Dict: keywords})
	return render.Call(ctx, p.env.WithOwnRetcode(), args)
}
