package render

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"pinch/internal/textenc"
)

// checkOutsideComments refuses a byte that is not UTF-8 where no comment of Jinja's or YAML's can hold it. A check of
// the output would be too late, since a filter such as tojson replaces the byte on its way there.
func checkOutsideComments(label, text string) error {
	if utf8.ValidString(text) {
		return nil
	}
	keepLines := func(comment string) string { return strings.Repeat("\n", strings.Count(comment, "\n")) }
	return textenc.Check(label, regexp.MustCompile(`(?s:\{#.*?#\})|#.*`).ReplaceAllStringFunc(text, keepLines))
}
