package pybridge

import (
	"regexp"
	"strings"
)

// Lacks returns the first part of a name such as "salt.utils.files.fopen" that our salt package does not have, or "".
func Lacks(name string) string {
	parts := strings.Split(name, ".")
	var text []byte
	for i, part := range parts {
		stem := "python/" + strings.Join(parts[:i+1], "/")
		if source, err := sources.ReadFile(stem + "/__init__.py"); err == nil {
			text = source
		} else if source, err := sources.ReadFile(stem + ".py"); err == nil {
			text = source
		} else if definition(part).Match(text) {
			return ""
		} else {
			return strings.Join(parts[:i+1], ".")
		}
	}
	return ""
}

// IsLackOfSalt reports whether an error is that of importing what our salt package does not have.
func IsLackOfSalt(text string) bool {
	return strings.Contains(text, "in Pinch's salt package") || (strings.HasPrefix(text, "ImportError: cannot import") && strings.Contains(text, " from 'salt"))
}

func definition(name string) *regexp.Regexp {
	name = regexp.QuoteMeta(name)
	return regexp.MustCompile(`(?m)^(?:(?:def|class) ` + name + `\b|(?:\w+ = )*` + name + `(?::.*)? = |(?:from \S+ )?import .*\b` + name + `\b)`)
}
