package pybridge

import (
	"cmp"
	"context"
	"errors"

	"pinch/internal/module"
	"pinch/internal/value"
)

// Renderer returns the render function of a custom renderer, or of one from the fallback. It takes what Salt passes to one.
// If there is none it is nil, with the reason if a file was meant to supply it.
func Renderer(env *module.Env, name string, builtIn bool) (*module.Func, error) {
	if env.Python == nil {
		return nil, nil
	}
	funcs, reason := env.Python.Funcs(env, renderersKind, name, builtIn)
	fn := funcs[name+".render"]
	if fn != nil || builtIn || !env.Config.Bool(module.FallbackSetting) {
		return fn, reason
	}
	fn, err := env.Python.Borrow(env, renderersKind, name+".render")
	return fn, cmp.Or(reason, err)
}

// Script is a #!py file or a py template.
type Script struct {
	Text         string
	Label, Path  string // its name in errors, and its local file
	Saltenv, SLS string
	Globals      *value.Dict
}

// Run returns what the script's run function does.
func Run(ctx context.Context, env *module.Env, s Script) (value.Value, error) {
	b, ok := from(env)
	if !ok {
		return nil, errors.New("Python is not available here")
	}
	fields := value.DictOf(
		"op", "run", "input", s.Text, "label", s.Label, "file", s.Path, "saltenv", s.Saltenv, "sls", s.SLS, "kwargs", s.Globals.Copy(),
	)
	result, err := b.do(ctx, env, request{s.Label, callTimeout, fields})
	if exception, ok := errors.AsType[*raised](err); ok {
		return nil, errors.New(exception.trace)
	}
	return result, err
}
