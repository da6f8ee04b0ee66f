package minion

import (
	"context"

	"pinch/grains"
	"pinch/internal/pybridge"
	"pinch/internal/value"
)

// CollectGrains returns the host's grains, with those of the tree's own _grains. It leaves no Python running.
func (m *Minion) CollectGrains(ctx context.Context) (*value.Dict, error) {
	return grains.Collect(ctx, m.Config, m.Log, func(known *value.Dict, add func(*value.Dict)) {
		env := m.NewEnv(known, value.NewDict(), value.NewDict())
		defer env.Python.Close()
		pybridge.Grains(ctx, env, add)
	})
}
