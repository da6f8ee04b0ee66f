package cmdstate

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"pinch/internal/module"
	"pinch/internal/pypath"
	"pinch/internal/value"
)

// processParams says how a command or script is started.
type processParams struct {
	Runas    value.Value `salt:"runas,default=None"`
	Password value.Value `salt:"password,default=None"`
	Shell    string      `salt:"shell,default=None"`
	Env      value.Value `salt:"env,default=None"`
}

type logParams struct {
	OutputLoglevel value.Value `salt:"output_loglevel,default=debug"`
	HideOutput     bool        `salt:"hide_output,default=False"`
}

type finalParams struct {
	SuccessRetcodes value.Value `salt:"success_retcodes,default=None"`
	SuccessStdout   value.Value `salt:"success_stdout,default=None"`
	SuccessStderr   value.Value `salt:"success_stderr,default=None"`
	Kwargs          *value.Dict `salt:"**kwargs"`
}

// passOn returns the keyword arguments that both states give to the cmd module.
func passOn(env *module.Env, process processParams, log logParams, final finalParams) module.Kwargs {
	kwargs := value.DictOf("python_shell", true)
	kwargs.Update(final.Kwargs)
	kwargs.Delete("cmd")
	kwargs.Update(value.DictOf(
		"runas", process.Runas, "password", process.Password, "env", process.Env,
		"shell", cmp.Or(process.Shell, env.Grains.GetStr("shell")),
		"output_loglevel", log.OutputLoglevel, "hide_output", log.HideOutput,
		"success_retcodes", final.SuccessRetcodes, "success_stdout", final.SuccessStdout, "success_stderr", final.SuccessStderr))
	return module.Kwargs{Dict: kwargs}
}

const badEnv = "Invalidly-formatted 'env' parameter. See documentation."

func (p processParams) envIsValid() bool {
	_, isDict := p.Env.(*value.Dict)
	_, isList := value.Items(p.Env)
	return isDict || isList || value.IsNone(p.Env)
}

func missingDir(cwd string) (failure module.Result, missing bool) {
	if cwd == "" || pypath.IsDir(cwd) {
		return module.Result{}, false
	}
	return module.Failedf(`Desired working directory "%s" is not available`, cwd), true
}

type runArgs struct {
	Name value.Value `salt:"name"`
	Cwd  string      `salt:"cwd,default=None"`
	Root string      `salt:"root,default=None"`
	processParams
	PrependPath value.Value `salt:"prepend_path,default=None"`
	Stateful    value.Value `salt:"stateful,default=False"`
	logParams
	Timeout       value.Value `salt:"timeout,default=None"`
	IgnoreTimeout bool        `salt:"ignore_timeout,default=False"`
	UseVT         bool        `salt:"use_vt,default=False"`
	finalParams
}

// run runs a command in a shell, and fails if the command does. Each run counts as a change, unless stateful is set:
// the command then says whether it changed anything, as JSON or in a last line such as "changed=yes comment='Done'".
func run(ctx context.Context, env *module.Env, a runArgs) (module.Result, error) {
	if !a.envIsValid() {
		return module.Failed(badEnv), nil
	}
	report := newReporting(env, a.Stateful)
	name := a.Name
	if report.testName != "" {
		name = value.Str(report.testName)
	} else if env.Test {
		return report.dryRun(fmt.Sprintf(`Command "%s" would have been executed`, value.String(name)), value.DictOf("cmd", name)), nil
	}
	if failure, missing := missingDir(a.Cwd); missing {
		return failure, nil
	}

	function := "cmd.run_all"
	kwargs := module.Kw("cmd", name, "cwd", a.Cwd, "prepend_path", a.PrependPath, "timeout", a.Timeout, "use_vt", a.UseVT)
	if a.Root != "" {
		function = "cmd.run_chroot"
		kwargs.Dict.Set("root", a.Root)
	}
	ret, err := env.Call(ctx, function, passOn(env, a.processParams, a.logParams, a.finalParams), kwargs)
	if err != nil {
		return module.Failed(err.Error()), nil
	}
	outcome, _ := ret.(*value.Dict)
	if a.IgnoreTimeout && outcome.Get("retcode") == value.Int(1) && strings.Contains(outcome.GetStr("stdout"), "Timed out after") {
		outcome.Set("retcode", 0)
	}
	return report.result(fmt.Sprintf(`Command "%s" run`, value.String(name)), outcome), nil
}

type scriptArgs struct {
	Name     string      `salt:"name"`
	Source   string      `salt:"source,default=None"`
	Template value.Value `salt:"template,default=None"`
	Cwd      string      `salt:"cwd,default=None"`
	processParams
	Stateful value.Value `salt:"stateful,default=False"`
	Timeout  value.Value `salt:"timeout,default=None"`
	UseVT    bool        `salt:"use_vt,default=False"`
	logParams
	Defaults value.Value `salt:"defaults,default=None"`
	Context  value.Value `salt:"context,default=None"`
	finalParams
}

// script fetches a script and runs it as cmd.run would a command. The arguments are args, or else what follows the
// first word of the name.
func script(ctx context.Context, env *module.Env, a scriptArgs) (module.Result, error) {
	if !a.envIsValid() {
		return module.Failed(badEnv), nil
	}
	variables, problem := a.templateVariables()
	if problem != "" {
		return module.Failed(problem), nil
	}
	report := newReporting(env, a.Stateful)
	name := cmp.Or(report.testName, a.Name)
	if env.Test && report.testName == "" {
		return report.dryRun(fmt.Sprintf("Command '%s' would have been executed", name), nil), nil
	}
	if failure, missing := missingDir(a.Cwd); missing {
		return failure, nil
	}

	kwargs := module.Kw("cwd", a.Cwd, "template", a.Template, "timeout", a.Timeout, "use_vt", a.UseVT,
		"context", variables, "saltenv", env.DefaultSaltenv())
	source := cmp.Or(a.Source, name)
	if first, rest, ok := strings.Cut(name, " "); ok && !a.Kwargs.GetBool("args") {
		source = cmp.Or(a.Source, first)
		kwargs.Dict.Set("args", rest)
	}
	ret, err := env.Call(ctx, "cmd.script", source, passOn(env, a.processParams, a.logParams, a.finalParams), kwargs)
	if err != nil {
		return module.Failed(err.Error()), nil
	}
	outcome, _ := ret.(*value.Dict)
	if outcome.GetBool("cache_error") {
		return module.Failedf("Unable to cache script %s from saltenv '%s'", source, env.DefaultSaltenv()).WithChanges(outcome), nil
	}
	return report.result(fmt.Sprintf("Command '%s' run", name), outcome).With("name", name), nil
}

func (a scriptArgs) templateVariables() (variables *value.Dict, problem string) {
	overrides, ok := a.Context.(*value.Dict)
	if !ok && value.Truth(a.Context) {
		return nil, "Invalidly-formatted 'context' parameter. Must be formed as a dict."
	}
	defaults, ok := a.Defaults.(*value.Dict)
	if !ok && value.Truth(a.Defaults) {
		return nil, "Invalidly-formatted 'defaults' parameter. Must be formed as a dict."
	}
	variables = defaults.Copy()
	variables.Update(overrides)
	return variables, ""
}
