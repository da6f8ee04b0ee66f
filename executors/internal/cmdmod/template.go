package cmdmod

import (
	"cmp"
	"context"
	"errors"
	"os"
	"strings"

	"pinch/internal/module"
	"pinch/internal/render"
	"pinch/internal/value"
)

// renderTemplates renders the command and its folder, if a template engine is named.
func (r *request) renderTemplates(ctx context.Context, env *module.Env) error {
	if r.Template == "" {
		return nil
	}
	env, err := r.withPillar(ctx, env)
	if err != nil {
		return err
	}
	words := append(value.Strings(r.Cmd), r.Cwd)
	for i, word := range words {
		words[i], err = render.Template(ctx, env, r.Template, render.Source{Text: []byte(word), Saltenv: r.saltenv(env)})
		if err != nil {
			return module.Errorf("Failed to execute cmd with error: %w", err)
		}
	}
	words, r.Cwd = words[:len(words)-1], words[len(words)-1]
	if _, isList := value.Items(r.Cmd); isList {
		r.Cmd = value.Of(words)
	} else {
		r.Cmd = value.Str(strings.Join(words, ""))
	}
	return nil
}

var errNoScript = errors.New("no such script")

// fetchScript returns a script's content. As a template, it sees the extra keyword arguments and those in context.
func (r *request) fetchScript(ctx context.Context, env *module.Env, url string) ([]byte, error) {
	cached, err := env.Call(ctx, "cp.cache_file", url, r.saltenv(env))
	if err != nil || !value.Truth(cached) {
		return nil, cmp.Or(err, errNoScript)
	}
	local := value.String(cached)
	content, err := os.ReadFile(local)
	if err != nil || r.Template == "" {
		return content, err
	}
	if env, err = r.withPillar(ctx, env); err != nil {
		return nil, err
	}
	variables := r.Kwargs.Copy()
	variables.Delete("pillar")
	variables.Update(r.Kwargs.GetDict("context"))
	src := render.Source{Text: content, Path: local, Saltenv: r.saltenv(env), Context: variables}
	if name, ok := strings.CutPrefix(url, "salt://"); ok {
		src.Name, _, _ = strings.Cut(name, "?")
	}
	rendered, err := render.Template(ctx, env, r.Template, src)
	return []byte(rendered), err
}

func (r *request) saltenv(env *module.Env) string { return cmp.Or(r.Saltenv, env.DefaultSaltenv()) }

// withPillar returns an Env with the pillar that the pillar and pillarenv arguments ask for.
func (r *request) withPillar(ctx context.Context, env *module.Env) (*module.Env, error) {
	if r.Pillar == nil && r.Pillarenv == "" {
		return env, nil
	}
	pillar, err := env.Minion.CompilePillar(ctx, env, module.PillarRequest{Pillarenv: r.Pillarenv, Override: r.Pillar})
	if err != nil {
		return nil, err
	}
	env = env.Clone()
	env.Pillar = pillar
	return env, nil
}
