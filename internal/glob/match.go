// Package glob has Python's shell patterns: fnmatch for names and glob for files.
package glob

import (
	"runtime"
	"strings"
	"unicode/utf8"
)

// HasMagic reports whether pattern holds a wildcard.
func HasMagic(pattern string) bool { return strings.ContainsAny(pattern, "*?[") }

// Match is Python's fnmatch: * and ? also match slashes, [!a-z] negates, and nothing escapes.
// On Windows it ignores case and the direction of slashes.
func Match(pattern, name string) bool {
	if runtime.GOOS == "windows" {
		pattern, name = windowsForm(pattern), windowsForm(name)
	}
	return MatchCase(pattern, name)
}

func windowsForm(text string) string { return strings.ReplaceAll(strings.ToLower(text), "/", `\`) }

// MatchCase is Python's fnmatchcase. Only the latest star is ever tried again, so no pattern takes long.
func MatchCase(pattern, name string) bool {
	var afterStar, nameAtStar string
	starred := false
	for name != "" {
		if strings.HasPrefix(pattern, "*") {
			pattern = pattern[1:]
			afterStar, nameAtStar, starred = pattern, name, true
			continue
		}
		r, size := next(name)
		if rest, ok := matchOne(pattern, r); ok {
			pattern, name = rest, name[size:]
			continue
		}
		if !starred {
			return false
		}
		_, size = next(nameAtStar)
		nameAtStar = nameAtStar[size:]
		pattern, name = afterStar, nameAtStar
	}
	return strings.Trim(pattern, "*") == ""
}

// next decodes one character, and keeps bytes that are not UTF-8 apart from each other.
func next(text string) (rune, int) {
	r, size := utf8.DecodeRuneInString(text)
	if r == utf8.RuneError && size == 1 {
		r = 0xdc00 + rune(text[0])
	}
	return r, size
}

// matchOne matches r against the first element of pattern, and returns what follows that element.
func matchOne(pattern string, r rune) (rest string, ok bool) {
	if pattern == "" {
		return "", false
	}
	if class, rest, closed := cutClass(pattern); closed {
		members, negated := strings.CutPrefix(class, "!")
		return rest, inClass(members, r) != negated
	}
	wanted, size := next(pattern)
	return pattern[size:], wanted == '?' || wanted == r
}

// cutClass splits off a leading [class], whose first member may be ]. An unclosed [ is an ordinary character.
func cutClass(pattern string) (class, rest string, closed bool) {
	if pattern[0] != '[' {
		return "", "", false
	}
	body := strings.TrimPrefix(strings.TrimPrefix(pattern[1:], "!"), "]")
	_, rest, closed = strings.Cut(body, "]")
	if !closed {
		return "", "", false
	}
	return pattern[1 : len(pattern)-len(rest)-1], rest, true
}

func inClass(members string, r rune) bool {
	for members != "" {
		low, size := next(members)
		high := low
		members = members[size:]
		if len(members) > 1 && members[0] == '-' {
			high, size = next(members[1:])
			members = members[1+size:]
		}
		if low <= r && r <= high {
			return true
		}
	}
	return false
}

// Filter returns the names that match pattern, in their order.
func Filter(pattern string, names []string) []string {
	var matched []string
	for _, name := range names {
		if Match(pattern, name) {
			matched = append(matched, name)
		}
	}
	return matched
}
