package pybridge

import (
	"context"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"pinch/internal/module"
	"pinch/internal/value"
)

// The settings that bound the time spent in Python.
const (
	callTimeout = "python_timeout"
	loadTimeout = "python_load_timeout"
)

// maxDepth bounds calls that go back and forth between Python and Go.
const maxDepth = 50

// request is one thing for Python to do.
type request struct {
	what    string // names it in errors
	timeout string // the setting that limits it
	fields  *value.Dict
}

// do sends a request, and serves what Python asks for until it has answered.
func (b *Bridge) do(ctx context.Context, env *module.Env, req request) (value.Value, error) {
	if b.depth >= maxDepth {
		return nil, fmt.Errorf("%s exceeds the limit of %d nested calls to Python", req.what, maxDepth)
	}
	c, release, err := b.process(ctx, env, req.fields.GetBool("salt"))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", req.what, err)
	}
	defer release()
	id, in, nested := c.open()
	defer c.finish(id)

	message := b.surroundings(ctx, env)
	message.Update(value.DictOf("id", id, "nested", nested))
	message.Update(req.fields)
	if err := c.send(message); err != nil {
		return nil, fmt.Errorf("%s: %w", req.what, err)
	}

	inner := &Bridge{job: b.job, child: c, low: env.Low, depth: b.depth + 1, loading: b.loading}
	if req.fields.GetStr("op") == "describe" {
		inner.loading = append(slices.Clone(b.loading), req.fields.GetStr("path"))
	}
	env = env.Clone()
	env.Python = inner
	reply, err := inner.await(ctx, env, in, req.timeout)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", req.what, err)
	}
	if reply.Has("error") {
		return nil, exceptionFrom(reply)
	}
	if code, ok := value.AsInt(reply.Get("retcode")); ok {
		env.SetRetcode(int(code))
	}
	return reply.Get("value"), nil
}

// await counts only the time in Python against the limit, and not that in the functions that it calls.
func (b *Bridge) await(ctx context.Context, env *module.Env, in *inbox, setting string) (reply *value.Dict, err error) {
	defer func() {
		if reply == nil {
			b.child.kill()
		}
	}()
	limit := b.cfg.Seconds(setting)
	if limit <= 0 {
		limit = math.MaxInt64
	}
	for left := limit; ; {
		since := time.Now()
		select {
		case message := <-in.messages:
			if !message.Has("ask") {
				return message, nil
			}
			left -= time.Since(since)
			b.answer(ctx, env, message)
		case <-b.child.ended:
			return nil, b.child.exitError()
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(left):
			return nil, fmt.Errorf("Python was stopped after %s without a result (see the setting %s)", limit, setting)
		}
	}
}

// surroundings is what a module would share with Pinch if they were one process.
func (b *Bridge) surroundings(ctx context.Context, env *module.Env) *value.Dict {
	environ := value.NewDict()
	for _, entry := range os.Environ() {
		if name, text, _ := strings.Cut(entry, "="); name != "" {
			environ.Set(name, text)
		}
	}
	return value.DictOf(
		"saltenv", env.DefaultSaltenv(), "environ", environ, "umask", umask(), "log_level", lowestLevel(ctx, env.Log),
		"generation", env.Functions.Reloads(), "utils_dirs", folders(b.cfg, utilsKind),
	)
}

// umask reads /proc, since the system call cannot ask without setting it. It is None where that does not work.
func umask() value.Value {
	status, _ := os.ReadFile("/proc/self/status")
	_, rest, _ := strings.Cut(string(status), "\nUmask:\t")
	digits, _, _ := strings.Cut(rest, "\n")
	mask, err := strconv.ParseInt(digits, 8, 64)
	if err != nil {
		return value.None
	}
	return value.Int(mask)
}
