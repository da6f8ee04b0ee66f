package serial

import (
	"fmt"
	"strings"

	"pinch/internal/value"
)

const defaultSection = "DEFAULT"

func delimitersOf(opts *value.Dict) []string {
	if given := value.Strings(opts.Get("delimiters")); len(given) > 0 {
		return given
	}
	return []string{"=", ":"}
}

// dumpINI writes as Python's configparser does: DEFAULT first, and keys in lower case.
func dumpINI(v value.Value, opts *value.Dict) (string, error) {
	given, ok := v.(*value.Dict)
	if !ok {
		return "", fmt.Errorf("configparser can only serialize dictionaries, not <class '%s'>", value.TypeName(v))
	}
	sections := value.DictOf(defaultSection, value.NewDict())
	sections.Update(given)
	var out strings.Builder
	for name, content := range sections.Fields() {
		section, ok := content.(*value.Dict)
		if !ok {
			return "", fmt.Errorf("section '%s' must be a dictionary, not %s", name, content.TypeName())
		}
		if name == defaultSection && section.Len() == 0 {
			continue
		}
		lowered := value.NewDict()
		for key, item := range section.Fields() {
			lowered.Set(strings.ToLower(key), item)
		}
		fmt.Fprintf(&out, "[%s]\n", name)
		for key, item := range lowered.Fields() {
			switch {
			case !value.IsNone(item):
				fmt.Fprintf(&out, "%s %s %s\n", key, delimitersOf(opts)[0], strings.ReplaceAll(value.String(item), "\n", "\n\t"))
			case opts.GetBool("allow_no_value"):
				out.WriteString(key + "\n")
			default:
				return "", fmt.Errorf("option values must be strings, but '%s' in section '%s' is None", key, name)
			}
		}
		out.WriteString("\n")
	}
	return out.String(), nil
}

// iniReader holds the place in a file that is read line by line.
type iniReader struct {
	opts     *value.Dict
	sections *value.Dict
	section  *value.Dict
	key      string // the option that a deeper line continues
	indent   int
}

// loadINI gives each section with the defaults merged in, and %(name)s expanded.
func loadINI(text string, opts *value.Dict) (value.Value, error) {
	r := iniReader{opts: opts, sections: value.DictOf(defaultSection, value.NewDict())}
	for i, line := range strings.Split(text, "\n") {
		if err := r.read(line); err != nil {
			return nil, fmt.Errorf("line %d: %w", i+1, err)
		}
	}
	defaults := r.sections.Delete(defaultSection).(*value.Dict)
	for name, own := range r.sections.All() {
		raw := defaults.Copy()
		raw.Update(own.(*value.Dict))
		section := value.NewDict()
		for key := range raw.Fields() {
			item := strings.TrimRight(raw.GetStr(key), "\n")
			if !isOff(opts, "interpolation") {
				item = interpolate(item, raw, new(int))
			}
			section.Set(key, item)
		}
		r.sections.Store(name, section)
	}
	return r.sections, nil
}

func (r *iniReader) read(line string) error {
	body := strings.TrimSpace(line)
	indent := len(line) - len(strings.TrimLeft(line, " \t"))
	switch {
	case body != "" && strings.ContainsAny(body[:1], "#;"):
		return nil
	case r.key != "" && (body == "" || indent > r.indent):
		r.section.Set(r.key, r.section.GetStr(r.key)+"\n"+body)
		return nil
	case body == "":
		return nil
	}
	r.indent = indent
	if end := strings.LastIndexByte(body, ']'); body[0] == '[' && end > 1 {
		return r.startSection(body[1:end])
	}
	return r.readOption(body)
}

func (r *iniReader) startSection(name string) error {
	if !r.sections.Has(name) {
		r.sections.Set(name, value.NewDict())
	} else if name != defaultSection && !isOff(r.opts, "strict") {
		return fmt.Errorf("section '%s' already exists", name)
	}
	r.section, r.key = r.sections.GetDict(name), ""
	return nil
}

func (r *iniReader) readOption(body string) error {
	if r.section == nil {
		return fmt.Errorf("an option comes before the first section header")
	}
	key, item := body, ""
	for _, delimiter := range delimitersOf(r.opts) {
		if before, after, ok := strings.Cut(body, delimiter); ok && len(before) < len(key) {
			key, item = before, after
		}
	}
	if key == "" || key == body && !r.opts.GetBool("allow_no_value") {
		return fmt.Errorf("expected an option and its value")
	}
	r.key = strings.ToLower(strings.TrimSpace(key))
	if r.section.Has(r.key) && !isOff(r.opts, "strict") {
		return fmt.Errorf("option '%s' already exists", r.key)
	}
	r.section.Set(r.key, strings.TrimSpace(item))
	return nil
}

// interpolate expands %% and %(name)s, and leaves any other % alone. Lookups counts references, to end a cycle.
func interpolate(text string, section *value.Dict, lookups *int) string {
	const maxLookups = 100
	var out strings.Builder
	for {
		before, after, found := strings.Cut(text, "%")
		if out.WriteString(before); !found {
			return out.String()
		}
		name, rest, closed := strings.Cut(after, ")s")
		name, opened := strings.CutPrefix(strings.ToLower(name), "(")
		if opened && closed && section.Has(name) && *lookups < maxLookups {
			*lookups++
			out.WriteString(interpolate(strings.TrimRight(section.GetStr(name), "\n"), section, lookups))
			text = rest
		} else {
			out.WriteByte('%')
			text = strings.TrimPrefix(after, "%")
		}
	}
}
