// Package yaml loads and dumps YAML as Salt does: YAML 1.1 with Salt's changes to PyYAML's rules.
package yaml

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"pinch/internal/textenc"
	"pinch/internal/value"
)

// Error is a fault in a document.
type Error struct {
	File    string // set by LoadFile
	Line    int    // from 1
	Problem string
	// Context says what was being read, such as "while parsing a block mapping", and ContextLine where that began.
	Context     string
	ContextLine int
}

func (e *Error) Error() string {
	text := fmt.Sprintf("line %d: %s", e.Line, e.Cause())
	if e.File != "" {
		return e.File + ", " + text
	}
	return text
}

// Cause is the error's text without the file and line.
func (e *Error) Cause() string {
	switch {
	case e.Context == "":
		return e.Problem
	case e.ContextLine == e.Line:
		return fmt.Sprintf("%s (%s)", e.Problem, e.Context)
	}
	return fmt.Sprintf("%s (%s that starts on line %d)", e.Problem, e.Context, e.ContextLine)
}

// Load returns the one document in text, or None if there is none. Its error is an *Error.
// Bytes that are not UTF-8 are allowed in comments only.
func Load(text string) (value.Value, error) { return load(text, &builder{newDict: value.NewDict}) }

// LoadOrdered is Load with each mapping an OrderedDict, as Salt's yaml renderer makes them.
func LoadOrdered(text string) (value.Value, error) {
	return load(text, &builder{newDict: value.NewOrderedDict})
}

// LoadWithRepeats is Load where the last of a repeated key wins, as it does in the grains file.
func LoadWithRepeats(text string) (value.Value, error) {
	return load(text, &builder{newDict: value.NewDict, repeats: true})
}

// LoadStandard is Load without Salt's changes, for other programs' files: keys may repeat, and 0644 is octal.
func LoadStandard(text string) (value.Value, error) {
	return load(text, &builder{newDict: value.NewDict, repeats: true, octal: true})
}

func load(text string, b *builder) (value.Value, error) {
	root, err := parse(text)
	if err != nil {
		return nil, err
	}
	if root == nil {
		return value.None, nil
	}
	return b.build(root)
}

// LoadFile is Load for a file in UTF-8 or UTF-16. Its errors name the file.
func LoadFile(path string) (value.Value, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	text, err := textenc.DecodeLoosely(path, data)
	if err != nil {
		return nil, err
	}
	loaded, err := Load(text)
	if fault, ok := errors.AsType[*Error](err); ok {
		fault.File = path
	}
	return loaded, err
}

// ParseArg reads a command line argument as Salt does: as YAML where the writer plainly meant that, else as text.
func ParseArg(text string) value.Value {
	original := value.Str(text)
	trimmed := strings.TrimSpace(text)
	switch {
	case text == "None":
		return value.None
	case trimmed == "", trimmed == "---", trimmed == "...", text == "|", text == "!",
		strings.ContainsAny(text, "\t\r\n"),
		strings.Contains(text, "_") && strings.Trim(trimmed, "0123456789_") == "":
		return original
	}
	parsed, err := Load(text)
	if err != nil {
		return original
	}
	if strings.Contains(text, "#") {
		// What YAML takes for a comment is more likely part of the text.
		if _, isText := parsed.(value.Str); isText || value.IsNone(parsed) {
			return original
		}
		return parsed
	}
	switch parsed.(type) {
	case *value.Dict:
		if text[0] != '{' {
			return original
		}
	case *value.List:
		if text[0] != '[' {
			return original
		}
	case value.Bytes, *value.Set:
		return original
	}
	return parsed
}
