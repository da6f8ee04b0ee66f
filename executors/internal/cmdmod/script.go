package cmdmod

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"os"
	"path"
	"path/filepath"
	"strings"

	"pinch/internal/module"
	"pinch/internal/pypath"
	"pinch/internal/value"
)

type scriptParams struct {
	Source string      `salt:"source"`
	Args   value.Value `salt:"args,default=None"`
	startParams
	shellParam
	Env value.Value `salt:"env,default=None"`
}

type scriptArgs struct {
	scriptParams
	Template string  `salt:"template,default=None"`
	Umask    *string `salt:"umask,default=None"`
	logParams
	HideOutput        bool           `salt:"hide_output,default=False"`
	Timeout           value.Value    `salt:"timeout,default=None"`
	ResetSystemLocale bool           `salt:"reset_system_locale,default=True"`
	Saltenv           string         `salt:"saltenv,default=None"`
	UseVT             module.Ignored `salt:"use_vt,default=False"`
	Bg                bool           `salt:"bg,default=False"`
	Password          string         `salt:"password,default=None"`
	finalParams
}

// script fetches a script, renders it if a template engine is named, and runs it as cmd.run_all would.
// A script that is not there gives retcode 1 and cache_error.
func script(ctx context.Context, env *module.Env, a scriptArgs) (value.Value, error) {
	r, err := newRequest(ctx, env, a)
	if err != nil {
		return nil, err
	}
	return r.runScript(ctx, env, a.scriptParams)
}

type scriptRetcodeArgs struct {
	scriptParams
	Template          string      `salt:"template,default=jinja"`
	Umask             *string     `salt:"umask,default=None"`
	Timeout           value.Value `salt:"timeout,default=None"`
	ResetSystemLocale bool        `salt:"reset_system_locale,default=True"`
	Saltenv           string      `salt:"saltenv,default=None"`
	logParams
	UseVT    module.Ignored `salt:"use_vt,default=False"`
	Password string         `salt:"password,default=None"`
	finalParams
}

// scriptRetcode is cmd.script for the exit status alone. It renders the script with Jinja unless told otherwise.
func scriptRetcode(ctx context.Context, env *module.Env, a scriptRetcodeArgs) (value.Value, error) {
	r, err := newRequest(ctx, env, a)
	if err != nil {
		return nil, err
	}
	ret, err := r.runScript(ctx, env, a.scriptParams)
	return ret.Get("retcode"), err
}

func (r *request) runScript(ctx context.Context, env *module.Env, a scriptParams) (*value.Dict, error) {
	args, err := scriptArguments(a.Args)
	if err != nil {
		return nil, module.Invalidf("Unable to split args into words: %w", err)
	}
	content, err := r.fetchScript(ctx, env, a.Source)
	if errors.Is(err, errNoScript) {
		failure := result{code: 1}.dict()
		failure.Set("cache_error", true)
		return failure, nil
	} else if err != nil {
		return nil, err
	}
	dir, removeDir, err := r.programFolder()
	if err != nil {
		return nil, err
	}
	defer removeDir()
	plainSource, _, _ := strings.Cut(a.Source, "?")
	file, err := r.writeProgram(ctx, env, cmp.Or(r.Cwd, dir), path.Ext(plainSource), content)
	if err != nil {
		return nil, err
	}

	r.Cmd, r.Template, r.PythonShell = value.Of(append([]string{file}, args...)), "", new(false)
	r.script = true
	r.prepareScript(file, content)
	res, err := r.execute(ctx, env)
	if !res.background {
		os.Remove(file)
	}
	return res.dict(), err
}

func scriptArguments(args value.Value) ([]string, error) {
	if line, ok := value.AsText(args); ok {
		return splitWords(line)
	}
	return value.Strings(args), nil
}

// writeProgram stores a program under a new name, for the command's user alone.
func (r *request) writeProgram(ctx context.Context, env *module.Env, dir, extension string, content []byte) (string, error) {
	if !filepath.IsAbs(dir) || !pypath.IsDir(dir) {
		return "", module.Errorf("Specified cwd '%s' either not absolute or does not exist", dir)
	}
	file := filepath.Join(dir, "__salt.tmp."+strings.ToLower(rand.Text()[:8])+extension)
	return file, r.storeProgram(ctx, env, file, content)
}

type execCodeArgs struct {
	Lang   string      `salt:"lang"`
	Code   string      `salt:"code"`
	Cwd    string      `salt:"cwd,default=None"`
	Args   []string    `salt:"args,default=None"`
	Kwargs *value.Dict `salt:"**kwargs"`
}

// execCode hands source code to an interpreter such as python3 or perl, and returns its standard output.
func execCode(ctx context.Context, env *module.Env, a execCodeArgs) (value.Value, error) {
	res, err := interpret(ctx, env, a)
	return value.Str(res.stdout), err
}

// execCodeAll is cmd.exec_code with the return of cmd.run_all.
func execCodeAll(ctx context.Context, env *module.Env, a execCodeArgs) (value.Value, error) {
	res, err := interpret(ctx, env, a)
	return res.dict(), err
}

func interpret(ctx context.Context, env *module.Env, a execCodeArgs) (result, error) {
	r, err := newRequest(ctx, env, a)
	if err != nil {
		return result{}, err
	}
	argv, extension := []string{a.Lang}, ""
	if strings.HasPrefix(strings.ToLower(a.Lang), "powershell") {
		argv, extension = append(argv, "-File"), ".ps1"
	}
	dir, removeDir, err := r.programFolder()
	if err != nil {
		return result{}, err
	}
	defer removeDir()
	file, err := r.writeProgram(ctx, env, dir, extension, []byte(a.Code))
	if err != nil {
		return result{}, err
	}
	defer os.Remove(file)
	r.Cmd, r.PythonShell = value.Of(append(append(argv, file), a.Args...)), new(false)
	return r.execute(ctx, env)
}
