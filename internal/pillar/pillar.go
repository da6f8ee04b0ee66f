// Package pillar compiles pillar data from pillar_roots, for a minion without a master.
package pillar

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"pinch/internal/fileclient"
	"pinch/internal/module"
	"pinch/internal/nested"
	"pinch/internal/render"
	"pinch/internal/value"
)

// compiler holds one compilation.
type compiler struct {
	env       *module.Env // what templates see
	roots     *value.Dict
	files     module.Files
	saltenv   string
	pillarenv string
	optional  map[slsID]bool // what a top file marks with ignore_missing
	available map[string][]string
	errors    []string
}

type slsID struct{ saltenv, name string }

// Compile renders the pillar files that the top files give this minion. A fault in one of them does not stop the
// rest: it is listed under the key "_errors", which makes state runs refuse to start.
func Compile(ctx context.Context, env *module.Env, req module.PillarRequest) (*value.Dict, error) {
	if req.Ext.Len() > 0 {
		return nil, module.Errorf("External pillars need a master: without one, Pinch reads only pillar_roots")
	}
	c := newCompiler(env, req)
	data := value.NewDict()
	for _, assigned := range c.inEnvOrder(c.assignments(ctx)) {
		tree := tree{compiler: c, saltenv: assigned.saltenv, rendered: map[string]*value.Dict{}}
		for _, pattern := range assigned.patterns {
			for _, name := range tree.expand(ctx, pattern) {
				data = c.merge(data, tree.load(ctx, name, nil))
			}
		}
	}
	if req.Override.Len() > 0 {
		data = c.merge(data, req.Override.DeepCopy())
	}
	if env.Config.Bool("pillar_opts") {
		data.Set("master", env.Config.Dict().DeepCopy())
	}
	c.decrypt(ctx, data)
	if c.errors != nil {
		data.Set("_errors", c.errors)
	}
	return data, ctx.Err()
}

func newCompiler(env *module.Env, req module.PillarRequest) *compiler {
	c := &compiler{
		saltenv:   cmp.Or(req.Saltenv, env.Config.Str("saltenv")),
		pillarenv: cmp.Or(req.Pillarenv, env.Config.Str("pillarenv")),
		roots:     env.Config.Dict().GetDict("pillar_roots").Copy(),
		optional:  map[slsID]bool{},
		available: map[string][]string{},
	}
	if req.Pillarenv == "" && env.Config.Bool("pillarenv_from_saltenv") {
		c.pillarenv = c.saltenv
	}
	if dynamic, name := c.roots.Delete("__env__"), cmp.Or(c.pillarenv, c.saltenv, "base"); dynamic != nil && !c.roots.Has(name) {
		var dirs []string
		for _, dir := range value.Strings(dynamic) {
			dirs = append(dirs, strings.ReplaceAll(dir, "__env__", name))
		}
		c.roots.Set(name, dirs)
	}
	c.files = fileclient.NewLocal(c.roots, env.Config)

	c.env = env.WithOwnRetcode()
	c.env.Memo = &module.Memo{} // a daemon must not keep the templates and secrets of each compilation
	c.env.Pillar = env.Pillar.DeepCopy()
	c.env.Config = env.Config.With(value.DictOf("saltenv", value.StrOrNone(c.saltenv), "pillarenv", value.StrOrNone(c.pillarenv), "minion_id", env.Config.Get("id")))
	return c
}

func (c *compiler) failf(format string, args ...any) {
	message := fmt.Sprintf(format, args...)
	c.env.Log.Error("Pillar render error: " + render.WithoutExcerpts(message))
	c.errors = append(c.errors, message)
}

func (c *compiler) merge(base, top *value.Dict) *value.Dict {
	if top == nil {
		return base
	}
	strategy := cmp.Or(c.env.Config.Str("pillar_source_merging_strategy"), "smart")
	return nested.Merge(base, top, strategy, c.env.Config.Bool("pillar_merge_lists"))
}

func (c *compiler) inEnvOrder(assigned []assignment) []assignment {
	order := c.env.Config.Strings("env_order")
	rank := func(a assignment) int {
		if at := slices.Index(order, a.saltenv); at >= 0 {
			return at
		}
		return len(order)
	}
	slices.SortStableFunc(assigned, func(a, b assignment) int { return rank(a) - rank(b) })
	return assigned
}

// decrypt passes the keys that decrypt_pillar names through the gpg renderer.
func (c *compiler) decrypt(ctx context.Context, data *value.Dict) {
	cfg := c.env.Config
	if !cfg.Bool("decrypt_pillar") {
		return
	}
	keys, isDict := cfg.Get("decrypt_pillar").(*value.Dict)
	if !isDict {
		if keys, _ = nested.RepackDictlist(cfg.Get("decrypt_pillar")); keys.Len() == 0 {
			c.failf("decrypt_pillar config option is malformed")
		}
	}
	delimiter := cmp.Or(cfg.Str("decrypt_pillar_delimiter"), ":")
	for key := range keys.Fields() {
		secret := nested.Get(data, key, delimiter)
		if value.IsNone(secret) {
			continue
		}
		if name := cmp.Or(keys.GetStr(key), cfg.Str("decrypt_pillar_default"), "gpg"); name != "gpg" {
			c.failf("Failed to decrypt pillar key '%s': '%s' is not a valid decryption renderer. Valid choices are: gpg", key, name)
		} else if plain, err := render.Decrypt(ctx, c.env, secret, false); err != nil {
			c.failf("Failed to decrypt pillar key '%s': %v", key, err)
		} else if _, isText := value.AsText(plain); isText {
			nested.Set(data, key, plain, delimiter)
		}
	}
}
