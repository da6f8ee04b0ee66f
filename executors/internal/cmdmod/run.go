package cmdmod

import (
	"context"

	"pinch/internal/module"
	"pinch/internal/value"
)

// commonParams is how most of the run functions begin.
type commonParams struct {
	Cmd value.Value `salt:"cmd"`
	startParams
	shellParam
	envParams
	outputParams
	controlParams
}

type runArgs struct {
	commonParams
	RedirectStderr bool   `salt:"redirect_stderr,default=True"`
	Bg             bool   `salt:"bg,default=False"`
	Password       string `salt:"password,default=None"`
	EncodedCmd     bool   `salt:"encoded_cmd,default=False"`
	RaiseErr       bool   `salt:"raise_err,default=False"`
	PrependPath    string `salt:"prepend_path,default=None"`
	finalParams
}

// run runs a command and returns its standard output and error together.
// A shell reads the command when it is the job itself, and otherwise only with python_shell.
func run(ctx context.Context, env *module.Env, a runArgs) (value.Value, error) {
	r, err := newRequest(ctx, env, a)
	if err != nil {
		return nil, err
	}
	return r.output(ctx, env, a.RaiseErr)
}

func (r *request) output(ctx context.Context, env *module.Env, raise bool) (value.Value, error) {
	res, err := r.execute(ctx, env)
	if err == nil && raise && res.code != 0 && !r.IgnoreRetcode {
		err = module.Errorf("%s", res.stdout)
	}
	return value.Str(res.stdout), err
}

type shellArgs struct {
	Cmd value.Value `salt:"cmd"`
	startParams
	envParams
	outputParams
	controlParams
	Bg          bool   `salt:"bg,default=False"`
	Password    string `salt:"password,default=None"`
	PrependPath string `salt:"prepend_path,default=None"`
	finalParams
	RedirectStderr bool `salt:"redirect_stderr,default=True"`
	RaiseErr       bool `salt:"raise_err,default=False"`
}

// shell is cmd.run with a shell, whoever calls it.
func shell(ctx context.Context, env *module.Env, a shellArgs) (value.Value, error) {
	if value.IsNone(a.Kwargs.Get("python_shell")) {
		a.Kwargs.Set("python_shell", true)
	}
	r, err := newRequest(ctx, env, a)
	if err != nil {
		return nil, err
	}
	return r.output(ctx, env, a.RaiseErr)
}

type streamArgs struct {
	commonParams
	Password    string `salt:"password,default=None"`
	PrependPath string `salt:"prepend_path,default=None"`
	finalParams
}

// runStdout runs a command and returns its standard output alone.
func runStdout(ctx context.Context, env *module.Env, a streamArgs) (value.Value, error) {
	res, err := execute(ctx, env, a)
	return value.Str(res.stdout), err
}

// runStderr runs a command and returns its standard error alone.
func runStderr(ctx context.Context, env *module.Env, a streamArgs) (value.Value, error) {
	res, err := execute(ctx, env, a)
	return value.Str(res.stderr), err
}

type runAllArgs struct {
	commonParams
	RedirectStderr bool   `salt:"redirect_stderr,default=False"`
	Password       string `salt:"password,default=None"`
	EncodedCmd     bool   `salt:"encoded_cmd,default=False"`
	PrependPath    string `salt:"prepend_path,default=None"`
	finalParams
}

// runAll runs a command and returns its pid, retcode, stdout and stderr.
func runAll(ctx context.Context, env *module.Env, a runAllArgs) (value.Value, error) {
	res, err := execute(ctx, env, a)
	return res.dict(), err
}

type retcodeArgs struct {
	Cmd value.Value `salt:"cmd"`
	startParams
	shellParam
	envParams
	Umask *string `salt:"umask,default=None"`
	logParams
	controlParams
	Password string `salt:"password,default=None"`
	finalParams
	RedirectStderr bool `salt:"redirect_stderr,default=True"`
}

// retcode runs a command and returns its exit status, or minus the number of the signal that ended it.
func retcode(ctx context.Context, env *module.Env, a retcodeArgs) (value.Value, error) {
	res, err := execute(ctx, env, a)
	return res.retcode(), err
}

type runBgArgs struct {
	Cmd value.Value `salt:"cmd"`
	Cwd string      `salt:"cwd,default=None"`
	identityParams
	shellParam
	envParams
	Umask   *string     `salt:"umask,default=None"`
	Timeout value.Value `salt:"timeout,default=None"`
	logParams
	ResetSystemLocale bool   `salt:"reset_system_locale,default=True"`
	IgnoreRetcode     bool   `salt:"ignore_retcode,default=False"`
	Saltenv           string `salt:"saltenv,default=None"`
	Password          string `salt:"password,default=None"`
	PrependPath       string `salt:"prepend_path,default=None"`
	finalParams
}

// runBg starts a command in a session of its own and returns its pid at once. The output is dropped.
func runBg(ctx context.Context, env *module.Env, a runBgArgs) (value.Value, error) {
	a.Kwargs.Set("bg", true)
	res, err := execute(ctx, env, a)
	return value.DictOf("pid", res.pid), err
}
