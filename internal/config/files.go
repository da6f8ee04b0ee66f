package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pinch/internal/glob"
	"pinch/internal/nested"
	"pinch/internal/textenc"
	"pinch/internal/value"
	"pinch/internal/yaml"
)

// file is one config file as it was read.
type file struct{ path, text string }

// place names the file and line where a top-level key is set. Of several such keys the least indented is meant.
func (f *file) place(key string) string {
	place, leastIndent := f.path, len(f.text)
	for i, line := range strings.Split(f.text, "\n") {
		name, _, _ := strings.Cut(line, ":")
		indent := len(name) - len(strings.TrimLeft(name, " "))
		if strings.Trim(name, " \t{\"'") == key && indent < leastIndent {
			place, leastIndent = fmt.Sprintf("%s, line %d", f.path, i+1), indent
		}
	}
	return place
}

// ReadFiles returns only what the main config file and its includes set.
func ReadFiles(confFile string) (*value.Dict, error) {
	return (&reader{origins: map[string]*file{}}).readAll(confFile)
}

type reader struct {
	origins  map[string]*file
	warnings []string
	open     []string // the chain of includes that leads to the current file
}

// readAll lays minion.d over the main file, and its includes over both. Each layer replaces top-level keys whole.
func (r *reader) readAll(confFile string) (*value.Dict, error) {
	settings, err := r.read(confFile)
	if errors.Is(err, fs.ErrNotExist) {
		settings = value.NewDict()
	} else if err != nil {
		return nil, err
	}
	defaultInclude, include := settings.Get("default_include"), settings.Get("include")
	if defaultInclude == nil {
		defaultInclude = value.Str("minion.d/*.conf")
	}
	layer, err := r.include(defaultInclude, confFile, false)
	if err != nil {
		return nil, err
	}
	settings.Update(layer)
	if layer, err = r.include(include, confFile, true); err != nil {
		return nil, err
	}
	settings.Update(layer)
	return settings, nil
}

// include merges the files that patterns name with each other, down to the items of their lists.
func (r *reader) include(patterns value.Value, from string, mustMatch bool) (*value.Dict, error) {
	merged := value.NewDict()
	if !value.Truth(patterns) {
		return merged, nil
	}
	r.open = append(r.open, filepath.Clean(from))
	defer func() { r.open = r.open[:len(r.open)-1] }()
	for _, pattern := range value.Strings(patterns) {
		paths := glob.Expand(resolve(pattern, filepath.Dir(from)))
		if len(paths) == 0 && mustMatch {
			r.warnings = append(r.warnings, fmt.Sprintf("%s: the include '%s' matches no files", from, pattern))
		}
		for _, path := range paths {
			if slices.Contains(r.open, filepath.Clean(path)) {
				return nil, fmt.Errorf("%s: the include '%s' leads back to %s", from, pattern, path)
			}
			settings, err := r.readIncluded(path, mustMatch)
			if err != nil {
				return nil, err
			}
			nested.Update(merged, settings, true)
		}
	}
	return merged, nil
}

func (r *reader) readIncluded(path string, mustMatch bool) (*value.Dict, error) {
	settings, err := r.read(path)
	if err != nil && strings.HasSuffix(path, "_schedule.conf") {
		// The minion writes this file itself, so a crash while it did must not keep it from starting.
		r.warnings = append(r.warnings, err.Error()+"; the file is skipped")
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	inner, err := r.include(settings.Get("include"), path, mustMatch)
	settings.Update(inner)
	return settings, err
}

func resolve(path, dir string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

func (r *reader) read(path string) (*value.Dict, error) {
	settings, source, err := readMapping(path, yaml.Load)
	if err != nil {
		return nil, err
	}
	for key := range settings.Fields() {
		r.origins[key] = source
	}
	return settings, nil
}

// ReadGrainsFile returns the static grains. A missing file is an empty one, and the last of a repeated key wins.
func (c *Config) ReadGrainsFile() (*value.Dict, error) {
	settings, _, err := readMapping(c.GrainsFile(), yaml.LoadWithRepeats)
	if errors.Is(err, fs.ErrNotExist) {
		return value.NewDict(), nil
	}
	return settings, err
}

func readMapping(path string, load func(string) (value.Value, error)) (*value.Dict, *file, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, nil, fmt.Errorf("Error reading configuration file: %w", err)
	}
	text, err := textenc.DecodeLoosely(path, data)
	if err != nil {
		return nil, nil, err
	}
	document, err := load(text)
	if err != nil {
		return nil, nil, fmt.Errorf("Error parsing configuration file: %s - %w", path, err)
	}
	if !value.Truth(document) {
		document = value.NewDict()
	}
	settings, ok := document.(*value.Dict)
	if !ok {
		return nil, nil, fmt.Errorf("Error parsing configuration file: %s - it must hold 'key: value' pairs, not %s",
			path, describe(document))
	}
	return settings, &file{path, text}, nil
}
