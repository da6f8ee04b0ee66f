package cpmod

import (
	"context"
	"os"

	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/pypath"
	"pinch/internal/render"
	"pinch/internal/source"
	"pinch/internal/value"
)

type getTemplateArgs struct {
	Path     string `salt:"path"`
	Dest     string `salt:"dest"`
	Template string `salt:"template,default=jinja"`
	saltenvArgs
	Makedirs bool        `salt:"makedirs,default=False"`
	Kwargs   *value.Dict `salt:"**kwargs"`
}

// getTemplate renders a file to dest, or into the cache if dest is "", with further keywords as variables.
// It returns the path, or "" if the file or dest's folder is missing.
func getTemplate(ctx context.Context, env *module.Env, a getTemplateArgs) (value.Value, error) {
	failed := value.Str("")
	cached, err := fetch(ctx, env, a.Path, a.Saltenv, source.Options{})
	if err != nil || !value.Truth(cached) || !pypath.IsFile(value.String(cached)) {
		return failed, err
	}
	u := source.Parse(a.Path)
	src := render.Source{Path: value.String(cached), Saltenv: u.Env(env, a.Saltenv), Context: a.Kwargs.Copy()}
	src.Context.Update(a.Kwargs.GetDict("context"))
	if u.Scheme == source.Salt {
		src.Name = u.Path
	}
	if src.Text, err = os.ReadFile(src.Path); err != nil {
		return nil, osError(err)
	}
	text, err := render.Template(ctx, env, a.Template, src)
	if err != nil {
		return nil, err
	}

	if a.Dest == "" {
		if a.Dest, err = source.ExternalPath(env, a.Path, a.Saltenv); err != nil {
			return nil, err
		}
		a.Makedirs = true
	}
	if ready, err := prepareFolder(a.Dest, a.Makedirs); !ready {
		return failed, err
	}
	if err := host.WriteFile(a.Dest, []byte(text), host.WriteOptions{Mode: 0o600}); err != nil {
		return nil, osError(err)
	}
	return value.Str(a.Dest), nil
}

// renderPaths renders each path in place, if there is an engine. The keywords pillar and pillarenv choose another pillar.
func renderPaths(ctx context.Context, env *module.Env, engine, saltenv string, kwargs *value.Dict, paths ...*string) error {
	if engine == "" {
		return nil
	}
	if kwargs.Has("pillar") || kwargs.Has("pillarenv") {
		request := module.PillarRequest{Pillarenv: kwargs.GetStr("pillarenv"), Override: kwargs.GetDict("pillar")}
		pillar, err := env.Minion.CompilePillar(ctx, env, request)
		if err != nil {
			return err
		}
		env = env.Clone()
		env.Pillar = pillar
	}
	for _, path := range paths {
		rendered, err := render.Template(ctx, env, engine, render.Source{Text: []byte(*path), Saltenv: saltenv})
		if err != nil {
			return module.Errorf("Failed to render file path with error: %w", err)
		}
		*path = rendered
	}
	return nil
}
