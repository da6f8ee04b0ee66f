package textedit

import (
	"slices"
	"strings"

	"pinch/internal/pyre"
)

// Replacement is the edit of file.replace.
type Replacement struct {
	Pattern, Template string
	Flags             pyre.Flags
	Count             int  // 0 for all
	Literal           bool // backslashes in Template mean themselves
	// Append and Prepend add Fallback as a line when neither it nor Pattern is found.
	Append, Prepend bool
	Fallback        string
}

// Apply returns the edited text.
func (r Replacement) Apply(text string) (string, error) {
	re, err := pyre.Compile(r.Pattern, r.Flags)
	if err != nil {
		return "", err
	}
	template := r.Template
	if r.Literal {
		template = strings.ReplaceAll(template, `\`, `\\`)
	}
	edited, count, err := re.SubN(template, text, r.Count)
	if err != nil {
		return "", err
	}
	if count == 0 && (r.Append || r.Prepend) {
		if edited, err = r.addFallback(text); err != nil {
			return "", err
		}
	}
	// In "a=.*" the dot takes the line's CR with it, which nobody means unless they name that character.
	if allCRLF(text) && !namesCR(r.Pattern) {
		edited = strings.ReplaceAll(withLF(edited), "\n", "\r\n")
	}
	return edited, nil
}

func (r Replacement) addFallback(text string) (string, error) {
	present, err := Search("^"+pyre.Escape(withLF(r.Fallback))+"$", r.Flags|pyre.Multiline, withLF(text))
	switch {
	case present || err != nil:
		return text, err
	case r.Prepend:
		return Prepend(text, r.Fallback), nil
	}
	return Append(text, r.Fallback), nil
}

func withLF(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

func allCRLF(text string) bool {
	count := strings.Count(text, "\r\n")
	return count > 0 && count == strings.Count(text, "\n")
}

func namesCR(pattern string) bool {
	return slices.ContainsFunc([]string{"\r", `\r`, `\x0d`, `\x0D`, `\015`}, func(name string) bool {
		return strings.Contains(pattern, name)
	})
}

// Search reports whether a pattern is found in text.
func Search(pattern string, flags pyre.Flags, text string) (bool, error) {
	re, err := pyre.Compile(pattern, flags)
	if err != nil {
		return false, err
	}
	return re.Contains(text)
}

// HasLines reports whether text has the lines of chunk in a row, whatever the white space around their words.
func HasLines(text, chunk string) (bool, error) {
	var words []string
	for _, line := range BareLines(chunk) {
		for _, word := range wordsOf(line) {
			words = append(words, pyre.Escape(word)+`\s*`)
		}
	}
	return Search(`^\s*`+strings.Join(words, "")+"$", pyre.Bytes|pyre.Multiline, text)
}

// wordsOf splits at white space. As in Salt, double quotes hold a word together only in a line that has a single quote.
func wordsOf(line string) []string {
	const spaces = " \t\r\n"
	quoting := strings.Contains(line, "'") && !strings.Contains(line, `'\"`)
	var words []string
	for line = strings.TrimLeft(line, spaces); line != ""; line = strings.TrimLeft(line, spaces) {
		end := strings.IndexAny(line, spaces)
		if closing := strings.IndexByte(line[1:], '"'); quoting && line[0] == '"' && closing >= 0 {
			end = closing + 2
		} else if end < 0 {
			end = len(line)
		}
		words, line = append(words, line[:end]), line[end:]
	}
	return words
}
