package pybridge

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Import is a name that a Python file imports, or reaches under salt without importing it.
type Import struct {
	Name    string
	Line    int
	Guarded bool // the file makes do without it
	// Util is the key in __utils__ that stands for Name, unless the tree's _utils have it.
	Util string
}

type importPatterns struct{ noCode, statement, saltName, util *regexp.Regexp }

var patterns = sync.OnceValue(func() importPatterns {
	return importPatterns{
		noCode:    regexp.MustCompile(`(?s)""".*?"""|'''.*?'''|#[^\n]*|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'`),
		statement: regexp.MustCompile(`(?m)^[ \t]*(?:from +([\w.]+) +)?import +(\([^)]*|.*)`),
		saltName:  regexp.MustCompile(`(?:^|[^\w.])(salt\.(?:utils|modules|states|exceptions|syspaths|version)(?:\.\w+)+)`),
		util:      regexp.MustCompile(`__utils__\[\s*["'](\w+\.\w+)["']\s*\]`),
	}
})

// Imports reads a Python file without running it.
func Imports(text string) []Import {
	code := patterns().noCode.ReplaceAllStringFunc(text, blank)
	var found []Import
	add := func(offset int, name, util string) {
		start := lineStart(code, offset)
		found = append(found, Import{name, 1 + strings.Count(code[:start], "\n"), util == "" && isGuarded(code, start), util})
	}
	for _, span := range patterns().statement.FindAllStringSubmatchIndex(code, -1) {
		from := ""
		if span[2] >= 0 {
			from = code[span[2]:span[3]] + "."
		}
		for item := range strings.SplitSeq(strings.TrimPrefix(code[span[4]:span[5]], "("), ",") {
			if words := strings.Fields(item); len(words) > 0 && words[0] != `\` {
				add(span[0], strings.TrimSuffix(from+words[0], ".*"), "")
			}
		}
	}
	for _, span := range patterns().saltName.FindAllStringSubmatchIndex(code, -1) {
		if !isImport(code[lineStart(code, span[2]):]) {
			add(span[2], code[span[2]:span[3]], "")
		}
	}
	for _, span := range patterns().util.FindAllStringSubmatchIndex(text, -1) {
		if key := text[span[2]:span[3]]; code[span[0]] != ' ' {
			add(span[0], "salt.utils."+key, key)
		}
	}
	return found
}

// blank keeps the offsets and lines of what follows text.
func blank(text string) string {
	blanked := []byte(text)
	for i, b := range blanked {
		if b != '\n' {
			blanked[i] = ' '
		}
	}
	return string(blanked)
}

func lineStart(code string, offset int) int { return strings.LastIndexByte(code[:offset], '\n') + 1 }

func isImport(code string) bool {
	code = strings.TrimLeft(code, " \t")
	return strings.HasPrefix(code, "import ") || strings.HasPrefix(code, "from ")
}

// isGuarded reports whether the line at offset is right under a "try" or an "except" for a missing name.
// A "try" around a call that catches only other errors is no guard.
func isGuarded(code string, offset int) bool {
	indent := indentOf(code[offset:])
	for _, above := range slices.Backward(strings.Split(code[:offset], "\n")) {
		if text := strings.TrimSpace(above); text != "" && indentOf(above) < indent {
			if text == "try:" {
				text = nextClause(code[offset:], indentOf(above))
			}
			catchesLack := strings.Contains(text, "AttributeError") || strings.Contains(text, "ImportError")
			return strings.HasPrefix(text, "except") && (catchesLack || isImport(code[offset:]))
		}
	}
	return false
}

func indentOf(text string) int { return len(text) - len(strings.TrimLeft(text, " \t")) }

func nextClause(code string, indent int) string {
	for line := range strings.Lines(code) {
		if text := strings.TrimSpace(line); text != "" && indentOf(line) <= indent {
			return text
		}
	}
	return ""
}
