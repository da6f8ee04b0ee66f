//go:build unix

// Package signatures_test compares the parameters of Pinch's functions with those of Salt's.
package signatures_test

import (
	"encoding/json"
	"flag"
	"maps"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"
	"testing"

	"pinch/executors"
	"pinch/internal/module"
	"pinch/states"
	"pinch/test/internal/tools"
)

var update = flag.Bool("update", false, "write the list of Salt's functions")

// function is one of Pinch's, with the files of Salt's, such as "modules.aptpkg", that may hold its counterpart.
type function struct {
	Name          string
	kind, module  string
	params, files []string
}

func (f function) String() string { return f.kind + " " + f.module + "." + f.Name }

func functionsOf(kind string, table []module.Provider) []function {
	var functions []function
	for _, provider := range table {
		for _, fn := range provider.Funcs() {
			goPackage, _, _ := strings.Cut(path.Base(fn.GoName()), ".")
			var files []string
			for _, file := range saltFiles(kind, provider.Name, goPackage) {
				files = append(files, kind+"."+file)
			}
			functions = append(functions, function{fn.Name, kind, provider.Name, paramsOf(fn.Signature()), files})
		}
	}
	return functions
}

// release maps each file of a Salt release to its functions, and each of those to its parameters.
type release map[string]map[string][]string

func readRelease(t *testing.T, name string, functions []function) release {
	var files []string
	for _, fn := range functions {
		files = append(files, fn.files...)
	}
	slices.Sort(files)
	command := exec.CommandContext(t.Context(), tools.Salt(t, name)+"/bin/python", append([]string{"salt_signatures.py"}, slices.Compact(files)...)...)
	var stderr strings.Builder
	command.Stderr = &stderr
	output, err := command.Output()
	if err != nil {
		t.Fatalf("Salt %s: %v\n%s", name, err, stderr.String())
	}
	var found release
	if err := json.Unmarshal(output, &found); err != nil {
		t.Fatal(err)
	}
	return found
}

func (r release) counterparts(fn function) [][]string {
	var found [][]string
	for _, file := range fn.files {
		if params, ok := r[file][fn.Name]; ok {
			found = append(found, params)
		}
	}
	return found
}

// paramsOf writes a signature as salt_signatures.py does.
func paramsOf(signature *module.Signature) []string {
	var params []string
	for _, param := range signature.Params {
		if !param.FromKwargs {
			params = append(params, param.String())
		}
	}
	return withStars(params, len(signature.Positional()), signature.VarArgs, signature.VarKeywords)
}

func withStars(params []string, positional int, varArgs, varKeywords string) []string {
	if varArgs != "" {
		params = slices.Insert(params, positional, "*")
	}
	if varKeywords != "" {
		params = append(params, "**")
	}
	return params
}

// sameParam lets a default that is not a plain value, on either side, stand for any default.
func sameParam(ours, salts string) bool {
	name, ourDefault, ourOptional := strings.Cut(ours, "=")
	saltName, saltDefault, saltOptional := strings.Cut(salts, "=")
	return name == saltName && ourOptional == saltOptional && (ourDefault == saltDefault || ourDefault == "..." || saltDefault == "...")
}

func TestSignatures(t *testing.T) {
	functions := slices.Concat(functionsOf("modules", executors.Table()), functionsOf("states", states.Table()))
	compare(t, functions, exceptions(), "testdata/salt-functions.txt")
}

func compare(t *testing.T, functions []function, excused map[string]string, listFile string) {
	current, old := readRelease(t, "3008", functions), readRelease(t, "3006", functions)

	unused := maps.Clone(excused)
	for _, fn := range functions {
		salts := current.counterparts(fn)
		if salts == nil {
			salts = old.counterparts(fn)
		}
		ours := fn.params
		switch {
		case slices.ContainsFunc(salts, func(params []string) bool { return slices.EqualFunc(ours, params, sameParam) }):
		case excused[fn.String()] != "":
			delete(unused, fn.String())
		case salts == nil:
			t.Errorf("%s is not in %v", fn, fn.files)
		default:
			t.Errorf("%s\nPinch: %s\n Salt: %s", fn, strings.Join(ours, ", "), strings.Join(salts[0], ", "))
		}
	}
	for name := range unused {
		t.Errorf("%s needs no exception", name)
	}
	t.Logf("compared %d functions", len(functions))
	checkList(t, listFile, listSaltFunctions(functions, current, old))
}

// listSaltFunctions gives a line for each of Pinch's modules, with the names of the functions that it has in Salt.
func listSaltFunctions(functions []function, current, old release) string {
	byModule := map[string]map[string][]string{}
	for _, fn := range functions {
		title := fn.kind + " " + fn.module
		if byModule[title] == nil {
			byModule[title] = map[string][]string{}
		}
		for _, file := range fn.files {
			maps.Copy(byModule[title], current[file])
			if current[file] == nil {
				maps.Copy(byModule[title], old[file])
			}
		}
	}
	var text strings.Builder
	for _, title := range slices.Sorted(maps.Keys(byModule)) {
		text.WriteString(strings.Join(append([]string{title}, slices.Sorted(maps.Keys(byModule[title]))...), " ") + "\n")
	}
	return text.String()
}

// checkList keeps the file current from which the reference learns what Pinch lacks.
func checkList(t *testing.T, file, list string) {
	if *update {
		if err := os.WriteFile(file, []byte(list), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if stored, _ := os.ReadFile(file); string(stored) != list {
		t.Errorf("%s is stale: run this test with -update, then go generate ./...", file)
	}
}
