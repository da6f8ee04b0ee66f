package minion

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"pinch/internal/module"
	"pinch/internal/pillar"
	"pinch/internal/value"
)

// CompilePillar returns fresh pillar data for the grains in env.
func (m *Minion) CompilePillar(ctx context.Context, env *module.Env, req module.PillarRequest) (*value.Dict, error) {
	if m.Config.Masterless() {
		return pillar.Compile(ctx, env, req)
	}
	if m.Master == nil {
		return nil, errors.New("there is no pillar before the minion has signed in")
	}
	saltenv := cmp.Or(req.Saltenv, m.Config.Str("saltenv"))
	pillarenv := cmp.Or(req.Pillarenv, m.Config.Str("pillarenv"))
	if m.Config.Bool("pillarenv_from_saltenv") {
		pillarenv = cmp.Or(req.Pillarenv, saltenv)
	}
	fields := value.DictOf(
		"grains", env.Grains, "saltenv", value.StrOrNone(saltenv), "pillarenv", value.StrOrNone(pillarenv),
		"pillar_override", req.Override, "extra_minion_data", m.extraMinionData(),
	)
	if req.Ext.Len() > 0 {
		fields.Set("ext", req.Ext)
	}
	if req.CleanCache {
		fields.Set("clean_cache", true)
	}
	data, err := m.Master.Pillar(ctx, fields)
	if err != nil {
		return nil, fmt.Errorf("could not get pillar from the master: %w", err)
	}
	return data, nil
}

// extraMinionData holds the settings that pass_to_ext_pillars names.
func (m *Minion) extraMinionData() *value.Dict {
	extra := value.NewDict()
	for _, key := range m.Config.Strings("pass_to_ext_pillars") {
		if setting := m.Config.Get(key); setting != nil {
			extra.Set(key, setting)
		}
	}
	return extra
}
