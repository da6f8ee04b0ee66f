// Package serial holds Salt's serializers, which file.serialize and slsutil.serialize choose by name.
package serial

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"pinch/internal/json"
	"pinch/internal/msgpack"
	"pinch/internal/py"
	"pinch/internal/value"
	"pinch/internal/yaml"
)

type serializer struct {
	dump        func(v value.Value, opts *value.Dict) (string, error)
	load        func(text string, opts *value.Dict) (value.Value, error)
	dumpOptions string
	loadOptions string
}

func named(name string) (serializer, bool) {
	switch name {
	case "configparser":
		const options = "allow_no_value delimiters interpolation strict"
		return serializer{dumpINI, loadINI, options, options}, true
	case "json":
		return serializer{dumpJSON, loadJSON, "ensure_ascii indent separators sort_keys", ""}, true
	case "keyvalue":
		const options = "line_ending quoting separator"
		return serializer{dumpKeyValue, loadKeyValue, options, options}, true
	case "msgpack":
		return serializer{dumpMsgpack, loadMsgpack, "use_bin_type", "raw use_list"}, true
	case "python":
		return serializer{dump: dumpPython, dumpOptions: "indent width"}, true
	case "toml":
		return serializer{dump: dumpTOML, load: loadTOML}, true
	case "yaml":
		const options = "allow_unicode default_flow_style default_style explicit_end explicit_start indent sort_keys width"
		return serializer{dumpYAML, loadYAML, options, ""}, true
	}
	return serializer{}, false
}

// Has reports whether there is a serializer of that name.
func Has(name string) bool {
	_, ok := named(name)
	return ok
}

// CanLoad reports whether the serializer of that name can also read.
func CanLoad(name string) bool {
	s, _ := named(name)
	return s.load != nil
}

// Dump writes v with Salt's options for that serializer, which may be nil. Only msgpack gives binary data.
func Dump(name string, v value.Value, opts *value.Dict) (string, error) {
	s, ok := named(name)
	if !ok {
		return "", fmt.Errorf("Serializer '%s' not found.", name)
	}
	if err := checkOptions(name, opts, s.dumpOptions); err != nil {
		return "", err
	}
	if err := py.CheckWeight(v); err != nil {
		return "", err
	}
	return s.dump(v, opts)
}

// Load reads what Dump writes.
func Load(name, text string, opts *value.Dict) (value.Value, error) {
	s, ok := named(name)
	if !ok {
		return nil, fmt.Errorf("Serializer '%s' not found.", name)
	}
	if s.load == nil {
		return nil, fmt.Errorf("Serializer '%s' does not implement deserialize.", name)
	}
	if err := checkOptions(name, opts, s.loadOptions); err != nil {
		return nil, err
	}
	return s.load(text, opts)
}

func checkOptions(name string, opts *value.Dict, known string) error {
	for option, v := range opts.Fields() {
		// Names with two underscores are the job's fields, which come with any function's keywords.
		if !value.IsNone(v) && !strings.HasPrefix(option, "__") && !slices.Contains(strings.Fields(known), option) {
			return fmt.Errorf("Pinch does not support the option '%s' of the %s serializer", option, name)
		}
	}
	return nil
}

func intOption(opts *value.Dict, name string, fallback int) int {
	if n, ok := value.AsFloat(opts.Get(name)); ok {
		return int(min(n, 1<<30))
	}
	return fallback
}

func isOff(opts *value.Dict, name string) bool { return opts.Has(name) && !opts.GetBool(name) }

func dumpJSON(v value.Value, opts *value.Dict) (string, error) {
	options := json.Options{SortKeys: opts.GetBool("sort_keys"), KeepUnicode: !opts.GetBool("ensure_ascii")}
	if indent := opts.Get("indent"); !value.IsNone(indent) {
		width, ok := value.AsInt(indent)
		if text, isText := value.AsText(indent); isText && strings.Trim(text, " ") == "" {
			width, ok = int64(len(text)), true
		}
		if !ok || width > 1000 {
			return "", fmt.Errorf("the indent must be a number of spaces up to 1000, not %s", value.Repr(indent))
		}
		options.Indent = new(int(max(width, 0)))
	}
	if separators := value.Strings(opts.Get("separators")); len(separators) == 2 {
		options.ItemSep, options.KeySep = separators[0], separators[1]
	} else if separators != nil {
		return "", fmt.Errorf("separators must be a pair, not %s", value.Repr(opts.Get("separators")))
	}
	return json.Dump(v, options)
}

func loadJSON(text string, _ *value.Dict) (value.Value, error) { return json.Load(text) }

func dumpYAML(v value.Value, opts *value.Dict) (string, error) {
	options := yaml.DumpOptions{
		Layout:        yaml.LayoutOf(opts.Get("default_flow_style")),
		Indent:        intOption(opts, "indent", 0),
		Width:         intOption(opts, "width", 0),
		KeepOrder:     isOff(opts, "sort_keys"),
		SortOrdered:   true,
		EscapeUnicode: !opts.GetBool("allow_unicode"),
		ExplicitStart: opts.GetBool("explicit_start"),
		ExplicitEnd:   opts.GetBool("explicit_end"),
	}
	if style := opts.GetStr("default_style"); len(style) == 1 && strings.Contains(`'"|>`, style) {
		options.ScalarStyle = style[0]
	}
	text, err := yaml.Dump(v, options)
	return strings.TrimSuffix(strings.TrimSuffix(text, "\n"), "\n..."), err
}

func loadYAML(text string, _ *value.Dict) (value.Value, error) { return yaml.LoadStandard(text) }

func dumpMsgpack(v value.Value, opts *value.Dict) (string, error) {
	if opts.Get("use_bin_type") == value.False {
		return "", errors.New("Pinch does not support use_bin_type: False in the msgpack serializer")
	}
	data, err := msgpack.Marshal(v)
	return string(data), err
}

func loadMsgpack(data string, opts *value.Dict) (value.Value, error) {
	if opts.GetBool("raw") || opts.Get("use_list") == value.False {
		return nil, errors.New("Pinch does not support raw: True or use_list: False in the msgpack serializer")
	}
	return msgpack.Unmarshal([]byte(data))
}

// dumpPython goes through JSON first, so that keys become text and tuples lists.
func dumpPython(v value.Value, opts *value.Dict) (string, error) {
	text, err := dumpJSON(v, nil)
	if err != nil {
		return "", err
	}
	if v, err = json.Load(text); err != nil {
		return "", err
	}
	return py.PrettyWith(v, min(max(intOption(opts, "indent", 1), 1), 1000), intOption(opts, "width", 80))
}
