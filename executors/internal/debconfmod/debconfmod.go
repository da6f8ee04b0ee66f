// Package debconfmod is Salt's debconf execution module.
package debconfmod

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"strings"

	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/render"
	"pinch/internal/source"
	"pinch/internal/systool"
	"pinch/internal/value"
)

// Funcs lists the module's functions.
func Funcs() []module.Func {
	return []module.Func{
		module.Def("get_selections", getSelections),
		module.Def("set", set),
		module.Def("set_file", setFile),
		module.Def("set_template", setTemplate),
		module.Def("show", show),
	}
}

// Available says whether the host has debconf and its utilities.
func Available(env *module.Env) error {
	if systool.Family(env) != "Debian" {
		return errors.New("The debconfmod module could not be loaded: unsupported OS family")
	}
	if host.Which("debconf-get-selections") == "" {
		return errors.New("The debconfmod module could not be loaded: debconf-utils is not installed.")
	}
	return nil
}

// readAnswers runs the tool directly, because its output holds passwords and must not reach the log.
func readAnswers(ctx context.Context, withEmpty bool) (*value.Dict, error) {
	text, err := host.Tool(ctx, "debconf-get-selections")
	byPackage := value.NewDict()
	for line := range strings.SplitSeq(text, "\n") {
		fields := strings.SplitN(line, "\t", 4)
		if len(fields) < 4 || fields[0] == "" || line[0] == '#' {
			continue
		}
		if answer := strings.TrimLeft(fields[3], " \t"); withEmpty || answer != "" {
			answers := value.Listify(byPackage.Get(fields[0]))
			byPackage.Set(fields[0], value.NewList(append(answers, value.ListOf(fields[1], fields[2], answer))...))
		}
	}
	return byPackage, err
}

type selectionsArgs struct {
	Fetchempty bool `salt:"fetchempty,default=True"`
}

// getSelections returns the question, type and answer of every debconf setting, by package.
func getSelections(ctx context.Context, _ *module.Env, a selectionsArgs) (value.Value, error) {
	return readAnswers(ctx, a.Fetchempty)
}

type showArgs struct {
	Name string `salt:"name"`
}

// show returns the question, type and answer of each setting of one package, or None if it has none.
func show(ctx context.Context, _ *module.Env, a showArgs) (value.Value, error) {
	answers, err := readAnswers(ctx, true)
	return value.OrNone(answers.Get(a.Name)), err
}

// store passes selections through a pipe, so that no password is left in a file.
func store(ctx context.Context, env *module.Env, selections string) (value.Value, error) {
	out, err := host.Run(ctx, host.Command{Argv: []string{"debconf-set-selections"}, Stdin: strings.NewReader(selections)})
	if out.Code != 0 {
		env.Log.Error("debconf-set-selections failed", "status", out.Code) // its message quotes the answers
	}
	env.SetRetcode(out.Code)
	return value.Bool(out.Code == 0), err
}

type setArgs struct {
	Package  string        `salt:"package"`
	Question string        `salt:"question"`
	Type     string        `salt:"type"`
	Value    value.Value   `salt:"value"`
	Extra    []value.Value `salt:"*extra"`
}

// set answers one question of a package. Further arguments are more words of the answer.
func set(ctx context.Context, env *module.Env, a setArgs) (value.Value, error) {
	words := []string{a.Package, a.Question, a.Type, value.String(a.Value)}
	for _, word := range a.Extra {
		words = append(words, value.String(word))
	}
	line := strings.TrimRight(strings.Join(words, " "), "\n")
	if strings.Contains(line, "\n") {
		return nil, module.Invalidf("The answer to %s must not contain a line break", a.Question)
	}
	return store(ctx, env, line+"\n")
}

func fetch(ctx context.Context, env *module.Env, url, saltenv string) (src render.Source, found bool, err error) {
	src.Saltenv = saltenv
	if src.Path, err = source.Cache(ctx, env, url, saltenv); err == nil {
		src.Text, err = os.ReadFile(src.Path)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return src, false, nil
	}
	return src, err == nil, err
}

type fileArgs struct {
	Path    string         `salt:"path"`
	Saltenv string         `salt:"saltenv,default=base"`
	_       module.Ignored `salt:"**kwargs"`
}

// setFile sets the answers in a file of selections, and reports whether that worked.
func setFile(ctx context.Context, env *module.Env, a fileArgs) (value.Value, error) {
	src, found, err := fetch(ctx, env, a.Path, a.Saltenv)
	if !found {
		return value.Bool(false), err
	}
	return store(ctx, env, string(src.Text))
}

type templateArgs struct {
	Path     string      `salt:"path"`
	Template string      `salt:"template"`
	Context  *value.Dict `salt:"context"`
	Defaults *value.Dict `salt:"defaults"`
	Saltenv  string      `salt:"saltenv,default=base"`
	Kwargs   *value.Dict `salt:"**kwargs"`
}

// setTemplate is debconf.set_file for a template, whose variables come from context and then from defaults.
func setTemplate(ctx context.Context, env *module.Env, a templateArgs) (value.Value, error) {
	src, found, err := fetch(ctx, env, a.Path, a.Saltenv)
	if !found {
		return value.Bool(false), err
	}
	src.Context = value.NewDict()
	for _, variables := range []*value.Dict{a.Defaults, a.Kwargs, a.Context} {
		src.Context.Update(variables)
	}
	selections, err := render.Template(ctx, env, a.Template, src)
	if err != nil {
		return nil, err
	}
	return store(ctx, env, selections)
}
