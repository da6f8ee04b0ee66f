package git

import (
	"errors"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
)

// The exit statuses of git config that its callers tell apart.
const (
	InvalidKey     = 1
	NothingToUnset = 5 // or too much
	InvalidPattern = 6
)

// matcher is a pattern of git config. It is matched here, since git takes one only as an argument, and it may hold a secret.
type matcher func(text string) bool

// valueMatcher reads a pattern for values, which a "!" in front negates.
func valueMatcher(pattern string) (matcher, error) {
	pattern, negated := strings.CutPrefix(pattern, "!")
	matches, err := compileExtended(pattern)
	return func(text string) bool { return matches(text) != negated }, err
}

// compileExtended reads a POSIX extended regular expression. Its error leaves out the pattern.
func compileExtended(pattern string) (matcher, error) {
	var problem string
	// These are the parts that package regexp would read in another way: a bracket expression, an escape, and some repeats.
	special := regexp.MustCompile(`(?s)\[\^?\]?(?:\[:[a-z]+:\]|[^\]])*\]|(?:[$^]|\\[bB])[*+?{]|\\.|[+}]\?|\{,`)
	re, err := regexp.Compile("(?s)" + special.ReplaceAllStringFunc(pattern, func(part string) string {
		if repeatsAnchor(part) {
			problem = "a repeat follows an anchor"
			return ""
		}
		translated, ok := translate(part)
		if !ok {
			problem = "it has a back-reference, a collating element or a GNU extension that Pinch does not support"
		}
		return translated
	}))
	if failure, ok := errors.AsType[*syntax.Error](err); ok {
		problem = string(failure.Code)
	}
	if problem != "" {
		return nil, &Error{"git config", "error: invalid pattern: " + problem, InvalidPattern}
	}
	return re.MatchString, nil
}

// repeatsAnchor finds a mistake that git refuses. To package regexp, "^*" would select every value.
func repeatsAnchor(part string) bool {
	return slices.Contains([]string{"^", "$", `\b`, `\B`}, part[:len(part)-1])
}

func translate(part string) (translated string, ok bool) {
	switch rest := part[1:]; {
	case part[0] == '[':
		return strings.ReplaceAll(part, `\`, `\\`), !strings.Contains(rest, "[.") && !strings.Contains(rest, "[=")
	case part == "+?": // no lazy repeat, but an optional one
		return "*", true
	case part == "{,":
		return "{0,", true
	case part == "}?" || strings.ContainsAny(rest, "123456789<>`'"):
		return "", false
	case strings.ContainsAny(rest, "wWsSbB"):
		return part, true
	default:
		return regexp.QuoteMeta(rest), true
	}
}
