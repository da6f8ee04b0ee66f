package pillarmod

import (
	"context"
	"strings"

	"pinch/internal/module"
	"pinch/internal/value"
)

const (
	placeholder = "**********"
	// maxDepth ends the walk of a default that holds itself.
	maxDepth = 1000
)

// masks follows the caller's wish. Without one, it masks only the job's own return, and only if the config says so.
func masks(ctx context.Context, env *module.Env, unmask *bool) bool {
	if unmask != nil {
		return !*unmask
	}
	return env.Config.Bool("pillar_mask_output") && strings.HasPrefix(module.Called(ctx), "pillar.")
}

// shown returns a masked copy of v, or else v itself: templates change the job's pillar through it, as in Salt.
func shown(ctx context.Context, env *module.Env, v value.Value, unmask *bool) value.Value {
	if !masks(ctx, env, unmask) {
		return v
	}
	return mapLeaves(v, func(leaf value.Value) value.Value {
		if text, ok := leaf.(value.Str); ok && text != "" {
			return value.Str(placeholder)
		}
		return leaf
	}, 0)
}

// mapLeaves copies the containers in v, and replaces everything else with what change gives for it.
func mapLeaves(v value.Value, change func(value.Value) value.Value, depth int) value.Value {
	if depth > maxDepth {
		return value.None
	}
	switch v := v.(type) {
	case *value.Dict:
		copied := value.NewDict()
		for key, item := range v.All() {
			copied.Store(key, mapLeaves(item, change, depth+1))
		}
		return copied
	case *value.List:
		copied := make([]value.Value, len(v.Items))
		for i, item := range v.Items {
			copied[i] = mapLeaves(item, change, depth+1)
		}
		return value.NewList(copied...)
	}
	return change(v)
}
