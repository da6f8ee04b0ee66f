// Package cmdstate is Salt's cmd state module.
package cmdstate

import (
	"context"

	"pinch/internal/module"
	"pinch/internal/value"
)

// Funcs lists the module's functions.
func Funcs() []module.Func {
	return []module.Func{
		module.DefState("mod_watch", modWatch),
		module.DefState("run", run),
		module.DefState("script", script),
		module.DefState("wait", wait),
		module.DefState("wait_script", waitScript),
		module.DefState("watch", watch),
	}
}

// waitParams ends the signature of a state that waits. The values reach the command through mod_watch.
type waitParams struct {
	SuccessRetcodes module.Ignored `salt:"success_retcodes,default=None"`
	SuccessStdout   module.Ignored `salt:"success_stdout,default=None"`
	SuccessStderr   module.Ignored `salt:"success_stderr,default=None"`
	Kwargs          module.Ignored `salt:"**kwargs"`
}

type waitArgs struct {
	Name           module.Ignored `salt:"name"`
	Cwd            module.Ignored `salt:"cwd,default=None"`
	Root           module.Ignored `salt:"root,default=None"`
	Runas          module.Ignored `salt:"runas,default=None"`
	Shell          module.Ignored `salt:"shell,default=None"`
	Env            module.Ignored `salt:"env,default=[]"`
	Stateful       module.Ignored `salt:"stateful,default=False"`
	OutputLoglevel module.Ignored `salt:"output_loglevel,default=debug"`
	HideOutput     module.Ignored `salt:"hide_output,default=False"`
	UseVT          module.Ignored `salt:"use_vt,default=False"`
	waitParams
}

// wait is cmd.run for a command that runs only when a watched state changes.
func wait(context.Context, *module.Env, waitArgs) (module.Result, error) {
	return module.Unchanged(""), nil
}

// watch is another name for cmd.wait.
func watch(ctx context.Context, env *module.Env, a waitArgs) (module.Result, error) {
	return wait(ctx, env, a)
}

type waitScriptArgs struct {
	Name           module.Ignored `salt:"name"`
	Source         module.Ignored `salt:"source,default=None"`
	Template       module.Ignored `salt:"template,default=None"`
	Cwd            module.Ignored `salt:"cwd,default=None"`
	Runas          module.Ignored `salt:"runas,default=None"`
	Shell          module.Ignored `salt:"shell,default=None"`
	Env            module.Ignored `salt:"env,default=None"`
	Stateful       module.Ignored `salt:"stateful,default=False"`
	UseVT          module.Ignored `salt:"use_vt,default=False"`
	OutputLoglevel module.Ignored `salt:"output_loglevel,default=debug"`
	HideOutput     module.Ignored `salt:"hide_output,default=False"`
	waitParams
}

// waitScript is cmd.script for a script that runs only when a watched state changes.
func waitScript(context.Context, *module.Env, waitScriptArgs) (module.Result, error) {
	return module.Unchanged(""), nil
}

type modWatchArgs struct {
	Name   value.Value `salt:"name"`
	Kwargs *value.Dict `salt:"**kwargs"`
}

// modWatch runs the command or script of a state whose watch has fired.
func modWatch(ctx context.Context, env *module.Env, a modWatchArgs) (module.Result, error) {
	switch function := a.Kwargs.GetStr("sfun"); function {
	case "run", "wait", "watch":
		return env.CallState(ctx, "cmd.run", a.Name, module.Kwargs{Dict: a.Kwargs})
	case "script", "wait_script":
		return env.CallState(ctx, "cmd.script", a.Name, module.Kwargs{Dict: a.Kwargs})
	default:
		return module.Failedf("cmd.%s does not work with the watch requisite, please use cmd.wait or cmd.wait_script", function), nil
	}
}
