// Package systool holds what the modules that configure the system share: running its tools and editing its settings.
package systool

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"

	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/value"
)

// OnLinux is the Available of a module that needs nothing but Linux.
func OnLinux(*module.Env) error {
	if runtime.GOOS != "linux" {
		return errors.New("This module is only available on Linux")
	}
	return nil
}

// NeedsProgram makes the Available of a module that drives one program.
func NeedsProgram(program string) func(*module.Env) error {
	return func(*module.Env) error {
		if host.Which(program) == "" {
			return fmt.Errorf("This module needs %s, which is not installed", program)
		}
		return nil
	}
}

// NeedsFunction makes the Available of a state module that is built on an execution module.
func NeedsFunction(function string) func(*module.Env) error {
	return func(env *module.Env) error {
		_, err := env.Functions.Lookup(env, function)
		return err
	}
}

// Family returns the os_family grain.
func Family(env *module.Env) string { return env.Grains.GetStr("os_family") }

// Run runs a tool through cmd.run_all, so that its exit status becomes the job's, as in Salt.
// A status other than zero is not an error.
func Run(ctx context.Context, env *module.Env, argv ...string) (host.Output, error) {
	return RunWith(ctx, env, module.Kw(), argv...)
}

// RunWith is Run with further arguments for cmd.run_all.
func RunWith(ctx context.Context, env *module.Env, options module.Kwargs, argv ...string) (host.Output, error) {
	ret, err := env.Call(ctx, "cmd.run_all", argv, module.Kw("python_shell", false), options)
	out, _ := ret.(*value.Dict)
	code, _ := value.AsInt(out.Get("retcode"))
	return host.Output{Stdout: out.GetStr("stdout"), Stderr: out.GetStr("stderr"), Code: int(code)}, err
}

// Probe is Run for a question, whose failure is an answer and so is neither logged nor the job's.
func Probe(ctx context.Context, env *module.Env, argv ...string) (host.Output, error) {
	return RunWith(ctx, env, module.Kw("ignore_retcode", true), argv...)
}

// Text runs a tool through cmd.run, and returns both of its streams.
func Text(ctx context.Context, env *module.Env, argv ...string) (string, error) {
	return CallText(ctx, env, "cmd.run", argv, module.Kw("python_shell", false))
}

// CallText calls a function that returns text. Any other answer, such as False, gives "".
func CallText(ctx context.Context, env *module.Env, function string, args ...any) (string, error) {
	ret, err := env.Call(ctx, function, args...)
	text, _ := ret.(value.Str)
	return string(text), err
}

// CallTrue reports whether a function returns True itself, since many return the text of an error in place of False.
func CallTrue(ctx context.Context, env *module.Env, function string, args ...any) (bool, error) {
	ret, err := env.Call(ctx, function, args...)
	return ret == value.Bool(true), err
}

// CallDict calls a function that returns a dict. Any other answer reads as an empty one.
func CallDict(ctx context.Context, env *module.Env, function string, args ...any) (*value.Dict, error) {
	ret, err := env.Call(ctx, function, args...)
	dict, _ := ret.(*value.Dict)
	return dict, err
}

// MountOptions reads options that are given as a list, or as text with commas.
func MountOptions(options value.Value) []string {
	if text, ok := options.(value.Str); ok && text != "" {
		return strings.Split(string(text), ",")
	}
	if !value.Truth(options) {
		return nil
	}
	return value.Strings(options)
}
