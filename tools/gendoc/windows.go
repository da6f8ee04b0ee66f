package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
)

func windowsOnly(functions []function) []function {
	return slices.DeleteFunc(slices.Clone(functions), func(fn function) bool { return !fn.windowsOnly })
}

func windowsFiles(top string, functions, stateFunctions []function) (map[string]string, error) {
	inSalt, err := readSaltFunctions(top, "salt-functions-windows.txt")
	reference := fmt.Sprintf(`<!-- %s -->
# Functions and states on Windows

These exist only on Windows, or differ there from those in [functions.md](functions.md) and [states.md](states.md). On
a minion, `+"`sys.list_functions`"+` shows which of the others it has. "Only in Salt" lists what Salt 3008 has on Windows and
Pinch lacks.
%s%s`, notice, windowsSections("", functions, inSalt["modules"]), windowsSections(" states", stateFunctions, inSalt["states"]))
	return map[string]string{
		"executors/internal/sysmod/docs_windows.txt": embedded(windowsOnly(functions), windowsOnly(stateFunctions)),
		"docs/reference/windows.md":                  reference,
	}, err
}

func windowsSections(suffix string, functions []function, inSalt map[string][]string) string {
	byModule := map[string][]function{}
	for _, fn := range functions {
		if fn.windowsOnly {
			byModule[fn.module] = append(byModule[fn.module], fn)
		} else if fn.always { // so Windows does not lack it
			inSalt[fn.module] = slices.DeleteFunc(inSalt[fn.module], func(name string) bool { return name == fn.Name })
		}
	}
	var all strings.Builder
	for _, name := range slices.Sorted(maps.Keys(byModule)) {
		text, _ := section(name+suffix, byModule[name], inSalt[name])
		all.WriteString(text)
	}
	return all.String()
}

// listed is a function as test/signatures reads it.
type listed struct {
	Kind, Module, Name   string
	Params               []string
	Positional           int
	VarArgs, VarKeywords string
}

func printJSON(top string) error {
	functions, stateFunctions, err := describeAll(top)
	if err != nil {
		return err
	}
	var all []listed
	for i, list := range [][]function{functions, stateFunctions} {
		for _, fn := range windowsOnly(list) {
			s := fn.Signature()
			item := listed{[]string{"modules", "states"}[i], fn.module, fn.Name, nil, len(s.Positional()), s.VarArgs, s.VarKeywords}
			for _, param := range s.Params {
				if !param.FromKwargs {
					item.Params = append(item.Params, param.String())
				}
			}
			all = append(all, item)
		}
	}
	files, err := windowsFiles(top, functions, stateFunctions)
	if err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(map[string]any{"Functions": all, "Files": files})
}
