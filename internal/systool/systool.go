// Package systool holds what the modules that configure the system share: running its tools and editing its settings.
package systool

import (
	"context"
	"errors"
	"fmt"
	"runtime"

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

// RunInstalled is Run with Salt's error for a program that is missing.
func RunInstalled(ctx context.Context, env *module.Env, program string, args ...string) (host.Output, error) {
	path := host.Which(program)
	if path == "" {
		return host.Output{}, module.Errorf("Command '%s' cannot be found", program)
	}
	return Run(ctx, env, append([]string{path}, args...)...)
}

// Probe is Run for a question, whose failure is an answer and so is neither logged nor the job's.
func Probe(ctx context.Context, env *module.Env, argv ...string) (host.Output, error) {
	return RunWith(ctx, env, module.Kw("ignore_retcode", true), argv...)
}

// Text runs a tool through cmd.run, and returns both of its streams.
func Text(ctx context.Context, env *module.Env, argv ...string) (string, error) {
	return CallText(ctx, env, "cmd.run", argv, module.Kw("python_shell", false))
}
