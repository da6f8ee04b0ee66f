package pkgspec

import (
	"slices"
	"strings"
)

// CompareLoosely orders versions that follow no package manager's rules, as Salt's LooseVersion does:
// by their runs of digits, of small letters, and of anything else but a single dot.
func CompareLoosely(a, b string) int {
	return slices.CompareFunc(looseParts(a), looseParts(b), func(x, y string) int {
		if runOf(x[0]) == digits && runOf(y[0]) == digits && len(x) != len(y) {
			return max(-1, min(1, len(x)-len(y)))
		}
		return strings.Compare(x, y)
	})
}

const (
	others = iota
	digits
	letters
	dots
)

func runOf(c byte) int {
	switch {
	case '0' <= c && c <= '9':
		return digits
	case 'a' <= c && c <= 'z':
		return letters
	case c == '.':
		return dots
	}
	return others
}

// looseParts pads numbers to eight digits, which is how they compare with text.
func looseParts(version string) []string {
	var parts []string
	for version != "" {
		run, end := runOf(version[0]), 1
		for end < len(version) && runOf(version[end]) == run {
			end++
		}
		part := version[:end]
		if version = version[end:]; run == digits {
			part = strings.TrimLeft(part, "0")
			part = strings.Repeat("0", max(0, 8-len(part))) + part
		}
		if run != dots {
			parts = append(parts, part)
		}
	}
	return parts
}
