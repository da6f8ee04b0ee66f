package filter

import (
	"strings"

	"pinch/internal/jinja"
	"pinch/internal/json"
	"pinch/internal/py"
	"pinch/internal/serial"
	"pinch/internal/value"
	"pinch/internal/yaml"
)

func serializers() map[string]function {
	return map[string]function{
		"dict_to_sls_yaml_params": slsParams,
		"json":                    formatJSON,
		"load_json":               onText(loadJSON),
		"load_text":               unary(func(v value.Value) (value.Value, error) { return v, nil }),
		"load_yaml":               onText(loadYAML),
		"python":                  unary(formatPython),
		"tojson":                  toJSON,
		"xml":                     unary(formatXML),
		"yaml":                    formatYAML,
	}
}

func formatJSON(c call) (value.Value, error) {
	var v, sortKeys, indent value.Value = nil, value.True, value.None
	if err := c.unpack("value", &v, "sort_keys?", &sortKeys, "indent?", &indent); err != nil {
		return nil, err
	}
	text, err := serial.Dump("json", v, value.DictOf("sort_keys", sortKeys, "indent", indent))
	return jinja.Markup(text), err
}

// toJSON gives JSON that is safe inside HTML and inside single quotes.
func toJSON(c call) (value.Value, error) {
	var v, indent value.Value
	var options *value.Dict
	if err := c.unpack("val", &v, "indent?", &indent, "**", &options); err != nil {
		return nil, err
	}
	options.Set("indent", indent)
	if !options.Has("ensure_ascii") {
		options.Set("ensure_ascii", true)
	}
	text, err := serial.Dump("json", v, options)
	return value.Str(strings.NewReplacer("<", `\u003c`, ">", `\u003e`, "&", `\u0026`, "'", `\u0027`).Replace(text)), err
}

func formatYAML(c call) (value.Value, error) {
	var v, flowStyle value.Value = nil, value.True
	if err := c.unpack("value", &v, "flow_style?", &flowStyle); err != nil {
		return nil, err
	}
	return yamlText(v, flowStyle)
}

func yamlText(v, flowStyle value.Value) (value.Value, error) {
	text, err := yaml.Dump(v, yaml.DumpOptions{Layout: yaml.LayoutOf(flowStyle)})
	return jinja.Markup(strings.TrimSuffix(strings.TrimSpace(text), "\n...")), err
}

func slsParams(c call) (value.Value, error) {
	var v, flowStyle value.Value = nil, value.False
	if err := c.unpack("value", &v, "flow_style?", &flowStyle); err != nil {
		return nil, err
	}
	dict, ok := v.(*value.Dict)
	if !ok {
		return nil, py.NoAttribute(v, "items")
	}
	params := value.NewList()
	for key, item := range dict.All() {
		params.Append(value.DictOf(key, item))
	}
	return yamlText(params, flowStyle)
}

func formatPython(v value.Value) (value.Value, error) {
	text, err := py.Pretty(v)
	return jinja.Markup(text), err
}

func loadYAML(text string) (value.Value, error) {
	v, err := yaml.Load(text)
	if err != nil {
		return nil, py.Errorf(jinja.ClassRuntime, "Encountered error loading yaml: %v", err)
	}
	return v, nil
}

func loadJSON(text string) (value.Value, error) {
	v, err := json.Load(text)
	if err != nil {
		return nil, py.Errorf(jinja.ClassRuntime, "Unable to load json: %v", err)
	}
	return v, nil
}
