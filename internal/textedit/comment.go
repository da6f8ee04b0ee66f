package textedit

import (
	"strings"

	"pinch/internal/pyre"
)

// Commenting is the edit of file.comment and file.uncomment.
type Commenting struct {
	Regex, Char string
	Remove      bool
}

// Apply returns the edited text, and the diff of the touched lines alone, which is "" if there are none.
func (c Commenting) Apply(text string) (edited, changes string, err error) {
	re, err := pyre.Compile(c.linePattern(), 0)
	if err != nil {
		return "", "", err
	}
	var out, before, after strings.Builder
	for line := range strings.Lines(text) {
		found, err := re.Match(withLF(line))
		if err != nil {
			return "", "", err
		}
		if found != nil {
			before.WriteString(line)
			if c.Remove {
				line = strings.TrimLeft(line, c.Char)
			} else {
				line = c.Char + line
			}
			after.WriteString(line)
		}
		out.WriteString(line)
	}
	return out.String(), Diff(before.String(), after.String()), nil
}

func (c Commenting) linePattern() string {
	flags, regex := SplitFlags(c.Regex)
	pattern := "(" + strings.TrimRight(strings.TrimLeft(regex, "^"), "$") + ")"
	if strings.HasSuffix(regex, "$") {
		pattern += "$"
	}
	if c.Remove {
		return flags + c.Char + `\s*` + pattern
	}
	return flags + pattern
}

// SplitFlags takes flags such as "(?i)" off the start of a pattern, since they cannot stand inside another.
func SplitFlags(pattern string) (flags, rest string) {
	if letters, ok := strings.CutPrefix(pattern, "(?"); ok {
		if rest, ok := strings.CutPrefix(strings.TrimLeft(letters, "aiLmsux"), ")"); ok {
			return strings.TrimSuffix(pattern, rest), rest
		}
	}
	return "", pattern
}
