package pkgspec

import (
	"slices"
	"strings"

	"pinch/internal/glob"
)

// Matcher holds versions against conditions.
type Matcher struct {
	// Compare orders two versions.
	Compare func(a, b string) int
	// IgnoreEpoch, if nil, ignores the epoch only for an equality that names none.
	IgnoreEpoch *bool
	// AllowUpdates lets a newer version pass for an exact one.
	AllowUpdates bool
}

// Any reports whether one of the versions meets spec, a list of conditions between commas.
func (m Matcher) Any(versions []string, spec string) bool {
	_, found := m.First(versions, spec)
	return found
}

// First returns the first of the versions that meets spec.
func (m Matcher) First(versions []string, spec string) (string, bool) {
	conditions := parse(spec)
	if m.AllowUpdates && len(conditions) == 1 && conditions[0].operator == "==" {
		conditions[0].operator = ">="
	}
	for _, version := range versions {
		if !slices.ContainsFunc(conditions, func(c condition) bool { return !m.meets(version, c) }) {
			return version, true
		}
	}
	return "", false
}

// IsRange reports whether spec has an operator that the package manager cannot be given.
func IsRange(spec string) bool { return strings.ContainsAny(spec, "<>!") }

// WithoutEpoch drops the epoch of a version.
func WithoutEpoch(version string) string {
	if _, rest, found := strings.Cut(version, ":"); found {
		return rest
	}
	return version
}

type condition struct{ operator, version string }

func parse(spec string) []condition {
	var conditions []condition
	for text := range strings.SplitSeq(spec, ",") {
		if text = strings.TrimSpace(text); text == "" {
			continue
		}
		version := strings.TrimLeft(text, "<>=!")
		c := condition{operator: text[:len(text)-len(version)], version: strings.TrimSpace(version)}
		if c.operator == "" || c.operator == "=" {
			c.operator = "=="
		}
		conditions = append(conditions, c)
	}
	return conditions
}

func (m Matcher) meets(version string, c condition) bool {
	if c.operator == "==" && glob.MatchCase(c.version, version) {
		return true
	}
	ignoreEpoch := !strings.ContainsAny(c.operator, "<>") && !strings.Contains(c.version, ":")
	if m.IgnoreEpoch != nil {
		ignoreEpoch = *m.IgnoreEpoch
	}
	if ignoreEpoch {
		version, c.version = WithoutEpoch(version), WithoutEpoch(c.version)
	}
	order := m.Compare(version, c.version)
	switch c.operator {
	case "==":
		return order == 0 || glob.MatchCase(c.version, version)
	case "!=":
		return order != 0
	case "<", "<<":
		return order < 0
	case "<=":
		return order <= 0
	case ">", ">>":
		return order > 0
	case ">=":
		return order >= 0
	}
	return false
}
