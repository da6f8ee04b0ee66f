package pybridge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"pinch/internal/config"
	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/value"
)

const defaultInterpreter = "python3"

// interpreterFor names the Python for a tree's own code, or that for Salt's.
func interpreterFor(cfg *config.Config, withSalt bool) string {
	name := cmp.Or(cfg.Str("python_interpreter"), defaultInterpreter)
	switch {
	case name != defaultInterpreter:
		return name
	case withSalt && host.Which(onedirPython()) != "":
		return onedirPython()
	}
	return hostPython()
}

func canBorrow(kind module.Kind) bool {
	return kind == module.Modules || kind == module.States || kind == renderersKind
}

// loan is what Salt said when asked for a function.
type loan struct {
	fn     *module.Func
	reason error
}

type loanKey struct {
	kind module.Kind
	name string
}

// Borrow asks Salt once for each function, until the tables are reloaded.
func (b *Bridge) Borrow(env *module.Env, kind module.Kind, name string) (*module.Func, error) {
	found, _ := module.Remember(&b.current(env).loans, loanKey{kind, name}, func() (loan, error) {
		reply, err := askSalt(context.Background(), env.WithOwnRetcode(), name, value.DictOf("op", "find", "kind", string(kind), "name", name))
		switch described, _ := reply.(*value.Dict); {
		case err != nil:
			err = fmt.Errorf("%w: %w", module.ErrNoFallback, inOneLine(err))
			env.Log.Error("Could not ask Salt for a function", "error", err)
			return loan{reason: err}, nil
		case described.Has("declined"):
			return loan{reason: errors.New(described.GetStr("declined"))}, nil
		case described.Len() == 0:
			return loan{}, nil
		default:
			return loan{fn: defineBorrowed(kind, name, described)}, nil
		}
	})
	return found.fn, found.reason
}

// Borrowable lists one of Salt's modules. It is empty if Salt cannot be asked, which a call then explains.
func (b *Bridge) Borrowable(env *module.Env, kind module.Kind, moduleName string) []string {
	names, _ := module.Remember(&b.current(env).loans, loanKey{kind + "/list", moduleName}, func() ([]string, error) {
		reply, err := askSalt(context.Background(), env.WithOwnRetcode(), moduleName, value.DictOf("op", "list", "kind", string(kind), "name", moduleName))
		if err != nil {
			env.Log.Error("Could not ask Salt for a module", "error", fmt.Errorf("%w: %w", module.ErrNoFallback, inOneLine(err)))
		}
		return value.Strings(reply), nil
	})
	return names
}

// askSalt allows even a search the time of a call, since Salt may import all its modules for it.
func askSalt(ctx context.Context, env *module.Env, what string, fields *value.Dict) (value.Value, error) {
	b, ok := from(env)
	if !ok {
		return nil, errors.New("Python is not available here")
	}
	fields.Set("salt", true)
	return b.do(ctx, env, request{what, callTimeout, fields})
}

func defineBorrowed(kind module.Kind, name string, described *value.Dict) *module.Func {
	call := func(ctx context.Context, env *module.Env, args module.Args) (value.Value, error) {
		noteUse(env, kind, name)
		result, err := askSalt(ctx, env, name, value.DictOf(
			"op", "call", "kind", string(kind), "name", name, "args", value.NewList(args.Positional...), "kwargs", args.Keywords.Copy(),
		))
		return result, asBugInState(kind, err)
	}
	fn := module.DefForeign(name, described.GetStr("doc"), signatureFrom(described), call)
	fn.Outputter = described.GetStr("outputter")
	return fn
}

func noteUse(env *module.Env, kind module.Kind, name string) {
	label := "function"
	switch kind {
	case module.States:
		label = "state"
	case renderersKind:
		label, name = "renderer", name[:len(name)-len(filepath.Ext(name))]
	}
	env.Log.Info("Using the Python fallback", label, name)
	module.CountFallback(env, label, name)
}

// BorrowedTemplate renders a file's template with one of Salt's engines, such as mako.
func BorrowedTemplate(ctx context.Context, env *module.Env, engine string, s Script) (string, error) {
	result, err := askSalt(ctx, env, s.Label, value.DictOf(
		"op", "template", "name", engine, "input", s.Text, "file", s.Path, "saltenv", s.Saltenv, "kwargs", s.Globals.Copy(),
	))
	if err == nil {
		noteUse(env, renderersKind, engine)
	}
	text, _ := value.AsText(result)
	return text, err
}
