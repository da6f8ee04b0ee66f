package pybridge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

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

// leavesToSalt reports whether the fallback is to load a custom file. The text decides, since a file may import
// well and reach for what our salt package lacks only in the middle of a call.
func (b *Bridge) leavesToSalt(env *module.Env, f *file) bool {
	if !canBorrow(f.kind) || !b.cfg.Bool(module.FallbackSetting) {
		return false
	}
	f.judged.Do(func() {
		if lacking := firstLack(f, b.current(env).files(utilsKind), map[*file]bool{}); lacking != "" {
			f.needsSalt = true
			env.Log.Info("Leaving a custom module to the Python fallback", "file", f.path, "needs", lacking)
		}
	})
	return f.needsSalt
}

// firstLack returns a name of Salt's that f, or one of the utils that it uses, cannot do without.
func firstLack(f *file, utils []*file, seen map[*file]bool) string {
	if seen[f] {
		return ""
	}
	seen[f] = true
	text, _ := os.ReadFile(f.path) // importing it says why not
	for _, used := range Imports(string(text)) {
		if used.Guarded {
			continue
		}
		top, _, _ := strings.Cut(cmp.Or(used.Util, used.Name), ".")
		own := candidates(utils, top, true)
		if len(own) == 0 && strings.HasPrefix(used.Name, "salt.") && Lacks(used.Name) != "" {
			return Lacks(used.Name)
		}
		for _, util := range own {
			if lacking := firstLack(util, utils, seen); lacking != "" {
				return lacking
			}
		}
	}
	return ""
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
			err = fmt.Errorf("%w: %w", module.ErrNoFallback, Brief(err))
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
			env.Log.Error("Could not ask Salt for a module", "error", fmt.Errorf("%w: %w", module.ErrNoFallback, Brief(err)))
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
