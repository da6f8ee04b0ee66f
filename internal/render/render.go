// Package render turns templates into text, and SLS, top and pillar files into data, as Salt's renderers do.
package render

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"pinch/internal/json"
	"pinch/internal/module"
	"pinch/internal/pybridge"
	"pinch/internal/textenc"
	"pinch/internal/value"
	"pinch/internal/yaml"
)

// Source is a template and where it came from.
type Source struct {
	Text    []byte
	Path    string // the local file, or ""
	Name    string // the path on the file server, such as "a/b.sls", or ""
	Saltenv string // "" means the Env's default
	SLS     string
	// Context holds further variables, which win over Salt's own.
	Context *value.Dict
	// DefaultRenderer is the pipeline for a source without a #! line. "" means the renderer setting.
	DefaultRenderer string
	// Files is where imports come from. Nil means the Env's file server.
	Files module.Files
}

// label names the source in errors.
func (s *Source) label() string {
	if s.Name != "" {
		return "salt://" + s.Name
	}
	return cmp.Or(s.Path, "<template>")
}

// Template renders a file's template with an engine such as "jinja". A binary file comes back as it is.
func Template(ctx context.Context, env *module.Env, engine string, src Source) (string, error) {
	if engine == "py" {
		return pythonTemplate(ctx, env, &src)
	}
	if engine != "jinja" {
		return borrowedTemplate(ctx, env, engine, &src)
	}
	text := string(src.Text)
	notText := textenc.Check(src.label(), text)
	if notText != nil && textenc.IsBinary(src.Text[:min(len(text), 2048)]) {
		return text, nil
	}
	output, err := renderJinja(ctx, env, &src, text, src.SLS != "")
	if err != nil {
		return "", err
	}
	// A stray byte does no harm unless it reaches the output.
	if err := textenc.Check("the text rendered from "+src.label(), output); err != nil {
		return "", cmp.Or(notText, err)
	}
	if runtime.GOOS == "windows" {
		output = withCRLF(output)
	}
	return output, nil
}

func withCRLF(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\n", "\r\n")
}

// Data passes a source through the renderers that its #! line names. A blank source gives an empty dict,
// and a pipeline that ends in a template engine gives a string.
func Data(ctx context.Context, env *module.Env, src Source) (value.Value, error) {
	text, err := textenc.DecodeLoosely(src.label(), src.Text)
	if err != nil {
		return nil, err
	}
	if strings.TrimSpace(text) == "" {
		return value.NewDict(), nil
	}
	p := pipeline{env: env, src: &src, original: text}
	var data value.Value = value.Str(text)
	for _, stage := range Stages(text, cmp.Or(src.DefaultRenderer, env.Config.Str("renderer"))) {
		if data, err = p.run(ctx, stage, data); err != nil {
			return nil, err
		}
	}
	if output, ok := data.(value.Str); ok && bytes.Contains(src.Text, []byte("\r\n")) {
		return value.Str(withCRLF(string(output))), nil
	}
	return data, nil
}

type pipeline struct {
	env      *module.Env
	src      *Source
	original string
}

// Stages returns the renderers, each with its options, that the #! line of text names, or else those of spec.
func Stages(text, spec string) []string {
	spec = cmp.Or(spec, "jinja|yaml")
	if first, _, _ := strings.Cut(text, "\n"); strings.HasPrefix(first, "#!") && !strings.HasPrefix(first, "#!/") {
		first, _, _ = strings.Cut(first, "\r")
		spec = strings.TrimSpace(first[2:])
	}
	// The old spelling yaml_jinja is jinja|yaml.
	switch spec {
	case "yaml_jinja", "yaml_mako", "yaml_wempy", "json_jinja", "json_mako", "json_wempy", "yamlex_jinja":
		format, engine, _ := strings.Cut(spec, "_")
		return []string{engine, format}
	}
	return strings.Split(spec, "|")
}

func (p *pipeline) run(ctx context.Context, stage string, input value.Value) (value.Value, error) {
	name, option, _ := strings.Cut(strings.TrimSpace(stage), " ")
	allowed, barred := p.env.Config.Strings("renderer_whitelist"), p.env.Config.Strings("renderer_blacklist")
	if len(allowed) > 0 && !slices.Contains(allowed, name) || slices.Contains(barred, name) {
		p.env.Log.Warn("Skipping a renderer that the configuration disallows", "renderer", name, "file", p.src.label())
		return input, nil
	}
	switch custom, reason := pybridge.Renderer(p.env, name, IsBuiltIn(name)); {
	case custom != nil:
		return p.runCustom(ctx, custom, strings.TrimSpace(option), input)
	case !IsBuiltIn(name) && reason != nil:
		return nil, fmt.Errorf("The renderer '%s' is not available: %w", name, reason)
	case !IsBuiltIn(name):
		return nil, fmt.Errorf("The renderer '%s' is not available: Pinch has jinja, yaml, json, gpg and py%s", name, rendererHint(p.env))
	case name == "gpg":
		return Decrypt(ctx, p.env, input, p.src.Context.GetBool("translate_newlines"))
	}
	text, isText := input.(value.Str)
	switch {
	case !isText:
		return nil, fmt.Errorf("The renderer '%s' needs text, but the one before it gave a %s", name, input.TypeName())
	case name == "py":
		return runPython(ctx, p.env, p.src, string(text))
	case name == "yaml":
		return p.loadYAML(string(text))
	case name == "json":
		return p.loadJSON(string(text))
	}
	if option = strings.TrimSpace(option); option != "" && option != "-s" {
		return nil, fmt.Errorf("Unknown renderer option: %s", option)
	}
	output, err := renderJinja(ctx, p.env, p.src, string(text), true)
	return value.Str(output), err
}

func (p *pipeline) loadYAML(text string) (value.Value, error) {
	data, err := yaml.LoadOrdered(text)
	if fault, ok := errors.AsType[*yaml.Error](err); ok {
		return nil, p.dataError(fault.Cause(), fault.Line, text)
	}
	if err == nil && !value.Truth(data) {
		return value.NewDict(), nil
	}
	return data, err
}

func (p *pipeline) loadJSON(text string) (value.Value, error) {
	body := text
	if strings.HasPrefix(text, "#!") {
		_, body, _ = strings.Cut(text, "\n")
		body = "\n" + body // keeps the line numbers
	}
	if strings.TrimSpace(body) == "" {
		return value.NewDict(), nil
	}
	if err := textenc.Check(p.src.label(), body); err != nil {
		return nil, err
	}
	data, err := json.Load(body)
	if fault, ok := errors.AsType[*json.Error](err); ok {
		return nil, p.dataError(fault.Error(), fault.Line, text)
	}
	return data, err
}
