package sysmod

import (
	"context"
	_ "embed"
	"fmt"
	"strings"

	"pinch/internal/module"
	"pinch/internal/value"
)

//go:generate go run pinch/tools/gendoc ../../..
//go:generate env GOOS=windows CGO_ENABLED=0 go run -exec ../../../scripts/wine pinch/tools/gendoc ../../..

// docs has a line for each function: its Go name, a tab, and its doc comment.
//
//go:embed docs.txt
var docs string

// doc describes execution functions: all, or those of some modules, names or globs.
func doc(_ context.Context, env *module.Env, a patternArgs) (value.Value, error) {
	return describe(env, env.Functions, docPatterns(a.Patterns), manual)
}

// stateDoc is sys.doc for state functions.
func stateDoc(_ context.Context, env *module.Env, a patternArgs) (value.Value, error) {
	return describe(env, env.States, docPatterns(a.Patterns), manual)
}

// docPatterns also takes "module." for a module, and "" for everything.
func docPatterns(patterns []value.Value) []value.Value {
	for i, pattern := range patterns {
		if text := value.String(pattern); text == "" || strings.HasSuffix(text, ".") {
			patterns[i] = value.Str(text + "*")
		}
	}
	return patterns
}

// manual is laid out as a docstring is, since the master prints it as one.
func manual(fn *module.Func) value.Value {
	if docstring, custom := fn.ForeignDoc(); custom && docstring == "" {
		return value.None
	} else if custom {
		return value.Str(docstring)
	}
	_, comment, found := strings.Cut(platformDocs, "\n"+fn.GoName()+"\t")
	if !found {
		_, comment, _ = strings.Cut(docs, "\n"+fn.GoName()+"\t")
	}
	comment, _, _ = strings.Cut(comment, "\n")
	paragraphs := []string{comment, fmt.Sprintf("%s(%s)", fn.Name, fn.Signature())}
	if unsupported := fn.Signature().UnsupportedNames(); len(unsupported) > 0 {
		paragraphs = append(paragraphs, "Not supported: "+strings.Join(unsupported, ", "))
	}
	for i, paragraph := range paragraphs {
		paragraphs[i] = wrap(paragraph)
	}
	return value.Str(strings.Join(paragraphs, "\n") + "\n")
}

func wrap(paragraph string) string {
	const width, indent = 76, "\n    "
	var text strings.Builder
	used := width
	for word := range strings.FieldsSeq(paragraph) {
		if used+1+len(word) > width {
			text.WriteString(indent + word)
			used = len(word)
		} else {
			text.WriteString(" " + word)
			used += 1 + len(word)
		}
	}
	return text.String()
}
