// Package saltnames knows which functions Salt 3008 and 3006 have, to tell one that Pinch lacks from a misspelt name.
package saltnames

import (
	_ "embed"
	"slices"
	"strings"
)

// names has lines of a kind, a module, a Place and functions. list.py writes it.
//
//go:embed names.txt
var names string

// Place is where Salt has a function.
type Place string

// The places.
const (
	Nowhere Place = ""
	Current Place = "current"
	Dropped Place = "dropped" // in 3006, and since then at most in an extension
	Windows Place = "windows" // and on no other system
)

// HasModule reports whether Salt has a module of that name anywhere.
func HasModule(kind, name string) bool { return strings.Contains("\n"+names, "\n"+kind+" "+name+" ") }

// Find looks up "module.function" of the kind "modules", "states" or "renderers".
func Find(kind, name string) Place {
	moduleName, function, _ := strings.Cut(name, ".")
	title := kind + " " + moduleName + " "
	for line := range strings.Lines(names) {
		if rest, ok := strings.CutPrefix(line, title); ok {
			if words := strings.Fields(rest); slices.Contains(words[1:], function) {
				return Place(words[0])
			}
		}
	}
	return Nowhere
}
