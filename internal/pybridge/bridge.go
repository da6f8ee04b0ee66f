// Package pybridge runs a tree's own Python (modules, states, grains, utils, renderers and #!py files) in a child
// process, which a job starts only once it needs one. The child's side is in the python folder.
package pybridge

import (
	"context"
	"sync"

	"pinch/internal/config"
	"pinch/internal/module"
	"pinch/internal/value"
)

// The kinds that have no table.
const (
	grainsKind    module.Kind = "grains"
	utilsKind     module.Kind = "utils"
	renderersKind module.Kind = "renderers"
)

// Bridge is a module.Python for one job. What Python calls back gets a copy that knows where it is nested.
type Bridge struct {
	*job

	child   *child      // the process that waits for this call, if any
	low     *value.Dict // the state that it works for
	depth   int
	loading []string // the files whose import led here, which cannot supply functions yet
}

// job is what all the copies of a Bridge share.
type job struct {
	cfg *config.Config

	mu      sync.Mutex
	catalog *catalog

	starting sync.Mutex
	shared   *child
	salt     *child // for the fallback
}

// New does no work until a function is looked up.
func New(cfg *config.Config) *Bridge { return &Bridge{job: &job{cfg: cfg}} }

// Close ends the job's interpreters, if any run.
func (b *Bridge) Close() {
	b.starting.Lock()
	defer b.starting.Unlock()
	for _, c := range []*child{b.shared, b.salt} {
		if c != nil {
			c.close()
		}
	}
	b.shared, b.salt = nil, nil
}

// from returns env's own Bridge, since that knows of the calls under way.
func from(env *module.Env) (*Bridge, bool) {
	b, ok := env.Python.(*Bridge)
	return b, ok
}

// process returns the child for a call. A parallel state gets one of its own, as it gets a process in Salt,
// so that it shares no globals with the others and cannot take them down.
func (b *Bridge) process(ctx context.Context, env *module.Env, withSalt bool) (c *child, release func(), err error) {
	if env.Low.GetBool("parallel") && env.Low != b.low {
		if c, err = start(ctx, b.cfg, env.Log, withSalt); err != nil {
			return nil, nil, err
		}
		return c, c.close, nil
	}
	if b.child != nil && b.child.alive() && b.child.withSalt == withSalt {
		return b.child, func() {}, nil
	}
	b.starting.Lock()
	defer b.starting.Unlock()
	kept := &b.shared
	if withSalt {
		kept = &b.salt
	}
	if *kept == nil || !(*kept).alive() {
		*kept, err = start(ctx, b.cfg, env.Log, withSalt)
	}
	return *kept, func() {}, err
}
