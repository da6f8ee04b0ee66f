package cmdmod

import (
	"cmp"
	"context"
	"os"

	"pinch/internal/module"
	"pinch/internal/value"
)

func (r *request) renderTemplates(context.Context, *module.Env) error {
	if r.Template != "" {
		return module.Invalidf("Pinch does not support the argument 'template'")
	}
	return nil
}

func (r *request) fetchScript(ctx context.Context, env *module.Env, url string) ([]byte, error) {
	if err := r.renderTemplates(ctx, env); err != nil {
		return nil, err
	}
	local, err := env.Call(ctx, "cp.cache_file", url, cmp.Or(r.Saltenv, env.DefaultSaltenv()))
	if err != nil {
		return nil, err
	}
	return os.ReadFile(value.String(local))
}
