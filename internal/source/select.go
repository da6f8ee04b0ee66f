package source

import (
	"slices"
	"strings"

	"pinch/internal/glob"
	"pinch/internal/pyre"
)

// Selected applies Salt's include_pat and exclude_pat to a name. Each pattern is a glob, or a regular expression
// after "E@". Without any pattern to include, every name is.
func Selected(name string, include, exclude []string) (bool, error) {
	if slices.ContainsFunc(include, func(pattern string) bool { return pattern != "" }) {
		if included, err := matchesAny(name, include); !included {
			return false, err
		}
	}
	excluded, err := matchesAny(name, exclude)
	return !excluded && err == nil, err
}

func matchesAny(name string, patterns []string) (bool, error) {
	for _, pattern := range patterns {
		expression, isRegexp := strings.CutPrefix(pattern, "E@")
		if !isRegexp {
			if glob.Match(pattern, name) {
				return true, nil
			}
			continue
		}
		re, err := pyre.Compile(expression, 0)
		if err != nil {
			return false, err
		}
		if match, err := re.Search(name); match != nil || err != nil {
			return err == nil, err
		}
	}
	return false, nil
}
