// Gendoc writes the text of sys.doc and the function reference, from the doc comments and signatures of
// Pinch's functions. Its one argument is the top of the repository; "go generate ./..." runs it.
package main

import (
	"fmt"
	"os"
	"path/filepath"

	"pinch/executors"
	"pinch/internal/host"
	"pinch/states"
)

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: gendoc REPOSITORY")
		os.Exit(2)
	}
	if err := write(os.Args[1]); err != nil {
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

// generate returns the text of each generated file, by its path from top.
func generate(top string) (map[string]string, error) {
	comments := newComments(top)
	functions, err := comments.describe(executors.Table())
	if err != nil {
		return nil, err
	}
	stateFunctions, err := comments.describe(states.Table())
	if err != nil {
		return nil, err
	}
	inSalt, err := readSaltFunctions(top)
	if err != nil {
		return nil, err
	}
	return map[string]string{
		"executors/internal/sysmod/docs.txt": embedded(functions, stateFunctions),
		"docs/reference/functions.md":        page("Execution functions", functions, inSalt["modules"]),
		"docs/reference/states.md":           page("State functions", stateFunctions, inSalt["states"]),
	}, nil
}
