package render

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"

	"pinch/internal/jinja"
	"pinch/internal/module"
	"pinch/internal/py"
	"pinch/internal/render/filter"
	"pinch/internal/textenc"
	"pinch/internal/value"
)

// maxNesting bounds templates that render templates, as with slsutil.renderer.
const maxNesting = 50

type nestingKey struct{}

// rendering is one run of one template, with all that it imports.
type rendering struct {
	env      *module.Env
	src      *Source
	saltenv  string
	salt     *functions
	settings settings
	globals  *value.Dict
	texts    map[string]string // by template name, for excerpts
}

// renderJinja renders text. With asSLS it has the variables that tell an SLS where it is.
func renderJinja(ctx context.Context, env *module.Env, src *Source, text string, asSLS bool) (string, error) {
	depth, _ := ctx.Value(nestingKey{}).(int)
	if depth >= maxNesting {
		return "", &nestingError{src.label()}
	}
	ctx = context.WithValue(ctx, nestingKey{}, depth+1)
	if err := checkOutsideComments(src.label(), text); err != nil {
		return "", err
	}

	r := &rendering{env: env, src: src, saltenv: cmp.Or(src.Saltenv, env.DefaultSaltenv()), texts: map[string]string{}, salt: &functions{env: env}}
	vars := r.variables(asSLS)
	r.settings = readSettings(env, vars.GetStr("sls") != "")
	r.globals = filter.Globals(env)
	r.globals.Update(vars)
	engine := jinja.Env{
		Load:           r.load,
		Globals:        r.globals,
		Filter:         func(name string) py.Func { return filter.Named(env, name) },
		Test:           func(name string) py.Func { return filter.Test(env, name) },
		Finalize:       finalize,
		AllowUndefined: env.Config.Bool("allow_undefined"),
	}

	template, err := r.parse(src.label(), text)
	if err != nil {
		return "", r.describe(err)
	}
	output, err := engine.Render(ctx, template, vars)
	if tooDeep, ok := errors.AsType[*nestingError](err); ok && depth > 0 {
		return "", tooDeep
	} else if err != nil {
		return "", r.describe(err)
	}
	if strings.HasSuffix(text, "\n") {
		output += "\n"
	}
	return output, nil
}

// nestingError passes bare through the inner templates, so that only the outermost adds an excerpt.
type nestingError struct{ name string }

func (e *nestingError) Error() string {
	return fmt.Sprintf("rendering %s exceeds the limit of %d nested renderings", e.name, maxNesting)
}

func (r *rendering) variables(asSLS bool) *value.Dict {
	vars := value.DictOf("salt", r.salt, "saltenv", r.saltenv)
	vars.Update(hostVariables(r.env))
	file := ""
	if asSLS {
		file = cmp.Or(r.src.Path, r.src.Name)
		vars.Set("sls", r.src.SLS)
		vars.Set("proxy", value.NewDict())
	}
	vars.Update(r.src.Context)
	if vars.Has("sls") {
		for key, v := range placeVariables(file, vars.GetStr("sls")).Fields() {
			if !vars.Has(key) {
				vars.Set(key, v)
			}
		}
	}
	return vars
}

func hostVariables(env *module.Env) *value.Dict {
	opts := env.Config.Dict().Copy()
	opts.Set("grains", env.Grains)
	opts.Set("pillar", env.Pillar)
	return value.DictOf("grains", env.Grains, "opts", opts, "pillar", env.Pillar)
}

// OwnVariables returns a Context with copies of opts and pillar. The templates that share it see each
// other's changes to those, and functions such as pillar.get do not.
func OwnVariables(env *module.Env) *value.Dict {
	vars := hostVariables(env).DeepCopy()
	vars.Delete("grains")
	return vars
}

// placeVariables returns tpldir, slspath and their kin for the SLS that was read from file.
func placeVariables(file, sls string) *value.Dict {
	vars := value.NewDict()
	dir := strings.TrimRight(strings.ReplaceAll(sls, ".", "/"), "/")
	if file != "" {
		slashed := strings.ReplaceAll(file, string(os.PathSeparator), "/")
		var name string
		switch {
		case sls == "":
			name = path.Base(slashed)
		case strings.HasSuffix(slashed, dir+".sls"):
			name = dir + ".sls"
		case strings.HasSuffix(slashed, dir+"/init.sls"):
			name = dir + "/init.sls"
		default:
			return value.DictOf("tplpath", file, "tplfile", sls, "tpldir", path.Dir(sls))
		}
		dir = parentOf(name)
		vars = value.DictOf("tplpath", file)
		setTemplateVariables(vars, name, dir)
	}
	vars.Set("slspath", dir)
	vars.Set("slsdotpath", strings.ReplaceAll(dir, "/", "."))
	vars.Set("slscolonpath", strings.ReplaceAll(dir, "/", ":"))
	vars.Set("sls_path", strings.ReplaceAll(dir, "/", "_"))
	return vars
}

func parentOf(name string) string { return name[:max(strings.LastIndexByte(name, '/'), 0)] }

func setTemplateVariables(vars *value.Dict, file, dir string) {
	vars.Set("tplfile", file)
	vars.Set("tpldir", cmp.Or(dir, "."))
	vars.Set("tpldot", strings.ReplaceAll(dir, "/", "."))
}

// load reads an import. As in Salt, each import moves the global tpldir, and the next relative name starts there.
func (r *rendering) load(ctx context.Context, name string) (*jinja.Template, error) {
	file, dir := name, parentOf(name)
	if first, _, _ := strings.Cut(name, "/"); first == "." || first == ".." {
		dir = cmp.Or(r.globals.GetStr("tpldir"), parentOf(r.src.Name))
		if file = path.Join(dir, name); file == ".." || strings.HasPrefix(file, "../") {
			return nil, jinja.ErrNotFound
		}
	}
	setTemplateVariables(r.globals, name, dir)

	label := "salt://" + file
	local, err := cmp.Or(r.src.Files, r.env.Files).Cache(ctx, r.saltenv, file)
	if errors.Is(err, fs.ErrNotExist) {
		// Salt also takes the absolute path of a local file.
		if info, statErr := os.Stat(name); !path.IsAbs(name) || statErr != nil || !info.Mode().IsRegular() {
			return nil, jinja.ErrNotFound
		}
		local, label = name, name
	} else if err != nil {
		return nil, fmt.Errorf("fetching %s: %w", label, err)
	}
	data, err := os.ReadFile(local)
	if err != nil {
		return nil, err
	}
	text, err := textenc.DecodeLoosely(label, data)
	if err == nil {
		err = checkOutsideComments(label, text)
	}
	if err != nil {
		return nil, err
	}
	return r.parse(label, text)
}

type parseKey struct {
	name, text string
	settings   settings
}

func (r *rendering) parse(name, text string) (*jinja.Template, error) {
	r.texts[name] = text
	return module.Remember(r.env.Memo, parseKey{name, text, r.settings}, func() (*jinja.Template, error) {
		return jinja.Parse(name, text, r.settings.options(r.env.Log))
	})
}
