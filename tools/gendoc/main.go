// Gendoc writes the text of sys.doc and the function reference, from the doc comments and signatures of
// Pinch's functions. Its one argument is the top of the repository; "go generate ./..." runs it.
//
// Built for Windows, it writes the files for the functions that only Windows has. With -json it writes nothing, and
// prints those functions and files for test/signatures.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"pinch/executors"
	"pinch/internal/host"
	"pinch/states"
)

func main() {
	asJSON := flag.Bool("json", false, "print the Windows functions and the generated text")
	if flag.Parse(); flag.NArg() != 1 {
		fmt.Fprintln(os.Stderr, "usage: gendoc [-json] REPOSITORY")
		os.Exit(2)
	}
	action := write
	if *asJSON {
		action = printJSON
	}
	if err := action(flag.Arg(0)); err != nil {
		fmt.Fprintln(os.Stderr, "gendoc:", err)
		os.Exit(1)
	}
}

func write(top string) error {
	files, err := generate(top)
	if err != nil {
		return err
	}
	for name, text := range files {
		if err := host.WriteFile(filepath.Join(top, name), []byte(text), host.WriteOptions{}); err != nil {
			return err
		}
	}
	return nil
}

func describeAll(top string) (functions, stateFunctions []function, err error) {
	comments := newComments(top)
	functions, err = comments.describe(executors.Table())
	stateFunctions, stateErr := comments.describe(states.Table())
	return functions, stateFunctions, errors.Join(err, stateErr)
}

// generate returns the text of each generated file, by its path from top.
func generate(top string) (map[string]string, error) {
	functions, stateFunctions, err := describeAll(top)
	if err != nil {
		return nil, err
	}
	if runtime.GOOS == "windows" {
		return windowsFiles(top, functions, stateFunctions)
	}
	inSalt, err := readSaltFunctions(top, "salt-functions.txt")
	if err != nil {
		return nil, err
	}
	return map[string]string{
		"executors/internal/sysmod/docs.txt": embedded(functions, stateFunctions),
		"docs/reference/functions.md":        page("Execution functions", functions, inSalt["modules"]),
		"docs/reference/states.md":           page("State functions", stateFunctions, inSalt["states"]),
	}, nil
}
