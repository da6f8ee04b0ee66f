package source

import (
	"strings"

	"pinch/internal/glob"
	"pinch/internal/module"
	"pinch/internal/pypath"
	"pinch/internal/pyre"
)

// Patterns are tests of a name, such as an include_pat or exclude_pat.
type Patterns []func(name string) (bool, error)

// ParsePatterns reads shell patterns, and regular expressions after "E@". It passes over empty ones.
func ParsePatterns(given []string) (patterns Patterns, err error) {
	for _, pattern := range given {
		if expression, ok := strings.CutPrefix(pattern, "E@"); ok {
			re, err := pyre.Compile(expression, 0)
			if err != nil {
				return nil, module.Errorf("Invalid pattern '%s': %w", pattern, err)
			}
			patterns = append(patterns, re.Contains)
		} else if pattern != "" {
			patterns = append(patterns, func(name string) (bool, error) {
				return glob.Match(pypath.NormCase(pattern), pypath.NormCase(name)), nil
			})
		}
	}
	return patterns, nil
}

// Match reports whether any of the patterns fits.
func (p Patterns) Match(name string) (bool, error) {
	for _, test := range p {
		if found, err := test(name); found || err != nil {
			return found, err
		}
	}
	return false, nil
}

// Selected applies an include_pat and an exclude_pat to a name. Without any pattern to include, every name is.
func Selected(name string, include, exclude Patterns) (bool, error) {
	if included, err := include.Match(name); err != nil || (!included && include != nil) {
		return false, err
	}
	excluded, err := exclude.Match(name)
	return !excluded && err == nil, err
}
