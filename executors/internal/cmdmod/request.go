package cmdmod

import (
	"context"
	"reflect"
	"strconv"
	"strings"
	"time"

	"pinch/internal/module"
	"pinch/internal/value"
)

// These runs of parameters recur in the module's signatures.
type (
	identityParams struct {
		Runas string `salt:"runas,default=None"`
		Group string `salt:"group,default=None"`
		Shell string `salt:"shell,optional"` // Salt's default is $SHELL
	}
	startParams struct {
		Cwd   string      `salt:"cwd,default=None"`
		Stdin value.Value `salt:"stdin,default=None"`
		identityParams
	}
	shellParam struct {
		PythonShell *bool `salt:"python_shell,default=None"`
	}
	envParams struct {
		Env      value.Value `salt:"env,default=None"`
		CleanEnv bool        `salt:"clean_env,default=False"`
		Template string      `salt:"template,default=None"`
	}
	logParams struct {
		OutputEncoding string             `salt:"output_encoding,default=None"`
		OutputLoglevel string             `salt:"output_loglevel,default=debug"`
		LogCallback    module.Unsupported `salt:"log_callback,default=None"`
	}
	outputParams struct {
		Rstrip bool    `salt:"rstrip,default=True"`
		Umask  *string `salt:"umask,default=None"`
		logParams
		HideOutput bool `salt:"hide_output,default=False"`
	}
	controlParams struct {
		Timeout           value.Value    `salt:"timeout,default=None"`
		ResetSystemLocale bool           `salt:"reset_system_locale,default=True"`
		IgnoreRetcode     bool           `salt:"ignore_retcode,default=False"`
		Saltenv           string         `salt:"saltenv,default=None"`
		UseVT             module.Ignored `salt:"use_vt,default=False"`
	}
	finalParams struct {
		SuccessRetcodes value.Value `salt:"success_retcodes,default=None"`
		SuccessStdout   value.Value `salt:"success_stdout,default=None"`
		SuccessStderr   value.Value `salt:"success_stderr,default=None"`
		Kwargs          *value.Dict `salt:"**kwargs"`
	}
)

// options is everything that a caller can say about running a command. Each function names some of them, in an order
// of its own, and takes the others through **kwargs.
type options struct {
	Cmd value.Value `salt:"cmd,optional"`
	startParams
	shellParam
	envParams
	outputParams
	controlParams
	RedirectStderr   bool        `salt:"redirect_stderr,default=False"`
	Bg               bool        `salt:"bg,default=False"`
	PrependPath      string      `salt:"prepend_path,default=None"`
	StdinRawNewlines bool        `salt:"stdin_raw_newlines,default=False"`
	Pillarenv        string      `salt:"pillarenv,default=None"`
	Pillar           *value.Dict `salt:"pillar,default=None"`
	windowsParams
	finalParams
}

// windowsParams have no effect on other systems.
type windowsParams struct {
	Password   string `salt:"password,default=None"`
	EncodedCmd bool   `salt:"encoded_cmd,default=False"`
	CodePage   int    `salt:"windows_codepage,optional"`
}

// request is one command to run.
type request struct {
	options
	// launcher goes in front of the command's own arguments.
	launcher []string
	// script says that Cmd is a script with its arguments.
	script bool
}

// newRequest gathers the options from a function's arguments: its **kwargs, and each field named like an option.
func newRequest(ctx context.Context, env *module.Env, args any) (*request, error) {
	named := reflect.ValueOf(args)
	kwargs := named.FieldByName("Kwargs").Interface().(*value.Dict)
	opts, err := module.Bind[options](ctx, env, "_run", module.Args{Keywords: kwargs})
	if err != nil {
		return nil, err
	}
	for _, field := range reflect.VisibleFields(named.Type()) {
		if option := reflect.ValueOf(&opts).Elem().FieldByName(field.Name); option.CanSet() && !field.Anonymous {
			option.Set(named.FieldByIndex(field.Index))
		}
	}
	if opts.Runas == "" {
		opts.Runas = env.RunAs
	}
	if opts.PythonShell == nil {
		// A command that an operator typed goes to a shell. One that a module built does not, unless cmd_safe is off.
		opts.PythonShell = new(opts.Kwargs.GetBool("__pub_jid") || env.Config.Get("cmd_safe") == value.False)
	}
	return &request{options: opts}, nil
}

// isJob reports whether the command is the job itself, rather than the work of a state, template or module.
func (r *request) isJob() bool { return r.Kwargs.Has("__pub_jid") }

func (r *request) umask() (*int, error) {
	if r.Umask == nil {
		return nil, nil
	}
	if strings.Trim(*r.Umask, "0") == "" {
		return nil, module.Errorf("Zero umask is not allowed.")
	}
	mask, err := strconv.ParseUint(*r.Umask, 8, 12)
	if err != nil {
		return nil, module.Errorf("Invalid umask: '%s'", *r.Umask)
	}
	return new(int(mask)), nil
}

func (r *request) timeout() (time.Duration, error) {
	if !value.Truth(r.Timeout) {
		return 0, nil
	}
	seconds, err := strconv.ParseFloat(value.String(r.Timeout), 64)
	if err != nil || !(seconds >= 0) {
		return 0, module.Errorf("Error: timeout %s must be a number", value.String(r.Timeout))
	}
	const century = 100 * 365 * 24 * 3600 // well within a Duration
	return time.Duration(min(seconds, century) * float64(time.Second)), nil
}

const (
	// defaultReturnLimit keeps a return under the 1 MiB above which the master drops it from its events.
	defaultReturnLimit = 1_000_000
	// internalLimit is for output that a template or module goes on to read.
	internalLimit = 16 << 20
)

func (r *request) outputLimit(env *module.Env) int {
	limit := defaultReturnLimit
	if !value.IsNone(env.Config.Get("cmd_output_limit")) {
		limit = env.Config.Int("cmd_output_limit")
	}
	switch {
	case limit <= 0:
		return -1
	case r.isJob() || env.Low.GetStr("state") == "cmd":
		return limit
	}
	return max(limit, internalLimit)
}

// success lists the outcomes that count as exit status 0.
type success struct {
	codes          []int
	stdout, stderr []string
}

func (r *request) success() (success, error) {
	s := success{stdout: value.CommaSeparated(r.SuccessStdout), stderr: value.CommaSeparated(r.SuccessStderr)}
	for _, text := range value.CommaSeparated(r.SuccessRetcodes) {
		code, err := strconv.Atoi(text)
		if err != nil {
			return s, module.Invalidf("success_retcodes must be a list of integers")
		}
		s.codes = append(s.codes, code)
	}
	return s, nil
}
